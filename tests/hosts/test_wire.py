"""Payloads recorded from the real CLIs become events, and replies take each host's form."""

import json
from pathlib import Path

import pytest

from coherence.hosts.registry import HOSTS
from coherence.model.events import Actor, Event, Moment, OtherTool, Read, Shell, Write
from coherence.model.findings import Reply
from coherence.model.problems import InputError

START = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": "/project"}


def recorded(host):
    lines = (Path(__file__).parent / f"recordings/{host}.jsonl").read_bytes().splitlines()
    return [(json.loads(line), HOSTS[host].read(line)) for line in lines]


def first(host, **fields):
    return next(event for payload, event in recorded(host) if fields.items() <= payload.items())


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_every_installed_event_is_read_and_no_other(host):
    assert {event.name for _, event in recorded(host) if event} == set(HOSTS[host].events)


@pytest.mark.parametrize(
    ("host", "tool", "action"),
    [
        ("claude", "Read", Read("/project/app.py")),
        ("claude", "Bash", Shell("echo ok")),
        ("claude", "mcp__demo__echo", OtherTool("mcp__demo__echo")),
        ("codex", "Bash", Shell("cat app.py")),
        ("codex", "mcp__demo__echo", OtherTool("mcp__demo__echo")),
    ],
)
def test_both_events_of_a_call_carry_its_action(host, tool, action):
    before = first(host, hook_event_name="PreToolUse", tool_name=tool)
    after = first(host, hook_event_name="PostToolUse", tool_name=tool)

    assert (before.moment, after.moment) == (Moment.BEFORE_TOOL, Moment.AFTER_TOOL)
    assert before.action == after.action == action
    assert before.call == after.call != ""


@pytest.mark.parametrize(("host", "tool"), [("claude", "Edit"), ("codex", "apply_patch")])
def test_a_recorded_edit_proposes_the_text_that_the_host_wrote(host, tool):
    action = first(host, tool_name=tool).action

    assert isinstance(action, Write)
    assert [edit.path for edit in action.edits] == ["/project/app.py"]
    proposed = action.edits[0].propose('def greet():\n    return "hello"\n')
    assert proposed == 'def greet():\n    return "hi"\n'


def test_a_failed_command_is_still_after_the_tool():
    event = first("claude", hook_event_name="PostToolUseFailure")

    assert (event.moment, event.action) == (Moment.AFTER_TOOL, Shell("ls missing"))


@pytest.mark.parametrize(("host", "kind"), [("claude", "general-purpose"), ("codex", "default")])
def test_a_subagent_is_an_actor_of_its_own(host, kind):
    parent = first(host, hook_event_name="SessionStart").actor
    child = first(host, hook_event_name="PreToolUse", agent_type=kind).actor

    assert (parent.name, child.name) == ("main", kind)
    assert child.session == parent.id != child.id
    assert first(host, hook_event_name="SubagentStop").actor == child


def test_the_end_of_a_compaction_is_not_a_subagents_stop():
    assert first("claude", hook_event_name="SubagentStop", agent_type="") is None


def test_a_second_stop_is_marked():
    payload = START | {"hook_event_name": "Stop", "stop_hook_active": True}

    assert HOSTS["codex"].read(json.dumps(payload).encode()).already_held
    assert not first("codex", hook_event_name="Stop").already_held


def test_output_cut_inside_a_character_is_read():
    payload = START | {"hook_event_name": "PostToolUse", "tool_response": "\ud83d"}

    assert HOSTS["claude"].read(json.dumps(payload).encode()).moment is Moment.AFTER_TOOL


@pytest.mark.parametrize(
    "payload",
    [
        b"",
        b"[]",
        b"{}",
        b'{"cwd": "\xff"}',
        json.dumps(START | {"cwd": 3}).encode(),
        json.dumps(START | {"hook_event_name": "PreToolUse", "tool_name": "Bash"}).encode(),
    ],
)
def test_a_malformed_payload_is_an_input_error(payload):
    with pytest.raises(InputError, match="coherence doctor"):
        HOSTS["claude"].read(payload)


def specific(**fields):
    return {"hookSpecificOutput": {"hookEventName": "Name", **fields}}


@pytest.mark.parametrize("host", ["claude", "codex", "opencode"])
@pytest.mark.parametrize(
    ("moment", "reply", "expected"),
    [
        (Moment.START, Reply(), None),
        (Moment.START, Reply(notice="n"), {"systemMessage": "n"}),
        (Moment.AFTER_TOOL, Reply(context="c"), specific(additionalContext="c")),
        (Moment.BEFORE_TOOL, Reply(context="c"), specific(additionalContext="c")),
        (
            Moment.BEFORE_TOOL,
            Reply(deny="d"),
            specific(permissionDecision="deny", permissionDecisionReason="d"),
        ),
        (Moment.STOP, Reply(context="c"), None),
        (Moment.STOP, Reply(hold="h", context="c"), {"decision": "block", "reason": "h"}),
        (Moment.SUBAGENT_STOP, Reply(hold="h"), {"decision": "block", "reason": "h"}),
        (Moment.PROMPT, Reply(hold="h", deny="d"), None),
    ],
)
def test_replies(host, moment, reply, expected):
    output = HOSTS[host].write(Event(moment, "Name", Actor("s"), "/project"), reply)

    assert (json.loads(output) if output else None) == expected
