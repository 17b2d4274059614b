import pytest
from support.sites import site_of

from coherence.edits.site.model import TypeCheck, TypeFault


@pytest.mark.parametrize(
    "line",
    [
        """echo "src/(a)/b.ts(3,1): error TS2307: No '$PWD/x'."; exit 2""",
        """printf "\\033[96msrc/(a)/b.ts\\033[0m:3:1 - error TS2307: No '$PWD/x'.\\r\\n"; exit 1""",
    ],
)
def test_faults_are_told_from_the_root(project, line):
    project.write({"web/index.html": ""})

    assert site_of(project, app="web", typecheck=line).check_types() == TypeCheck(
        (TypeFault("web/src/(a)/b.ts", 3, "TS2307: No 'web/x'."),)
    )


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (None, "`tsc` is not in the application's node_modules"),
        ("kill -9 $$", "status -9"),
        ("no-such-compiler", "not found"),
        ("echo puzzled; exit 1", "puzzled"),
        ("echo 'a.ts(1,1): error TS1: x'; echo '    at f (tsc.js:1:2)'; exit 1", "no answer"),
        ("echo 'tsconfig.json(2,3): error TS5023: Unknown option.'; exit 2", "TS5023"),
    ],
)
def test_a_check_that_gives_no_answer_is_never_clean(project, line, said):
    project.write({"tsconfig.json": {}})

    assert said in site_of(project, "vite", typecheck=line).check_types().not_run


@pytest.mark.parametrize(("code", "count"), [("TS2307", 0), ("TS1005", 1)])
def test_a_packages_error_counts_only_if_it_ends_the_check(project, code, count):
    line = f"echo 'node_modules/router/index.d.ts(1,1): error {code}: No.'; exit 2"

    answer = site_of(project, typecheck=line).check_types()

    assert (len(answer.faults), answer.not_run) == (count, "")


def test_plain_javascript_has_no_types_to_check(project):
    assert site_of(project, "vite").check_types() == TypeCheck(applies=False)


def test_an_equal_tree_is_checked_once(project, tmp_path):
    site = site_of(project, typecheck=f"echo >> {tmp_path}/runs")

    for overlay in ({}, {"a.ts": b""}, {}):
        assert site.check_types(overlay) == TypeCheck()

    assert (tmp_path / "runs").read_text() == "\n\n"
