"""`coherence query` answers about the code as it is now."""

import json

import pytest
from support.rules import spec
from support.session import APP, BYPASS

CALLER = "from app.store import door as enter\n\ndef use():\n    return enter()\n"
TESTED = "- totals add up: Lines sum to the total.\n  via: test_totals\n  over: orders\n"


@pytest.fixture
def app(project):
    files = {name: text for name, text in APP.items() if name != "App.spec.md"}
    parts = {
        "Root.spec.md": "# Root\n\nEverything.\n",
        "app/App.spec.md": spec(("rows in store.py", "door in store.py")),
        "app/inner/Inner.spec.md": "# Inner\n\nA part.\n",
        "app/inner/part.py": "",
        "application/store.py": "",
        "application/job.py": CALLER,
    }
    return project.write(files | parts).commit()


def ask(project, *question, cwd=".", exits=0):
    done = project.cli("query", *question, "--json", cwd=cwd)
    assert (done.returncode, done.stderr) == (exits, "")
    return json.loads(done.stdout)


def places(sites):
    return [f"{site['file']}:{site['line']}" for site in sites]


def test_status_is_checked_now_and_records_nothing(app):
    assert app.cli("run").returncode == 0
    app.write({"app/views.py": BYPASS}).commit()

    (rule,) = ask(app, "status", cwd="app/inner", exits=1)["invariants"]

    assert (rule["verdict"], rule["checks"][0]["recordedAt"]) == ("fail", None)
    assert places(rule["checks"][0]["bypasses"]) == ["app/views.py:4"]
    assert "app/views.py:4: bypass in view" in app.cli("query", "status").stdout
    assert app.git("status", "--porcelain") == ""


def test_a_tests_verdict_is_dated_and_never_assumed(app):
    app.write({"Root.spec.md": f"# Root\n\nEverything.\n\n## invariants\n{TESTED}"})
    assert ask(app, "status", exits=1)["invariants"][0]["verdict"] == "not run"
    entry = {"component": ".", "name": "totals add up", "form": "totality oracle", "latency": 1}
    entry |= {"verdict": "pass", "refutation": "missing", "reason": "passed", "testReferences": 0}
    run = {"at": "2026-03-04T05:06:07.000Z", "invariants": [entry | {"bypasses": [], "files": []}]}
    app.write({".coherence/runs/old.jsonl": json.dumps(run) + "\n"})

    (check,) = ask(app, "component")["invariants"][0]["checks"]

    assert (check["verdict"], check["recordedAt"]) == ("pass", run["at"])
    assert f"test recorded {run['at']}" in app.cli("query", "status").stdout


def test_each_path_gets_its_own_ties(app):
    app.write({"application/leak.py": BYPASS})
    expected = {
        "app/store.py": ["protected", "chokepoint", "component"],
        "app/views.py": ["caller", "component"],
        "app/not_yet.py": ["component"],
        "application/job.py": ["caller"],
        "application/leak.py": ["bypass"],
        "application": ["bypass", "caller"],
    }
    unrelated = ["app/inner/part.py", "application/store.py"]

    (rule,) = ask(app, "invariants", *expected, *unrelated, exits=1)["invariants"]

    assert rule["ties"] == expected


def test_a_path_is_read_from_the_current_folder_and_then_from_the_root(app):
    given = ["store.py", "../app/", "app/views.py", str(app.root / "Root.spec.md")]

    answer = ask(app, "invariants", *given, cwd="application")

    assert answer["paths"] == ["application/store.py", "app", "app/views.py", "Root.spec.md"]


def test_a_rule_that_could_not_be_checked_is_not_ruled_out(app):
    app.write({"app/store.py": "def door():\n    pass\n"})

    answer = ask(app, "invariants", "application/store.py", exits=1)

    assert (answer["invariants"], answer["unchecked"][0]["name"]) == ([], "rule 0")


def test_relies_on_is_complete_for_a_door_that_many_files_name(app):
    jobs = {f"application/job{number:02}.py": CALLER for number in range(60)}
    app.write(jobs | {"application/job.py": "def door():\n    pass\n\ndoor()\n"})
    expected = ["app/views.py:4", *(f"{job}:{line}" for job in jobs for line in (1, 4))]

    (door,) = ask(app, "relies-on", "door")["chokepoints"]
    app.write({"application/job59.py": None})
    (after,) = ask(app, "relies-on", "door")["chokepoints"]

    assert (places(door["sites"]), door["components"]) == (expected, [".", "app"])
    assert places(after["sites"]) == expected[:-2]
    assert ask(app, "invariants", "application/job58.py")["invariants"][0]["ties"] == {
        "application/job58.py": ["caller"]
    }


def test_a_caller_of_a_common_door_is_found_through_other_files_aliases(app):
    jobs = {f"application/job{number:02}.py": CALLER for number in range(60)}
    aliases = {
        "application/first.py": "from app.store import door as gate\n",
        "application/second.py": "from application import first\n\nhatch = first.gate\n",
        "application/third.py": "from application.second import *\n",
        "application/user.py": "from application.third import hatch\n\nhatch()\n",
    }
    app.write(jobs | aliases)

    (rule,) = ask(app, "invariants", "application/user.py")["invariants"]

    assert rule["ties"] == {"application/user.py": ["caller"]}


def test_relies_on_tells_doors_apart_and_keeps_doubtful_uses(project):
    project.write(
        {
            "App.spec.md": spec(
                ("rows in store.py", "Store.read in store.py, write in store.py"),
                ("cache in store.py", "write in store.py"),
            ),
            "store.py": """
                rows, cache = [], []
                class Store:
                    def read(self): return rows
                def write(): rows.append(cache)
                """,
            "use.py": "import store\nstore.Store().read()\nstore.write()\ndef f(s): s.read()\n",
        }
    )

    (read,) = ask(project, "relies-on", "read")["chokepoints"]
    (write,) = ask(project, "relies-on", "write in store.py")["chokepoints"]

    assert (places(read["sites"]), places(read["possible"])) == (["use.py:2"], ["use.py:4"])
    assert (places(write["sites"]), write["invariants"]) == (["use.py:3"], ["./rule 0", "./rule 1"])
    assert len(ask(project, "relies-on", "rule 0")["chokepoints"]) == 2


def test_a_door_that_is_gone_is_not_reported_as_unused(app):
    app.write({"app/store.py": "rows = {}\n"})

    done = app.cli("query", "relies-on", "store.py", cwd="app")

    assert (done.returncode, "No use" in done.stdout) == (1, False)
    assert "Not complete: «door in store.py» was not found" in done.stdout


def test_component_is_the_innermost_that_holds_the_path(app):
    here, top = ask(app, "component", cwd="app"), ask(app, "component", "application/job.py")

    assert (here["intent"], here["components"]) == ("An application.", ["app/inner"])
    assert [rule["verdict"] for rule in here["invariants"]] == ["pass"]
    assert (top["folder"], top["components"], top["invariants"]) == (".", ["app"], [])


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (("relies-on", "dor"), "Did you mean «door»?"),
        (("component", "apps"), "Did you mean «app»?"),
        (("invariants", "../elsewhere.py"), "is outside the project"),
    ],
)
def test_a_wrong_name_is_an_input_error(app, question, message):
    done = app.cli("query", *question, "--json")

    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
