import pytest

from coherence.shell.script import parse

DIFF = "<<'E'\n--- a/x y\n+++ b/x y\n@@ -1 +1 @@\n-a\n+b\n--- a/old\n+++ /dev/null\nE"


def effects(line, cwd="/p"):
    """A capital is a whole read or a replacement, and a final `/` is recursive."""
    script = parse(line, cwd)
    return [
        f"{mark.upper() if access.whole else mark}:{access.path.removeprefix(cwd + '/')}"
        + "/" * access.recursive
        for mark, accesses in (("r", script.reads), ("w", script.writes), ("d", script.deletes))
        for access in accesses
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cat -n a ./q/../b - /c", ["R:a", "R:b", "R:/c"]),
        ("cat < a 2>/dev/null", ["R:a"]),
        ("cat a | head -n 3; x=$(cat b); cat c > d", ["r:a", "r:b", "r:c", "W:d"]),
        ("head -n 3 a; tail -20 b; sed -n 1,5p c", ["r:a", "r:b", "r:c"]),
        ("grep -A 2 x a; grep -re x q; awk -F , '{print}' b", ["r:a", "r:q/", "r:b"]),
        (
            "x > a >> b 2> c &> d >| e >& f 2>&1 >&-; > g",
            ["W:a", "w:b", "W:c", "W:d", "W:e", "W:f", "W:g"],
        ),
        ("cd q && x > a; (cd r; x > b); x > c", ["W:q/a", "W:q/r/b", "W:q/c"]),
        ("x | sudo tee a | tee -a b", ["W:a", "w:b"]),
        ("sed -i s/x/y/ a; sed -i '' -e x b; sed -Ei.bak x c", ["w:a", "w:b", "w:c"]),
        ("perl -pi -e s/x/y/ a; perl -0pi.bak -e x b; perl c.pl d", ["w:a", "w:b"]),
        (
            "cp a b; cp c d q; cp -t r e",
            ["r:a", "r:c", "r:d", "r:e", "W:b", "W:q/c", "W:q/d", "W:r/e"],
        ),
        ("mkdir q && mv a q", ["W:q/a/", "D:a/"]),
        ("install -m 644 a q/; ln -s /x/b; ln -sf c d", ["r:a", "W:q/a", "W:b", "W:d"]),
        ("touch -d now a; truncate -s 0 b; dd if=c of=d", ["r:c", "w:a", "W:b", "W:d"]),
        ("rm -rf q -- -a; rm *.pyc; rm --help b", ["D:q/", "D:-a/", "D:*.pyc"]),
        ("git -C q mv a b; git rm c; git rm --cached d", ["W:q/b/", "D:q/a/", "D:c"]),
        (f"git apply {DIFF}", ["w:x y", "D:old"]),
        (f"patch -d q -p1 {DIFF}", ["w:q/x y", "D:q/old"]),
        (f"git apply --check {DIFF}", []),
        ("patch a < b; git apply c", ["r:b", "r:c", "w:a"]),
        ("find q -name '*.o' -delete; find r -delete", ["D:q/**/*.o", "D:r/"]),
        ("find q -name '*.py' -print0 | xargs -0 sed -i x", ["w:q/**/*.py"]),
        ("rm $X/a; cd $Y; rm b /c", ["D:/c"]),
        ("echo 'x > a' \\> b; [[ c > d ]]; ssh host rm /e", []),
    ],
)
def test_what_a_line_reads_writes_and_deletes(line, expected):
    assert effects(line) == expected


def test_a_copy_goes_into_a_folder_that_exists_by_now(tmp_path):
    assert effects("cp a q", str(tmp_path)) == ["r:a", "W:q"]
    (tmp_path / "q").mkdir()
    assert effects("cp a q", str(tmp_path)) == ["r:a", "W:q/a"]


@pytest.mark.parametrize(
    ("line", "path", "is_covered"),
    [
        ("rm *.py", "a.py", True),
        ("rm *.py", "q/a.py", False),
        ("rm *", ".env", False),
        ("rm -r q*", "qq/a/b", True),
        ("rm -r q", "qq/a", False),
        ("rm [id]/a", "[id]/a", True),
        ("rm '[id]'/*", "i/a", False),
    ],
)
def test_what_an_access_covers(line, path, is_covered):
    assert parse(line, "/[p]").deletes[0].covers(f"/[p]/{path}") is is_covered


@pytest.mark.parametrize(
    ("line", "is_named"),
    [
        ("ruff format app/a.py", True),
        ("tool --out=/p/app/a.py", True),
        ("cd app; tool *.py", True),
        ("D=app; tool $D/{a,b}.py", True),
        ("make -C app a.py", True),
        ("python -c \"open('app/a.py', 'w')\"", True),
        ("python - <<'E'\nPath(\"app/a.py\").write_text('')\nE", True),
        ("git apply <<E\n--- a/app/a.py\n+++ b/app/a.py\nE", True),
        ("cp /q/a.py app/", True),
        ("mv old app", True),
        ("find . -name '*.py' -exec sed -i x {} +", True),
        ('cd "$(git rev-parse --show-toplevel)" && tool app/a.py', True),
        ("git checkout other; tool app/a.py", True),
        ("git -C app mv b.py a.py", True),
        ("git checkout other -- app/a.py", False),
        ("sudo bash -c 'git -C app restore a.py'", False),
        ("bash <<E\ngit stash push app/a.py\nE", False),
        ("tool a.py other/app/a.py *.py app", False),
        ("(cd app); tool a.py", False),
        ("cd app; python -c 'print(2 * 3)'", False),
        ("tool # app/a.py", False),
    ],
)
def test_which_lines_name_a_file(line, is_named):
    assert parse(line, "/p").names("/p/app/a.py") is is_named


def test_a_file_is_named_through_a_linked_folder(tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "link").symlink_to("app")
    path = str(tmp_path.resolve() / "app/a.py")

    assert parse("tool link/a.py", str(tmp_path)).names(path)
    assert parse("tool link/*.py", str(tmp_path)).names(path)
