"""Sends the hook an event of each moment, and of each kind of tool."""

from collections.abc import Iterator

from bench.edits import Editor
from bench.host import Around, Host
from bench.sandbox import Sandbox
from bench.tour.furnishing import PLAN, tidy
from coherence.hosts.wire import EVENTS
from coherence.model.events import Moment

_HELPER = {"agent_id": "helper", "agent_type": "Explore"}
_OTHER_TOOL = {"tool_name": "mcp__notes__save", "tool_input": {}, "tool_use_id": "toolu_other"}
# In the order of a turn.
FIELDS = {
    Moment.START: {"source": "startup"},
    Moment.PROMPT: {"prompt": "Add a monthly pass."},
    Moment.SUBAGENT_START: _HELPER,
    Moment.BEFORE_TOOL: _OTHER_TOOL,
    Moment.AFTER_TOOL: _OTHER_TOOL | {"tool_response": {}},
    Moment.SUBAGENT_STOP: _HELPER | {"stop_hook_active": False},
    Moment.STOP: {"stop_hook_active": False},
}


def events(box: Sandbox, names: dict[str, str]) -> Iterator[tuple[str, float]]:
    host, editor = Host(box), Editor(box, box.sources(), seed=1)
    event_at = {moment: event for event, moment in EVENTS.items()}
    for moment, fields in FIELDS.items():
        yield moment.capitalize(), host.send(event_at[moment], **fields).ms
    yield from _sides("a read", host.read(editor.pick()))
    yield from _sides("a read of a tracked file", host.read(PLAN))
    yield from _sides("a shell command", host.shell(None))
    edits = editor.bypass_and_undo()
    yield from _sides("an edit that adds a bypass", host.edit(next(edits)))
    yield from _sides("a shell command that undoes it", host.shell(next(edits)))
    yield "Stop after edits", host.send("Stop", **FIELDS[Moment.STOP]).ms
    tidy(box)


def _sides(call: str, times: Around) -> list[tuple[str, float]]:
    return [(f"Before {call}", times.before), (f"After {call}", times.after)]
