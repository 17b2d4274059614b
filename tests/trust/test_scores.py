import json
import os

import jsonschema
import pytest
from support.shop import CHECKOUT

from coherence.trust.model import together
from coherence.trust.scan import score_text

SCHEMA = CHECKOUT / ".tools/sarif/package/lib/schemas/sarif-2.1.0-rtm.5.json"
KEY = "ghp_" + "R7xq2LmZ9vKc4TbW8nYd3HsF6gJp1AeU5oXi"
HIGH, MEDIUM, LOW = "eval(a)\n", "pickle.load(f)\n", "f(httponly=False)\n"


def trust(project, *arguments, **options):
    done = project.cli("trust", "--json", *arguments, **options)
    assert done.stderr == ""
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize(
    ("text", "score", "grade"),
    [
        ("", 100, "A"),
        (LOW, 98, "A"),
        (MEDIUM, 89, "B"),
        (HIGH, 70, "C"),
        (HIGH + LOW, 68, "D"),
        (HIGH * 2, 55, "F"),
        (MEDIUM * 50, 78, "C"),
        ((HIGH + "yaml.load(f)\n") * 9, 0, "F"),
    ],
)
def test_the_formula(text, score, grade):
    scored = score_text("a.py", text)

    assert (scored.score, scored.grade) == (score, grade)


def test_clean_files_do_not_hide_a_bad_one():
    assert together([score_text("a.py", HIGH), *[score_text("b.py", "")] * 999]).score == 84


def test_in_tests_only_a_key_keeps_its_severity():
    risks = score_text("tests/a.py", f"{HIGH}k = '{KEY}'").risks

    assert [risk.severity for risk in risks] == ["low", "high"]


@pytest.mark.parametrize(
    ("path", "text", "because"),
    [
        ("a.py", "eval(a)  # trust: allow code.eval because it is a REPL", "it is a REPL"),
        ("a.py", "# trust: allow code.eval because ours\nx = [\n  eval(a),\n]", "ours"),
        ("a.py", "eval(\n  a,\n)  # trust: allow code.eval: ours", "ours"),
        ("a.ts", "/* trust: allow code.eval because ours */\neval(a)", "ours"),
        ("a.py", "eval(a)  # nosec B307 ours", "ours"),
        ("a.py", "eval(a)  # noqa: E501, S307", "S307 is waived here"),
        ("a.py", "eval(a)  # nosec", ""),
        ("a.py", "eval(a)  # noqa: S101", ""),
        ("a.py", "eval(a)  # trust: allow code.eval because", ""),
        ("a.py", "eval(a)  # trust: allow sql.built because ours", ""),
        ("a.py", "eval(a + '# trust: allow code.eval because ours')", ""),
        ("a.py", "b = 1  # trust: allow code.eval because ours\neval(a)", ""),
        ("CLAUDE.md", "<!-- trust: allow hidden.characters because ok -->\na\u200bb", ""),
    ],
)
def test_an_allowance_names_its_rule_and_its_reason(path, text, because):
    scored = score_text(path, text)

    assert [risk.because for risk in (*scored.risks, *scored.allowed)] == [because]
    assert (scored.score == 100) == bool(because)
    assert score_text(path, text, strict=True).score == 70


def test_allowances_that_do_nothing_are_named(project):
    allow = [
        {"rule": "code.eval", "path": "tools/", "because": "a REPL"},
        {"rule": "code.eval", "path": "gone/*.py", "because": "a REPL"},
        {"rule": "code.eval", "path": "a.py"},
    ]
    text = "eval(a)  # trust: allow code.evl because ours\n# trust: allow sql.built because x\n"
    project.write({"coherence.config.json": {"trust": {"allow": allow}}})
    project.write({"tools/a.py": HIGH, "a.py": text})

    status, found = trust(project)

    assert (status, [risk["file"] for risk in found["findings"]]) == (1, ["a.py"])
    assert [(risk["file"], risk["because"]) for risk in found["allowed"]] == [
        ("tools/a.py", "a REPL")
    ]
    assert [problem["message"] for problem in found["problems"]] == [
        "There is no rule «code.evl».",
        "This allows no finding of sql.built.",
        "This allows no finding of code.eval.",
        "Allowing code.eval needs a reason.",
    ]
    assert len(trust(project, "--strict")[1]["findings"]) == 2


def test_paths_and_exit_statuses(project, tmp_path):
    project.write({"app/a.py": MEDIUM, "b.py": HIGH, ".gitignore": "out", "out/c.py": HIGH})
    (project.root / "link.py").symlink_to("b.py")

    def scanned(*arguments, **options):
        status, found = trust(project, *arguments, **options)
        return status, [risk["file"] for risk in found["findings"]]

    assert scanned(cwd="app") == (1, ["app/a.py", "b.py"])
    assert scanned(".", cwd="app") == (0, ["app/a.py"])
    assert scanned("app", "--fail-on", "medium") == (1, ["app/a.py"])
    assert scanned("out", "--fail-on", "never") == (0, ["out/c.py"])
    assert scanned("project/b.py", cwd=tmp_path) == (1, ["b.py"])
    assert project.cli("trust", "absent").returncode == 2


def test_an_adopted_folder_keeps_its_allowances_from_the_top(project):
    allow = {"trust": {"allow": [{"rule": "code.eval", "path": "a.py", "because": "ours"}]}}
    project.write({"coherence.config.json": {"projects": ["api"]}, "a.py": HIGH})
    project.write({"api/coherence.config.json": allow, "api/a.py": HIGH})

    assert [risk["file"] for risk in trust(project)[1]["findings"]] == ["a.py"]
    assert trust(project, cwd="api")[1]["score"] == 100


def test_what_was_not_read_is_said(project):
    project.write({"a.min.js": "eval(a)", "big.py": "#" * 2_000_001, "a.png": b"\0" + KEY.encode()})
    status, found = trust(project)
    assert (status, [each["file"] for each in found["unread"]]) == (0, ["a.min.js", "big.py"])

    project.write({"package.json": "{"})
    done = project.cli("trust")
    assert done.returncode == 1 and "Not run: package.json: it is not valid JSON" in done.stdout


@pytest.mark.parametrize("form", ["text", "json", "sarif"])
def test_no_output_shows_a_credential_or_steers_the_terminal(project, form):
    text = f"eval(a, '{KEY}', password='hunter22')  # \x1b[2J\njwt.encode(c, 'shibboleth')\n"
    project.write({"a.py": text, "b.py": "get(u, verify=False, password='hunter22')"})
    project.write({os.fsdecode(b"caf\xe9.py"): HIGH})

    done = project.cli("trust", "--format", form)

    assert (done.returncode, done.stderr) == (1, "")
    assert "eval(a, " in done.stdout
    assert [each for each in (KEY, "hunter22", "shibboleth", "\x1b") if each in done.stdout] == []


def test_sarif_fits_its_schema(project):
    project.write({"api/coherence.config.json": {}, "api/a b.py": "#\neval(a[0])\n" + MEDIUM})

    log = json.loads(project.cli("trust", "--format", "sarif", cwd="api").stdout)

    jsonschema.validate(log, json.loads(SCHEMA.read_bytes()))
    (run,) = log["runs"]
    assert [result["level"] for result in run["results"]] == ["error", "warning"]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "api/a%20b.py"},
        "region": {"startLine": 2},
    }
    assert "external/cwe/cwe-95" in run["tool"]["driver"]["rules"][0]["properties"]["tags"]
