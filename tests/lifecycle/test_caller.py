"""A command is recorded under the agent that ran it, with others at work beside it."""

import json
import os
import pty
import subprocess

import pytest
from support.project import BIN
from support.session import APP, Session

ASK = ("escalate", "it's unclear", "--because", "nobody said", "--json")
TYPED = "cd app && coherence escalate 'it'\\''s unclear' --because \"nobody said\" --json"
OTHER = "coherence run"
CODEX = {"CODEX_THREAD_ID": "b", "CODEX_SESSION_ID": "top"}


@pytest.mark.parametrize(
    ("commands", "env", "caller"),
    [
        pytest.param({"a": OTHER, "b": TYPED}, {}, "b helper", id="told-apart-by-their-words"),
        pytest.param({"a": TYPED, "b": TYPED}, {}, "unknown unknown", id="no-guess"),
        pytest.param({"a": 'coherence escalate "$WHAT"'}, {}, "a helper", id="the-only-one"),
        pytest.param({"a": TYPED, "b": TYPED}, CODEX, "b helper", id="named-by-the-host"),
        pytest.param({"a": OTHER, "b": "make ask"}, CODEX, "b helper", id="through-a-script"),
        pytest.param({"a": TYPED, "b": "claude -p go"}, CODEX, "a helper", id="started-by-codex"),
        pytest.param({}, CODEX, "b subagent", id="without-hooks"),
    ],
)
def test_the_caller(project, commands, env, caller):
    project.write(APP)
    for agent, command in commands.items():
        Session(project, "top", agent).begin("Bash", command=command)

    record = json.loads(project.cli(*ASK, env=env).stdout)

    assert f"{record['session']} {record['agent']}" == caller


@pytest.mark.parametrize(
    ("calls", "caller"),
    [
        pytest.param([("x", None, TYPED), ("y", None, TYPED)], "y", id="the-same-words"),
        pytest.param([("x", "a", TYPED), ("y", "b", TYPED)], "b", id="their-subagents"),
        pytest.param([("x", None, OTHER), ("y", None, "make ask")], "y", id="through-a-script"),
        pytest.param([("y", None, "make"), ("y", "b", "make")], "unknown", id="no-guess"),
    ],
)
def test_claudes_sessions_are_told_apart(project, calls, caller):
    project.write(APP)
    for session, agent, command in calls:
        Session(project, session, agent).begin("Bash", command=command)

    done = project.cli(*ASK, env={"CLAUDE_CODE_SESSION_ID": "y"})

    assert json.loads(done.stdout)["session"] == caller


@pytest.mark.parametrize(("env", "session"), [({}, "person"), (CODEX, "b")])
def test_a_terminal_means_a_person_unless_it_is_an_agents(project, env, session):
    ends = pty.openpty()

    output = subprocess.check_output(
        [BIN / "coherence", *ASK], cwd=project.root, stdin=ends[1], env=os.environ | env
    )

    for end in ends:
        os.close(end)
    assert json.loads(output)["session"] == session
