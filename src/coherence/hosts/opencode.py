"""OpenCode. `opencode.js` puts its events in Claude Code's format, with its own tools in them."""

from functools import partial
from typing import Any

from msgspec import Struct, convert
from msgspec.structs import replace

from coherence.hosts import wire
from coherence.hosts.host import Host
from coherence.hosts.instructions import among, files_of_opencode
from coherence.hosts.opencode_bridge import Bridge
from coherence.hosts.patch import read_patch
from coherence.hosts.replacing import changed_file, loose_lines, whole_file
from coherence.model.events import Action, Event, OtherTool, Write


class _File(Struct, rename="camel"):
    file_path: str


class _Content(_File):
    content: str


class _Replacement(_File):
    old_string: str
    new_string: str
    replace_all: bool = False


class _Patch(Struct, rename="camel"):
    patch_text: str


def _read(tool_input: Any, cwd: str) -> Action:
    return wire.read_lines(wire.absolute(convert(tool_input, _File).file_path, cwd), tool_input)


def _write(tool_input: Any, cwd: str) -> Action:
    asked = convert(tool_input, _Content)
    return whole_file(wire.absolute(asked.file_path, cwd), asked.content)


def _edit(tool_input: Any, cwd: str) -> Action:
    asked = convert(tool_input, _Replacement, strict=False)
    return changed_file(wire.absolute(asked.file_path, cwd), partial(_replace, asked))


def _apply_patch(tool_input: Any, cwd: str) -> Action:
    edits = read_patch(convert(tool_input, _Patch).patch_text, cwd)
    return Write(edits) if edits else OtherTool("apply_patch")


def _replace(asked: _Replacement, text: str) -> str | None:
    """After these two ways the host tries fuzzier ones, whose result is seen only afterwards."""
    old, new = (each.replace("\r\n", "\n") for each in (asked.old_string, asked.new_string))
    if not old:
        return None if text else new
    loose = (found[0] for found in loose_lines(old.removesuffix("\n")).finditer(text))
    for spelling in (old, *loose):
        if (count := text.count(spelling)) == 1 or (count and asked.replace_all):
            return text.replace(spelling, new)
    return None


class _OpenCode(Host, frozen=True):
    def read(self, payload: bytes) -> Event | None:
        event = wire.read_event(payload, self.name, self.events, self.tools, "workdir")
        # A plugin cannot keep a turn from ending, so what would hold one is told as a note.
        return event and replace(event, hears_late=True, already_held=not self.holds_stops)


OPENCODE = _OpenCode(
    name="opencode",
    title="OpenCode",
    events=wire.EVENTS,
    tools={
        "bash": wire.read_shell,
        "read": _read,
        "write": _write,
        "edit": _edit,
        "apply_patch": _apply_patch,
    },
    settings=".opencode/plugins/coherence.js",
    settings_form=Bridge,
    signs=(".opencode/", "opencode.json", "opencode.jsonc"),
    holds_stops=False,
    loads_briefing=partial(among, files_of_opencode),
    instruction_files=files_of_opencode,
)
