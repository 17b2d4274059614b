"""The hook format that Claude Code defined and Codex shares."""

import json
import os
import re
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from coherence.model.events import STOPS, Action, Actor, Event, Moment, OtherTool, Read, Shell
from coherence.model.findings import Reply
from coherence.model.limits import REQUEST, TooLargeError, shallow
from coherence.model.problems import InputError
from coherence.shell.escapes import fit_for_paths

# From a tool's input and the folder it runs in. Raises `msgspec.ValidationError` for bad input.
ToolReader = Callable[[Any, str], Action]

EVENTS = {
    "SessionStart": Moment.START,
    "SubagentStart": Moment.SUBAGENT_START,
    "UserPromptSubmit": Moment.PROMPT,
    "PreToolUse": Moment.BEFORE_TOOL,
    "PostToolUse": Moment.AFTER_TOOL,
    "Stop": Moment.STOP,
    "SubagentStop": Moment.SUBAGENT_STOP,
}
LINES_OF_A_READ = 2000
_TOOL_MOMENTS = (Moment.BEFORE_TOOL, Moment.AFTER_TOOL)
_END = 1 << 16  # Bytes.
_NAMING = re.compile(
    rb'"(hook_event_name|session_id|agent_id|cwd|tool_name)"\s*:\s*("(?:[^"\\]|\\.){0,4096}")'
)


class _Payload(msgspec.Struct):
    hook_event_name: str
    session_id: str
    cwd: str
    agent_id: str | None = None
    agent_type: str | None = None
    tool_name: str = ""
    tool_input: Any = None
    tool_use_id: str | None = None
    stop_hook_active: bool | None = None
    source: Any = None
    tool_response: Any = None
    error: Any = None


class _Part(msgspec.Struct):
    offset: int | None = None
    limit: int | None = None


class Command(msgspec.Struct):
    command: str


def read_event(
    payload: bytes,
    host: str,
    events: Mapping[str, Moment],
    tools: Mapping[str, ToolReader],
    folder_key: str = "",
) -> Event | None:
    """`folder_key` is where a shell call's input names the folder that it runs in."""
    try:
        REQUEST.check(len(payload))
        # msgspec's decoder rejects half a surrogate pair, which hosts send when they cut text.
        fields = msgspec.convert(shallow(json.loads, payload), _Payload)
        moment = events.get(fields.hook_event_name)
        if moment is None or _is_compaction(moment, fields):
            return None
        action = _action(fields, tools) if moment in _TOOL_MOMENTS else None
    except TooLargeError as error:
        return _unread_call(payload, host, events, str(error))
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(
            f"The hook's input is not an event that Coherence can read: {error}. "
            "Run `coherence doctor`."
        ) from error
    folder = fields.tool_input.get(folder_key) if isinstance(action, Shell) else None
    return Event(
        moment=moment,
        name=fields.hook_event_name,
        actor=Actor(fields.session_id, fields.agent_id or None, fields.agent_type or "main"),
        cwd=absolute(folder, fields.cwd) if isinstance(folder, str) else fields.cwd,
        action=action,
        call=fields.tool_use_id or "",
        already_held=bool(fields.stop_hook_active),
        lost_context=fields.source in ("compact", "clear"),
        host=host,
        output=_output(fields.error or fields.tool_response),
    )


def _unread_call(payload: bytes, host: str, events: Mapping[str, Moment], cause: str) -> Event:
    """A call that is yet to run goes to the guard, with what stands at the payload's two ends."""
    found = _NAMING.findall(payload[:_END] + payload[-_END:])
    fields = {key.decode(): json.loads(text) for key, text in reversed(found)}
    if events.get(name := fields.get("hook_event_name", "")) is not Moment.BEFORE_TOOL:
        raise InputError(f"This event was not checked: {cause}.")
    actor = Actor(fields.get("session_id", ""), fields.get("agent_id") or None)
    action = OtherTool(fields.get("tool_name", ""), unread=cause)
    return Event(Moment.BEFORE_TOOL, name, actor, fields.get("cwd", "/"), action, host=host)


def _output(response: Any) -> str | None:
    match response:
        case {"stdout": str(text), "persistedOutputPath": str()}:
            return text[:2000]  # The model is given a preview, and the path of the rest.
        case str(text) | {"stdout": str(text)} | {"file": {"content": str(text)}}:
            return text
        case {"llmContent": str(text)}:
            return text
    return None


def _is_compaction(moment: Moment, fields: _Payload) -> bool:
    """Claude Code reports the end of a compaction as the stop of a subagent with no type."""
    return moment is Moment.SUBAGENT_STOP and fields.agent_type == ""


def _action(fields: _Payload, tools: Mapping[str, ToolReader]) -> Action:
    reader = tools.get(fields.tool_name)
    if reader:
        return reader(fields.tool_input, fields.cwd)
    given = fields.tool_input if isinstance(fields.tool_input, dict) else {}
    named = (value for key, value in given.items() if key.lower().endswith(("path", "file")))
    paths = (path for path in named if isinstance(path, str) and path.isprintable())
    return OtherTool(
        fields.tool_name, tuple(absolute(p, fields.cwd) for p in paths if len(p) < 256)
    )


def read_shell(tool_input: Any, cwd: str) -> Action:
    return Shell(msgspec.convert(tool_input, Command).command)


def read_lines(path: str, tool_input: Any) -> Action:
    asked = msgspec.convert(tool_input, _Part, strict=False)
    first = max((asked.offset or 1) - 1, 0)
    if not first and not asked.limit:
        return Read(path)
    return Read(path, False, range(first, first + (asked.limit or LINES_OF_A_READ)))


def absolute(path: str, cwd: str) -> str:
    return os.path.normpath(os.path.join(cwd, fit_for_paths(path)))


def write_reply(event: Event, reply: Reply) -> bytes:
    output: dict[str, object] = {}
    if specific := _event_output(event.moment, reply):
        output["hookSpecificOutput"] = {"hookEventName": event.name, **specific}
    if reply.hold and event.moment in STOPS:
        output |= {"decision": "block", "reason": reply.hold}
    if reply.notice:
        output["systemMessage"] = reply.notice
    return json.dumps(output).encode() + b"\n" if output else b""


def _event_output(moment: Moment, reply: Reply) -> dict[str, str]:
    output = {}
    # At a stop, context makes Claude Code take another turn, and Codex drops it.
    if reply.context and moment not in STOPS:
        output["additionalContext"] = reply.context
    if reply.deny and moment is Moment.BEFORE_TOOL:
        output |= {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
    return output
