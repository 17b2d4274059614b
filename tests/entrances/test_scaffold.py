import json
import time

import pytest
from support.session import Session, context

MAIN = """
    from fastapi import Depends, FastAPI
    from app.auth import current_user
    app = FastAPI()

    @app.get("/orders")
    def orders(user=Depends(current_user)): ...

    @app.post("/orders")
    def place(user=Depends(current_user)): ...

    @app.get("/health")
    def health(): ...

    @app.post("/import")
    def load(): ...
"""
SPEC = "# App\n\nSells things.\n"
APP = {
    "coherence.config.json": {},
    "App.spec.md": SPEC,
    "app/__init__.py": "",
    "app/auth.py": "_SESSIONS = {}\n\ndef current_user():\n    return _SESSIONS\n",
    "app/main.py": MAIN,
}
TESTED = """
## trust levels
- public (outside): anyone
- store: the data

## entrances
- health: a probe
  handler: health in app/main.py
  trust: public

## invariants
- no secrets: An open route shows nothing private.
  over: the open routes
  via: test_open
  because: it would leak
  crossing: public -> store
  entrances: none
  kinds: none
"""


@pytest.fixture
def app(project):
    return project.write(APP).commit()


def control(project, *arguments):
    return project.cli("scaffold", "control", "--no-confirm", *arguments)


def gaps(project, *arguments):
    done = control(project, "--all", "--json", *arguments)
    found = {
        row["helper"] or row["rule"]: row["entrances"] for row in json.loads(done.stdout)["gaps"]
    }
    return {shared: sorted(names) for shared, names in found.items()}


def test_drafted_entrances_can_be_pasted_as_they_are(app):
    done = app.cli("scaffold", "entrances", "--all", cwd="app")
    assert app.git("status", "--porcelain") == ""
    assert done.stdout.startswith("4 undeclared entrances")

    pasted = [
        line for line in done.stdout.splitlines() if line.startswith(("## ", "- ", "  h", "  t"))
    ]
    app.write({"App.spec.md": "\n".join([SPEC, *pasted, ""])})

    assert app.cli("spec", "--check").returncode == 0
    assert app.cli("scaffold", "entrances").stdout == "Every detected entrance is declared.\n"


def test_the_first_draft_is_an_open_route_that_changes_things(app):
    drafts = json.loads(app.cli("scaffold", "entrances", "--first", "1", "--json").stdout)["drafts"]

    assert [each["text"].partition(":")[0] for each in drafts] == [
        *("- public (outside)", "- POST /import")
    ]


def test_gaps_are_told_by_the_helper_they_share_and_a_rule_there_closes_them(app):
    assert gaps(app) == {
        "current_user in app/auth.py": ["GET /orders", "POST /orders"],
        "": ["GET /health", "POST /import"],
    }
    control(app, "--all", "--as", "invariant", "--write")
    assert "  chokepoint: <probably current_user in app/auth.py>\n" in app.read("App.spec.md")

    app.write({"App.spec.md": SPEC})
    control(app, "GET /orders", "--as", "invariant", "--protects", "_SESSIONS", "--write")

    assert gaps(app) == {"": ["GET /health", "POST /import"]}


def test_a_librarys_check_gets_a_rule_for_a_test_that_names_its_entrances(app):
    app.write({"app/main.py": MAIN.replace("app.auth", "accounts")})

    control(app, "--all", "--as", "invariant", "--write")

    assert "  entrances: POST /orders, GET /orders\n" in app.read("App.spec.md")
    assert app.cli("spec", "--check").returncode == 0


def test_a_waiver_declares_the_entrance_and_closes_its_gap(app):
    app.write({"App.spec.md": None})

    done = control(app, "health", "--as", "none", "--reason", "it says\nonly ok", "--write")

    assert done.returncode == 0, done.stderr
    assert gaps(app)[""] == ["POST /import"]
    assert "  control: none - it says only ok\n" in next(app.root.glob("*.spec.md")).read_text()


def test_a_declared_entrance_gains_one_line_and_the_rest_keeps_its_bytes(app):
    before = (SPEC + TESTED).replace("\n", "\r\n").encode()
    app.write({"App.spec.md": before})

    control(app, "health", "--as", "none", "--reason", "a probe", "--write")

    added = b"  trust: public\r\n  control: none - a probe\r\n"
    assert (app.root / "App.spec.md").read_bytes() == before.replace(b"  trust: public\r\n", added)


def test_entrances_are_added_to_the_test_that_covers_them(app):
    app.write({"App.spec.md": SPEC + TESTED})

    control(app, "health", "--as", "name", "--write")
    control(app, "POST /import", "--as", "name", "--write")

    assert "  entrances: POST /import, health\n" in app.read("App.spec.md")
    assert gaps(app)["./no secrets"] == ["POST /import", "health"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("import", "--guard", "nothing", "--write"), "not a declared chokepoint"),
        (("orders",), "Several entrances match"),
        (("POST /imprt",), "POST /import"),
        (("--all", "--as", "none", "--reason", "all fine", "--write"), "each entrance named"),
        (("import", "--as", "none", "--reason", " ", "--write"), "needs a --reason"),
        (("import", "--as", "name", "--write"), "needs an invariant with `via:`"),
        ((), "Name entrances"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(app, arguments, message):
    done = control(app, *arguments)

    assert done.returncode == 2 and message in done.stderr
    assert app.read("App.spec.md") == SPEC


def test_a_baseline_only_shrinks_and_growing_it_is_a_weakening(app):
    assert control(app, "--all").returncode == 1
    (first,) = json.loads(control(app, "--baseline", "--json").stdout)["records"]
    assert control(app, "--all").returncode == 0
    app.commit().git("switch", "-qc", "topic")

    app.write({"app/main.py": MAIN.replace("/import", "/export")})
    again = json.loads(control(app, "--baseline", "--json").stdout)
    assert (len(again["gaps"]), again["beyond"]) == (3, ["POST /export"])
    assert gaps(app) == {"": ["POST /export"]}
    assert json.loads(app.cli("diff", "--json", "--no-server").stdout)["rulesWeakened"] == []

    for record in (first, again["records"][-1]):
        app.cli("retract", record, "--because", "To start over.")
    assert control(app, "--baseline").returncode == 0

    (weakened,) = json.loads(app.cli("diff", "--json", "--no-server").stdout)["rulesWeakened"]
    assert weakened["fails"] and "grown by «POST /export»" in weakened["message"]


def test_the_map_tells_new_gaps_from_those_in_the_baseline(app):
    control(app, "--baseline")
    app.write({"app/main.py": MAIN.replace("/import", "/export")})

    found = json.loads(app.cli("query", "structure", "--no-confirm", "--json").stdout)
    said = app.cli("query", "spine", "--no-confirm").stdout

    assert [e["name"] for e in found["entrances"] if not e["baselined"]] == ["POST /export"]
    assert all(each["gap"] for each in found["entrances"])
    assert "1 with no traced control beyond the 3 in the baseline" in said
    assert "no traced control: POST /export\n    in the gap baseline: GET /health\n" in said


def test_a_preview_shows_bypasses_and_entrances_and_writes_nothing(app):
    app.write({"app/debug.py": "from app import auth\n\ndef dump():\n    return auth._SESSIONS\n"})
    rule = ("--protects", "_SESSIONS in app/auth.py", "--door", "current_user")

    done = app.commit().cli("scaffold", "invariant", ".", "Signed in.", *rule, "--preview")

    assert "1 bypass today:\n  app/debug.py:4: dump" in done.stdout
    assert "On the route of 2 entrances: POST /orders, GET /orders." in done.stdout
    assert "without passing it: POST /import, GET /health." in done.stdout
    assert app.git("status", "--porcelain") == ""


LAYERS = {
    "App.spec.md": SPEC,
    "web/__init__.py": "",
    "web/a.py": "from db import rows\n",
    "web/b.py": "from mail import send\n",
    "web/c.py": "from mail import send\n",
    "db/__init__.py": "rows = []\n",
    "mail/__init__.py": "send = print\n",
}


@pytest.mark.parametrize(
    ("edit", "new", "removed"),
    [
        ({"mail/x.py": "x = 1\nimport db\n"}, ["mail/x.py:2 «mail» now imports «db»"], []),
        ({"web/a.py": None}, [], ["web/a.py:1 «web» no longer imports «db»"]),
        (
            {"web/a.py": None, "db/__init__.py": None},
            [],
            ["web/a.py:1 «web» no longer imports «db»"],
        ),
        ({"web/b.py": "", "web/d.py": "import db\n"}, [], []),
        ({"web/a.py": None, "web/moved.py": LAYERS["web/a.py"]}, [], []),
        ({"mail/test_x.py": "import db\n"}, [], []),
    ],
)
def test_a_review_lists_interfaces_that_came_or_went(project, edit, new, removed):
    project.write(LAYERS).commit().write(edit)

    found = json.loads(project.cli("diff", "HEAD", "--json", "--no-server").stdout)

    assert found["verdict"] == "pass"
    for key, expected in (("newInterfaces", new), ("removedInterfaces", removed)):
        assert [f"{i['file']}:{i['line']} {i['message']}" for i in found[key]] == expected


def test_a_session_hears_once_of_the_gaps_beyond_the_baseline(app):
    assert "GET /health" not in Session(app, "before").start()
    control(app, "--baseline")
    app.write({"app/main.py": MAIN.replace("/import", "/export")})
    agent = Session(app)

    told, deadline = agent.start(), time.monotonic() + 120
    while "New entrances" not in told and time.monotonic() < deadline:  # On a busy machine.
        time.sleep(0.5)
        told = context(agent.send("UserPromptSubmit", prompt="Go on."))

    assert "- «POST /export»" in told and "GET /health" not in told
    assert agent.send("UserPromptSubmit", prompt="Go on.") == {}
