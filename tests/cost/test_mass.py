"""What `mass` counts as reached, and what `query observed` lays over the map."""

import json

from support.oracles import cli, oracles
from support.rules import spec

APP = {
    **oracles("test_view"),
    "pytest.ini": "[pytest]\npythonpath = .",
    "db/Db.spec.md": spec(("rows in store.py", "door")),
    "db/store.py": "rows = []\n\ndef door():\n    return rows\n",
    "db/backup.py": "def dump():\n    return 1\n",
    "web/views.py": """
        from db import backup
        from db.store import door
        LIMIT = 1

        def view():
            def fallback():
                return 0
            return door()

        class Admin:
            def export(self):
                return backup.dump()
    """,
    "web/a.ts": "export const a = 1;\r\nexport function b() {}\r\n",
    "web/b.ts": "",
    "tests/test_view.py": "from web import views\ndef test_view():\n    assert not views.view()\n",
}


def mass(project):
    done = cli(project, "mass", "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def unreached(answer):
    return {each["path"]: tuple(each["unreached"].values()) for each in answer["files"]}


def test_a_chokepoint_reaches_its_files_and_tests_are_counted_apart(project):
    answer = mass(project.write(APP))

    assert unreached(answer) == {
        "web/views.py": (12, 1, 3),
        "db/backup.py": (2, 1, 1),
        "web/a.ts": (2, 1, 2),
        "db/store.py": (0, 0, 0),
        "web/b.ts": (0, 1, 0),
    }
    assert [
        (c["folder"], c["unreached"]["lines"], c["total"]["lines"], c["tests"]["lines"])
        for c in answer["components"]
    ] == [("web", 14, 14, 0), ("db", 2, 6, 0), (".", 0, 0, 3)]
    assert [each["folder"] for each in answer["withoutSpec"]] == ["web"]
    assert answer["reachUnknown"] == {"./rule 0": "Never observed."}
    assert project.git("status", "--porcelain", ".coherence") == ""


def test_only_a_current_and_passing_observation_counts_and_only_for_what_it_called(project):
    cli(project.write(APP), "run", "--observe")
    assert unreached(mass(project))["web/views.py"] == (4, 0, 1)

    project.write({"db/store.py": APP["db/store.py"].replace("[]", "[1]")})
    stale = mass(project)
    cli(project, "run", "--observe")
    failing = mass(project)

    assert unreached(stale)["web/views.py"] == unreached(failing)["web/views.py"] == (12, 1, 3)
    assert stale["reachUnknown"] == {"./rule 0": "«db/store.py» has changed since."}
    assert "failed" in failing["reachUnknown"]["./rule 0"]
    assert "web/views.py: view" in cli(project, "query", "observed", "--failures").stdout


def test_an_interface_is_co_executed_where_one_test_ran_both_ends(project):
    cli(project.write(APP).commit(), "run", "--observe")

    def observed(*arguments):
        answer = json.loads(cli(project, "query", "observed", "--json", *arguments).stdout)
        files = [ran["file"] for each in answer["observations"] for ran in each["ran"]]
        return files, [tuple(each.values()) for each in answer["interfaces"]]

    assert observed() == (["db/store.py", "web/views.py"], [("web", "db", 2, 1, ["./rule 0"])])
    assert observed("db")[0] == ["db/store.py"]
    assert observed("--since", "HEAD") == observed("--failures") == ([], [])
    oracle = cli(project, "economy", "db/store.py").stdout
    assert "tests/test_view.py (test): test of «./rule 0»" in oracle
