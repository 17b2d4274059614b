"""Gemini CLI. Its hooks are shaped like Claude Code's, with other names and other replies."""

import json
import re
from functools import partial
from typing import Any
from zlib import crc32

from msgspec import Struct, convert
from msgspec.structs import replace

from coherence.hosts import wire
from coherence.hosts.gemini_settings import GeminiSettings, files_of_gemini
from coherence.hosts.host import Host
from coherence.hosts.instructions import among
from coherence.hosts.replacing import changed_file, loose_lines, whole_file
from coherence.model.events import Action, Event, Moment, Read, Shell, Write
from coherence.model.findings import Reply

_SHELL_HEADING = re.compile(r"\A(?:<untrusted_context>\n)?Output: ")


class _File(Struct):
    file_path: str


class _Part(_File):
    start_line: int | None = None
    end_line: int | None = None


class _Content(_File):
    content: str


class _Replacement(_File):
    old_string: str
    new_string: str
    allow_multiple: bool = False


def _read(tool_input: Any, cwd: str) -> Action:
    asked = convert(tool_input, _Part, strict=False)
    path, first = wire.absolute(asked.file_path, cwd), max((asked.start_line or 1) - 1, 0)
    if not first and not asked.end_line:
        return Read(path)
    return Read(path, False, range(first, asked.end_line or first + wire.LINES_OF_A_READ))


def _write(tool_input: Any, cwd: str) -> Action:
    asked = convert(tool_input, _Content)
    return whole_file(wire.absolute(asked.file_path, cwd), asked.content)


def _edit(tool_input: Any, cwd: str) -> Action:
    asked = convert(tool_input, _Replacement, strict=False)
    return changed_file(wire.absolute(asked.file_path, cwd), partial(_replace, asked))


def _replace(asked: _Replacement, text: str) -> str | None:
    """After these two ways the host tries fuzzier ones, whose result is seen only afterwards."""
    old, new = (each.replace("\r\n", "\n") for each in (asked.old_string, asked.new_string))
    if not old:
        return None if text else new
    result, count = text.replace(old, new), text.count(old)
    if not count:
        result, count = loose_lines(old).subn(lambda found: _indented(new, found[1]), text)
    if not count or (count > 1 and not asked.allow_multiple):
        return None
    return result.removesuffix("\n") + "\n" * text.endswith("\n")


def _indented(text: str, margin: str) -> str:
    own = text[: len(text) - len(text.lstrip(" \t"))]
    lines = (
        line.removeprefix(own) if line.startswith(own) else line.lstrip()
        for line in text.split("\n")
    )
    return "\n".join(margin + line if line.strip() else "" for line in lines)


def _call_id(action: Action | None) -> str:
    """The host gives none. Only what both of a call's events are sure to share goes into it."""
    same = [edit.path for edit in action.edits] if isinstance(action, Write) else action
    return f"{crc32(ascii(same).encode()):x}" if action else ""


class _Gemini(Host, frozen=True):
    def read(self, payload: bytes) -> Event | None:
        event = wire.read_event(payload, self.name, self.events, self.tools, "dir_path")
        if event is None:
            return None
        output = event.output
        if output and isinstance(event.action, Shell):
            output = _SHELL_HEADING.sub("", output)
        return replace(event, call=_call_id(event.action), output=output, hears_late=True)

    def write(self, event: Event, reply: Reply) -> bytes:
        if not (reply.deny and event.moment is Moment.BEFORE_TOOL):
            return wire.write_reply(event, reply)
        # It ignores Claude Code's form of a refusal, and runs the tool.
        output = {"decision": "deny", "reason": reply.deny}
        notice = {"systemMessage": reply.notice} if reply.notice else {}
        return json.dumps(output | notice).encode() + b"\n"


GEMINI = _Gemini(
    name="gemini",
    title="Gemini CLI",
    events={
        "SessionStart": Moment.START,
        "BeforeAgent": Moment.PROMPT,
        "BeforeTool": Moment.BEFORE_TOOL,
        "AfterTool": Moment.AFTER_TOOL,
        "AfterAgent": Moment.STOP,
    },
    tools={
        "run_shell_command": wire.read_shell,
        "read_file": _read,
        "write_file": _write,
        "replace": _edit,
    },
    settings=".gemini/settings.json",
    settings_form=GeminiSettings,
    user_settings=".gemini/settings.json",
    settings_reach_subfolders=False,
    rewrites_commands=True,
    after_install="Start Gemini CLI at the top of the repository, and trust the folder.",
    after_user_install="Gemini CLI runs them only in folders that you trust.",
    loads_briefing=partial(among, files_of_gemini),
    instruction_files=files_of_gemini,
)
