"""Claude Code."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec import Struct, convert

from coherence.hosts.host import Host
from coherence.hosts.instructions import among, files_of_claude
from coherence.hosts.replacing import changed_file, whole_file
from coherence.hosts.wire import EVENTS, absolute, read_lines, read_shell
from coherence.model.events import Action, FileEdit, Moment, Write

_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


class _File(Struct):
    file_path: str


class _Content(_File):
    content: str


class _Replacement(Struct):
    old_string: str
    new_string: str
    replace_all: bool = False


class _Replacements(Struct):
    edits: list[_Replacement]


class _Cell(Struct):
    notebook_path: str
    new_source: str = ""


def _path(tool_input: Any, cwd: str) -> str:
    return absolute(convert(tool_input, _File).file_path, cwd)


def _read(tool_input: Any, cwd: str) -> Action:
    return read_lines(_path(tool_input, cwd), tool_input)


def _write(tool_input: Any, cwd: str) -> Action:
    return whole_file(_path(tool_input, cwd), convert(tool_input, _Content).content)


def _edit(tool_input: Any, cwd: str) -> Action:
    replacement = convert(tool_input, _Replacement, strict=False)
    return changed_file(_path(tool_input, cwd), partial(_replace_each, [replacement]))


def _multi_edit(tool_input: Any, cwd: str) -> Action:
    replacements = convert(tool_input, _Replacements, strict=False).edits
    return changed_file(_path(tool_input, cwd), partial(_replace_each, replacements))


def _notebook_edit(tool_input: Any, cwd: str) -> Action:
    """The proposed text holds the cell's source, though not as the JSON that the host writes."""
    cell = convert(tool_input, _Cell)
    path = absolute(cell.notebook_path, cwd)
    return Write((FileEdit(path, lambda present: f"{present}\n{cell.new_source}"),))


def _replace_each(replacements: Sequence[_Replacement], text: str) -> str | None:
    for replacement in replacements:
        replaced = _replace(replacement, text)
        if replaced is None:
            return None
        text = replaced
    return text


def _replace(replacement: _Replacement, text: str) -> str | None:
    new = replacement.new_string.replace("\r\n", "\n")
    if not replacement.old_string:
        return None if text.strip() else new
    old = _as_spelled_in(text, replacement.old_string.replace("\r\n", "\n"))
    if old is None or (text.count(old) > 1 and not replacement.replace_all):
        return None
    if not new and not old.endswith("\n") and old + "\n" in text:
        old += "\n"  # A deletion takes its line break with it.
    return text.replace(old, new)


def _as_spelled_in(text: str, wanted: str) -> str | None:
    """The host lets straight and curly quotes match each other."""
    if wanted in text:
        return wanted
    start = text.translate(_STRAIGHT_QUOTES).find(wanted.translate(_STRAIGHT_QUOTES))
    return text[start : start + len(wanted)] if start >= 0 else None


CLAUDE = Host(
    name="claude",
    title="Claude Code",
    events={**EVENTS, "PostToolUseFailure": Moment.AFTER_TOOL},
    tools={
        "Bash": read_shell,
        "Read": _read,
        "Write": _write,
        "Edit": _edit,
        "MultiEdit": _multi_edit,
        "NotebookEdit": _notebook_edit,
    },
    settings=".claude/settings.json",
    local_settings=".claude/settings.local.json",
    user_settings=".claude/settings.json",
    user_folder_variable="CLAUDE_CONFIG_DIR",
    settings_reach_subfolders=False,
    start_folder="${CLAUDE_PROJECT_DIR:-$PWD}",
    loads_briefing=partial(among, files_of_claude),
    instruction_files=files_of_claude,
    subagents_inherit_instructions=True,
)
