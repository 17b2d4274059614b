"""Orient, the peer feed, boundaries, regulate and a project's own hook text."""

import json

import pytest
from support.project import Project
from support.session import APP, BYPASS, Session, context


@pytest.fixture
def agent(project):
    return Session(project.write(APP).commit())


def record(project, session, *arguments):
    done = project.cli(*arguments, "--session", session, "--agent", "peer", "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["id"]


def decide(project, session, chose, *more):
    return record(project, session, "decide", chose, "--because", "it is simpler", *more)


def order(project, session, boundary):
    arguments = "--success", "tests pass", "--boundary", boundary
    id = record(project, session, "work", "create", f"tidy {boundary}", *arguments)
    record(project, session, "work", "move", id, "active", "--because", "starting")
    return id


def prompt(agent):
    return context(agent.send("UserPromptSubmit", prompt="go on"))


def read(agent):
    reply, end = agent.begin("Read", file_path=str(agent.project.root / "app/views.py"))
    return context(reply) + end()


def test_orient_comes_in_order_of_urgency(agent):
    project = agent.project.write({"app/views.py": BYPASS})
    decide(project, "earlier", "keep rows in memory")
    work = order(project, "one", "app/")
    record(project, "earlier", "escalate", "drop the old table", "--because", "it loses data")

    heard = agent.start()

    marks = "drop the old table", "broken", work, "keep rows in memory", "--session one", " decide "
    assert [heard.index(mark) for mark in marks] == sorted(heard.index(mark) for mark in marks)


def test_orient_keeps_its_commands_and_counts_what_it_leaves_out(agent):
    stamp = {"at": "2026-01-01T00:00:00.000Z", "session": "s", "agent": "a", "kind": "escalation"}
    lines = (stamp | {"id": f"e-{n:08x}", "what": "😀" * 400, "because": "b"} for n in range(200))
    agent.project.write({".coherence/journal/s.jsonl": "\n".join(map(json.dumps, lines))})

    heard = agent.start()

    assert len(heard.encode("utf-16-le")) // 2 < 9_500
    assert f"and {200 - heard.count('- e-')} more" in heard
    assert "journal search" in heard


def test_a_peers_record_arrives_once_and_ones_own_never(agent):
    decide(agent.project, "peer", "before the session")
    helper = Session(agent.project, agent="sub")
    agent.start(), helper.send("SubagentStart")
    decide(agent.project, "one", "my own")
    id = decide(agent.project, "peer", "use integers for money")

    heard = read(agent)

    assert id in heard and "use integers for money" in heard
    assert "my own" not in heard and "before the session" not in heard
    assert prompt(agent) == read(agent) == ""
    assert "my own" in read(helper)


def test_the_feed_crosses_worktrees_before_a_commit(agent, tmp_path):
    agent.start()
    agent.project.git("worktree", "add", "-q", str(tmp_path / "other"))
    decide(Project(tmp_path / "other", init=False), "peer", "made elsewhere")

    assert "made elsewhere" in prompt(agent)


def test_the_feed_flags_only_an_escalation_that_is_still_open(agent):
    agent.start()
    answered, waiting = (record(agent.project, "p", "escalate", w, "--because", "b") for w in "xy")
    record(agent.project, "p", "acknowledge", answered, "--because", "yes")

    (flagged,) = (line for line in prompt(agent).splitlines() if "ESCALATION" in line)

    assert waiting in flagged


def test_the_feed_counts_what_is_over_twelve(agent):
    agent.start()
    stamp = {"at": "2030-01-01T00:00:00.000Z", "session": "s", "agent": "a", "kind": "decision"}
    lines = (stamp | {"id": f"d-{n:08x}", "chose": "c", "because": "b"} for n in range(20))
    agent.project.write({".coherence/journal/s.jsonl": "\n".join(map(json.dumps, lines)) + "\n"})

    heard = prompt(agent)

    assert (heard.count(" d-"), "and 8 more" in heard) == (12, True)


def test_a_files_decisions_come_at_its_first_edit_and_after_compaction(agent):
    decide(agent.project, "earlier", "views stay thin", "--about", "app/views.py")
    agent.start()

    assert agent.write("app/other.py", "x = 1\n") == ""
    heard = agent.shell("echo 'x = 1' >> app/views.py")
    assert "views stay thin" in heard and "rule 0" in heard
    assert agent.write("app/views.py", "x = 2\n") == ""
    agent.send("SessionStart", source="compact")
    assert "views stay thin" in agent.write("app/views.py", "x = 3\n")


@pytest.mark.parametrize("command", ["echo hi > notes.txt", "rm notes.txt", "mv notes.txt app/"])
def test_a_write_outside_the_boundary_is_noted_once(agent, command):
    agent.project.write({"notes.txt": "x"}).commit()  # Or the guard would protect it.
    id = order(agent.project, "one", "app/")
    agent.start()

    assert agent.write("app/new.py", "") == ""
    assert f"notes.txt, outside your work order {id}" in agent.shell(command)
    assert agent.write("notes.txt", "again") == ""
    assert "notes.txt" in agent.project.cli("work", "inspect", id).stdout


def test_a_write_inside_anothers_order_is_noted(agent):
    id = order(agent.project, "peer", "app/*.py")
    order(agent.project, "one", "whatever the task needs")
    agent.start()

    assert agent.write("README.md", "") == ""
    assert f"inside the work order {id}" in agent.write("app/new.py", "")


def test_a_subagent_works_under_its_sessions_order(agent):
    order(agent.project, "one", "app/")
    helper = Session(agent.project, agent="sub")
    helper.send("SubagentStart")

    assert helper.write("app/new.py", "") == ""
    assert "outside your work order" in helper.write("README.md", "")


def test_a_stops_lines_reach_the_person_then_the_agent_once_each(agent):
    id = order(agent.project, "one", "app/")
    agent.start()

    assert id in agent.stop()["systemMessage"]
    assert id in prompt(agent)
    assert (agent.stop(), prompt(agent)) == ({}, "")


def test_a_project_appends_to_and_overrides_an_events_text(agent):
    text = "\ufeffAsk {{agent}} of {{session}}; run {{cli}} status.\r\n  Indented.\r\n"
    agent.project.write({".coherence/hooks/SessionStart.append.md": text.encode()})
    heard = agent.start()
    assert "rule 0" in heard and "Ask main of one; run " in heard
    assert "coherence status.\n  Indented." in heard

    agent.project.write({".coherence/hooks/SessionStart.override.md": "Only this."})
    assert "rule 0" not in (heard := agent.start()) and "Only this.\nAsk main" in heard


@pytest.mark.parametrize("name", ["SesionStart.append.md", "SessionStart.append.md.txt"])
def test_misnamed_hook_text_is_reported(agent, name):
    names = name, "README.md", "stop.append.md", "Stop.append.md.bak"
    agent.project.write({f".coherence/hooks/{each}": "Be brief." for each in names})

    (said,) = (line for line in agent.start().splitlines() if "never used" in line)

    assert name in said and "«SessionStart.append.md»" in said


def test_an_override_cannot_lift_a_hold(agent):
    agent.project.write({".coherence/hooks/Stop.override.md": ""}).commit()
    agent.start()
    agent.write("app/views.py", BYPASS)

    assert agent.is_held()
    assert agent.stop(again=True) == {}


def test_hook_text_is_not_read_from_outside_the_project(agent, tmp_path):
    (tmp_path / "private").write_text("private words")
    (agent.project.root / ".coherence/hooks").mkdir(parents=True)
    (agent.project.root / ".coherence/hooks/SessionStart.append.md").symlink_to(
        tmp_path / "private"
    )

    heard = agent.start()

    assert "private words" not in heard and "leaves the project" in heard


def test_a_call_over_budget_says_so_and_every_call_is_counted(agent):
    assert prompt(agent) == ""
    agent.project.write({"coherence.config.json": {"latencyBudget": 0.0001}})

    assert "latencyBudget" in agent.send("UserPromptSubmit", prompt="")["systemMessage"]
    timing = json.loads(agent.project.cli("hooks", "status", "--json").stdout)["timings"]
    assert timing["UserPromptSubmit"]["calls"] == 2
    assert "p95" in agent.project.cli("hooks", "status").stdout
