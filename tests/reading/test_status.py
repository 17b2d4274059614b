"""`coherence status` and `query order`."""

import json

from support.rules import spec
from support.session import APP, BYPASS, Session
from support.wiring import install_hooks


def record(project, *words, session="one"):
    done = project.cli(*words, "--session", session, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["id"]


def start_order(project, objective, session="one"):
    terms = "--success", "it works", "--boundary", "app/"
    order = record(project, "work", "create", objective, *terms, session=session)
    record(project, "work", "move", order, "active", "--because", "it is next", session=session)
    return order


def test_a_sound_project_needs_nobody_and_stays_unchanged(project):
    install_hooks(project.write(APP)).commit()

    done = project.cli("status", cwd="app")

    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "Nothing needs you.")
    assert "Invariants: 1 verified" in done.stdout
    assert "Hooks: installed for Claude Code" in done.stdout
    assert project.git("status", "--porcelain") == ""


def test_what_needs_a_person_comes_first_and_is_current(project):
    project.write(APP).cli("run")
    project.write({"app/views.py": BYPASS})
    asked = record(project, "escalate", "who may \x1b[2Jrefund", "--because", "nobody has said")
    answered = record(project, "escalate", "which currency", "--because", "there are two")
    record(project, "acknowledge", answered, "--because", "euros")
    kept, dropped = (record(project, "decide", c, "--because", "b") for c in ("cents", "floats"))
    record(project, "retract", dropped, "--because", "they drift")
    order = start_order(project, "add refunds")

    done, answer = project.cli("status"), json.loads(project.cli("status", "--json").stdout)

    shown = (asked, "1 invariant broken", "app/views.py:4", order, kept, "Hooks: not installed")
    assert sorted(shown, key=done.stdout.index) == list(shown)
    assert [text for text in (answered, dropped, "\x1b") if text in done.stdout] == []
    assert (done.returncode, len(answer["needs"])) == (1, 2)
    assert [decision["id"] for decision in answer["decisions"]] == [kept]


def test_a_long_section_is_cut_and_says_so(project):
    rules = spec(*[("rows in app/store.py", "door")] * 30)
    project.write(APP | {"App.spec.md": rules, "app/views.py": BYPASS})

    lines = project.cli("status").stdout.splitlines()

    assert len(lines) <= 24
    assert "  and 26 more: coherence query status" in lines
    assert len(json.loads(project.cli("status", "--json").stdout)["invariants"]) == 30


def test_a_section_that_cannot_be_read_hides_no_other(project):
    project.write(APP | {".claude/settings.json": "{ not json"})

    done = project.cli("status")

    assert done.returncode == 1
    assert "Cannot read the hooks: .claude/settings.json" in done.stdout
    assert "Invariants: 1 verified" in done.stdout


def test_an_agent_sees_its_own_order_and_anyone_else_sees_all(project):
    mine, theirs = start_order(project.write(APP), "refunds"), start_order(project, "tax", "two")
    decision = record(project, "decide", "cents", "--because", "floats drift")

    def orders():
        return json.loads(project.cli("query", "order", "--json", cwd="app").stdout)["orders"]

    assert [order["id"] for order in orders()] == [mine, theirs]
    Session(project).begin("Bash", command="coherence query order --json")
    (own,) = orders()
    assert (own["id"], [bound["id"] for bound in own["records"]]) == (mine, [decision])
    assert f"{decision} main: cents" in project.cli("query", "order").stdout
    assert "No work order" in project.cli("query", "order", "--session", "three").stdout
