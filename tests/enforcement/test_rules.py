"""Classification, grades and refutation."""

import os

import pytest
from support.rules import assert_as_marked, check, places, spec

from coherence.code import examination
from coherence.enforcement.classify import is_test_path
from coherence.workspace.config import Config

STORE = "_rows = {}\n\ndef door():\n    return _rows\n"


def standings(entry):
    return {f"{s.file}:{s.line}": s.standing for s in entry.sites if s.of == "protected"}


def test_each_classification_rule(project):
    use = "from app.store import rows\n"
    files = {
        "coherence.config.json": {"testDir": "checks"},
        "App.spec.md": spec(("rows", "door, app/gates.py", "from: outside admin, jobs/night")),
        "app/store.py": "rows = {}\ndef peek():\n    return rows\n",
        "app/door.py": """
            from app.store import rows
            @cached(rows)
            def door():
                def inner():
                    return rows
            def doorway():
                from app.store import rows as local
        """,
        "app/gates.py": use + "rows.clear()\n",
        "app/listed.py": use + "__all__ = ['rows']\n",
        "app/typed.py": "import typing\nif typing.TYPE_CHECKING:\n    " + use,
        "app/caller.py": "from app.door import door\n",
        "tests/helper.py": use,
        "tests/star.py": "from app.store import *\n",
        "checks/a.py": use,
        "app/test_a.py": use,
        "app/a_test.py": use,
        "app/contest.py": use,
        "app/tests.py": use,
        "conftest.py": use,
        "admin/a.py": use,
        "administration/a.py": use,
        "jobs/night/a.py": use,
    }
    (entry,) = check(project.write(files))

    assert standings(entry) == {
        "app/store.py:3": "bypass",
        "app/door.py:1": "inside",
        "app/door.py:2": "inside",
        "app/door.py:5": "inside",
        "app/door.py:7": "bypass",
        "app/gates.py:1": "inside",
        "app/gates.py:2": "inside",
        "app/listed.py:1": "bypass",
        "app/typed.py:3": "bypass",
        "tests/helper.py:1": "test",
        "tests/star.py:1": "bypass",
        "app/tests.py:1": "test",
        "conftest.py:1": "test",
        "checks/a.py:1": "test",
        "app/test_a.py:1": "test",
        "app/a_test.py:1": "test",
        "app/contest.py:1": "bypass",
        "admin/a.py:1": "exempt",
        "administration/a.py:1": "bypass",
        "jobs/night/a.py:1": "exempt",
    }
    assert (entry.verdict, entry.grade, entry.test_references) == ("fail", "broken", 6)
    relying = [site for site in entry.sites if site.standing == "chokepoint-reference"]
    assert places(relying) == {"app/caller.py:1"}
    assert {(site.line, site.symbol) for site in entry.bypasses if site.file == "app/door.py"} == {
        (7, "doorway")
    }


GRADES = {
    "visible": (
        {"a.py": STORE},
        ("_rows", "door"),
        ("pass", "reference-choked", "automatic"),
    ),
    "local to the door": (
        {"a.py": "def door():\n    rows = {}\n    return lambda: rows\n"},
        ("rows in a.py", "door"),
        ("pass", "closure-choked", "refused by the language"),
    ),
    "not exported": (
        {"a.ts": "const rows = 1;\nexport const door = () => rows;\n"},
        ("rows", "door"),
        ("pass", "visibility-choked", "refused by the language"),
    ),
    "exported by a list": (
        {"a.ts": "const rows = 1;\nconst door = () => rows;\nexport { rows, door };\n"},
        ("rows", "door"),
        ("pass", "reference-choked", "automatic"),
    ),
    "private": (
        {"a.ts": "export class A {\n  private rows = 1;\n  door() { return this.rows; }\n}\n"},
        ("A.rows in a.ts", "A.door in a.ts"),
        ("pass", "visibility-choked", "refused by the language"),
    ),
    "private identifier": (
        {"a.ts": "export class A {\n  #rows = 1;\n  door() { return this.#rows; }\n}\n"},
        ("A.#rows in a.ts", "A.door in a.ts"),
        ("pass", "visibility-choked", "refused by the language"),
    ),
    "everything exempt": (
        {"a.py": STORE},
        ("_rows", "door", "from: outside the component"),
        ("not run", "convention", "missing"),
    ),
    "no such door": ({"a.py": STORE}, ("_rows", "gate"), ("fail", "broken", "missing")),
    "no such thing": ({"a.py": STORE}, ("_row", "door"), ("not run", "not chokeable", "missing")),
    "prose": ({"a.py": STORE}, ("the rows", "door"), ("not run", "not chokeable", "missing")),
    "ambiguous": (
        {"a.py": STORE, "b.py": "_rows = 2\n"},
        ("_rows", "door"),
        ("not run", "not chokeable", "missing"),
    ),
}


@pytest.mark.parametrize(("files", "rule", "expected"), GRADES.values(), ids=GRADES)
def test_grade(project, files, rule, expected):
    (entry,) = check(project.write({**files, "App.spec.md": spec(rule)}))

    assert (entry.verdict, entry.grade, entry.refutation) == expected


@pytest.mark.parametrize(
    ("protects", "hint"),
    [("_row in app/store.py", "«_rows»"), ("_rows in app/stor.py", "«app/store.py»")],
)
def test_a_misspelt_name_gets_a_suggestion(project, protects, hint):
    (entry,) = check(
        project.write({"app/store.py": STORE, "App.spec.md": spec((protects, "door"))})
    )

    assert f"Did you mean {hint}?" in entry.reason


@pytest.mark.parametrize(
    ("protects", "text"),
    [
        ("rows", "const rows = 1;\nconst door = () => rows;\nexport const x = rows;  // bypass\n"),
        ("A.#a in a.ts", "class A {\n#a = 1;\ndoor() {}\nb() { this.#a; }  // bypass\n}\n"),
    ],
)
def test_a_hidden_thing_can_still_be_bypassed_in_its_own_file(project, protects, text):
    assert_as_marked(project.write({"a.ts": text, "App.spec.md": spec((protects, "door"))}))


def test_a_search_that_finds_nothing_is_vacuous(project, monkeypatch):
    monkeypatch.setattr(examination.Examination, "_note", lambda *_: None)
    files = {"a.py": STORE, "b.py": "from a import _rows\n", "App.spec.md": spec(("_rows", "door"))}

    (entry,) = check(project.write(files))

    assert entry.verdict == "not run"
    assert "vacuous" in entry.reason


def test_an_unreadable_file_rules_out_a_pass(project):
    project.write({"a.py": STORE, "App.spec.md": spec(("_rows", "door"))})
    os.symlink("/proc/self/mem" if os.geteuid() == 0 else "../locked.py", project.root / "b.py")
    (project.root.parent / "locked.py").touch(mode=0)

    (entry,) = check(project)

    assert entry.verdict == "not run"
    assert entry.reason.startswith("b.py could hold a reference")


def test_a_project_with_both_languages(project):
    files = {
        "App.spec.md": spec(("data/", "door.py, door.ts")),
        "data/a.py": "x = 1\n",
        "data/b.ts": "export const x = 1;\n",
        "door.py": "from data.a import x\n",
        "door.ts": 'import { x } from "./data/b";\n',
        "use.py": "from data.a import x  # bypass\n",
        "use.ts": 'import { x } from "./data/b";  // bypass\n',
    }
    assert_as_marked(project.write(files))


def test_a_served_url_is_no_test_folder():
    served = ["src/app/api/hooks/test/route.ts", "app/tests/[id]/page.tsx"]
    tests = ["app/__tests__/page.tsx", "tests/app/page.tsx", "app/test/page.py", "app/test/a.ts"]
    folders = Config().test_folders

    assert [path for path in served + tests if is_test_path(path, folders)] == tests
