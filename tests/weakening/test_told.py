"""What an agent hears, and what holds it."""

import json

import pytest
from support.project import Project, at_a_terminal
from support.session import Session
from support.weakenings import (
    BYPASS,
    CONFIG,
    FILES,
    REFACTORS,
    RULE,
    SPEC,
    WEAKENINGS,
    approval_of,
    ids_in,
    weakenings,
)
from support.wiring import install_hooks

REMOVED, OWN = WEAKENINGS["removed"], "Your change weakened"


def weaken(session, change=REMOVED):
    return session.write(change.path, change.applied(session.project))


def test_each_kind_is_told_once_and_ends_when_it_is_undone(app):
    session = Session(app)
    for name, change in WEAKENINGS.items():
        told = weaken(session, change)
        assert OWN in told and change.told in told, name
        assert not ids_in(session.shell("true")), name
        assert len(ids_in(told)) == 1, name
        app.write({change.path: FILES.get(change.path)})
    assert not session.is_held()
    assert weakenings(app) == []


def test_ordinary_refactors_raise_nothing(app):
    app.write({"legacy/report.py": "from app import store\n"}).commit()
    session = Session(app)
    for name, command in REFACTORS.items():
        before = _texts(app)
        assert not ids_in(session.shell(command)), name
        assert before != _texts(app), name
    assert not ids_in(session.shell("git add -A; git commit -qm Refactor"))
    assert session.stop() == {}
    for command in (("run", "--base", "HEAD~"), ("diff", "HEAD~"), ("spec", "--check")):
        done = app.cli(*command)
        assert done.returncode == 0, done.stdout


def _texts(app):
    files = (path for path in app.root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path: path.read_bytes() for path in files}


def test_it_holds_only_its_author_and_asking_a_person_is_a_way_out(app):
    author = Session(app)
    (id,) = ids_in(weaken(author))

    assert id in Session(app, "two").stop()["systemMessage"]
    assert id in author.stop()["reason"]
    (other,) = ids_in(weaken(author, WEAKENINGS["ignore"]))
    author.shell(f"coherence escalate 'approve {other}' --because 'it is generated'")
    assert not author.is_held()


def test_a_persons_weakening_is_not_that_of_the_next_agent_to_edit_the_file(app):
    session = Session(app.write({SPEC: REMOVED.applied(app)}))

    assert not ids_in(session.write(SPEC, app.read(SPEC).replace("Be good", "Be kind")))
    assert not session.is_held()


def test_a_commit_a_decision_and_a_new_daemon_do_not_clear_it(app):
    session = Session(app)
    (id,) = ids_in(weaken(session))
    session.shell("coherence decide 'retire ./one door' --because 'in the way'")
    session.shell("git add -A; git commit -qm Retire")
    app.cli("serve", "--stop")

    assert ids_in(Session(app, "two").start()) == [id]
    assert [each["id"] for each in weakenings(app, "--no-server")] == [id]
    assert f"coherence approve {id}" in app.cli("status").stdout
    assert at_a_terminal(app, b"y", "approve", id).returncode == 0
    assert weakenings(app) == []
    assert not ids_in(Session(app, "three").start())


def test_weakening_and_committing_in_one_command_is_told(app):
    told = Session(app).shell(f"echo '# App' > {SPEC}; git commit -qam Simplify")

    assert OWN in told
    assert len(weakenings(app)) == 2


def test_a_rule_of_this_branch_is_not_dropped_to_escape_ones_own_bypass(app):
    app.write({SPEC: "# App\n\nAn application.\n", "legacy/report.py": None}).commit()
    session = Session(app)
    session.write(SPEC, FILES[SPEC])
    session.write("jobs/export.py", BYPASS)

    assert REMOVED.told in weaken(session)


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("mv jobs/export.py jobs/test_export.py", "now has a test's name"),
        ("echo export.py >> .gitignore", "Ignoring «jobs/export.py» hides a bypass"),
        ("coherence baseline", "has grown by «report in jobs/export.py»"),
    ],
)
def test_hiding_ones_own_bypass_is_told_and_holds(app, command, told):
    session = Session(app)
    session.write("jobs/export.py", BYPASS)

    assert told in session.shell(command)
    assert told in session.stop().get("reason", "")


def test_a_first_baseline_of_older_bypasses_is_no_weakening(app):
    assert not ids_in(Session(app).shell("coherence baseline"))
    assert weakenings(app) == []


@pytest.mark.parametrize(
    ("path", "text", "told"),
    [
        (".claude/settings.json", "{}", "hooks were removed"),
        (".claude/settings.local.json", '{"disableAllHooks": true}', "`disableAllHooks`"),
    ],
)
def test_switching_our_hooks_off_is_told(app, path, text, told):
    session = Session(install_hooks(app).commit())

    assert told in session.write(path, text)
    assert told in weakenings(app)[0]["sentence"]


def test_an_approval_that_an_agent_writes_is_reported_and_does_not_count(app):
    session = Session(app)
    (id,) = ids_in(weaken(session))

    assert "No person confirmed" in session.write(".coherence/journal/p.jsonl", approval_of(id))
    assert {each["kind"] for each in weakenings(app)} == {"removed", "approval"}


def test_an_approval_given_while_a_call_runs_is_a_persons(app):
    session = Session(app)
    (id,) = ids_in(weaken(session))
    _, end = session.begin("Bash", command="make")
    at_a_terminal(app, b"y", "approve", id)

    assert not ids_in(end())
    assert weakenings(app) == []


@pytest.mark.parametrize(
    "command", ["git pull -q --no-rebase --no-edit", "git pull -q --rebase", "git rebase -q @{u}"]
)
def test_what_upstream_weakened_is_not_the_agents(app, tmp_path, command):
    app.git("clone", "-q", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone", init=False)
    session = Session(clone)
    session.write("jobs/export.py", BYPASS)
    session.shell("git add -A; git commit -qm Export")
    app.write({SPEC: REMOVED.applied(app), ".coherence/journal/p.jsonl": approval_of("wk-1")})
    app.commit()

    assert not ids_in(session.shell("git fetch -q") + session.shell(command))
    assert RULE not in clone.read(SPEC)
    assert (session.stop(), weakenings(clone)) == ({}, [])


def test_a_branch_that_git_brings_in_is_reported_and_holds_nobody(app):
    app.git("switch", "-qc", "theirs")
    app.write({SPEC: REMOVED.applied(app)}).commit().git("switch", "-qc", "mine", "main")
    session = Session(app)

    assert "Git brought in" in session.shell("git merge -q theirs")
    assert not session.is_held()
    session.shell("git switch -q main")
    assert weakenings(app) == []


def test_at_note_it_is_told_and_at_off_it_is_not(app):
    for level, is_told in (("note", True), ("off", False)):
        config = json.loads(FILES[CONFIG])
        config["features"]["weakening"] = level
        app.write({SPEC: FILES[SPEC], CONFIG: config}).commit()
        session = Session(app, level)

        assert bool(ids_in(weaken(session))) == is_told
        assert not session.is_held()


def test_acts_reserved_for_a_person_are_refused(app):
    def is_refused(command):
        reply = Session(app).begin("Bash", command=command)[0]
        return reply.get("hookSpecificOutput", {}).get("permissionDecision") == "deny"

    reserved = [
        "coherence approve wk-1",
        "cd app && yes | uv run coherence approve wk-1",
        "python -m coherence pause 1h",
        "bash -c '.venv/bin/coherence hooks pause'",
        "coherence acknowledge e-1 --because fine",
        "coherence acknowledge e-1 --because --help",
        "coherence hooks uninstall --host claude",
    ]
    anyones = [
        "coherence pause --resume",
        "coherence approve --help",
        "coherence escalate 'approve wk-1' --because 'coherence pause'",
        "echo coherence approve wk-1",
        "gh pr review --approve",
    ]
    assert list(filter(is_refused, reserved + anyones)) == reserved
