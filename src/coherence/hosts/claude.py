"""Claude Code."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from msgspec import Struct, convert

from coherence.hosts.host import Host
from coherence.hosts.instructions import by_claude, files_of_claude
from coherence.hosts.wire import EVENTS, absolute, read_shell
from coherence.model.events import Action, FileEdit, Moment, Read, Write

_LINES_OF_A_READ = 2000
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


class _File(Struct):
    file_path: str


class _Part(Struct):
    offset: int | None = None
    limit: int | None = None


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


def _one_file(tool_input: Any, cwd: str, propose: Callable[[str], str | None]) -> Write:
    return Write((FileEdit(_path(tool_input, cwd), propose),))


def _read(tool_input: Any, cwd: str) -> Action:
    asked = convert(tool_input, _Part, strict=False)
    path, first = _path(tool_input, cwd), max((asked.offset or 1) - 1, 0)
    if not first and not asked.limit:
        return Read(path)
    return Read(path, False, range(first, first + (asked.limit or _LINES_OF_A_READ)))


def _write(tool_input: Any, cwd: str) -> Action:
    content = convert(tool_input, _Content).content
    return Write((FileEdit(_path(tool_input, cwd), lambda _: content, replaces=True),))


def _edit(tool_input: Any, cwd: str) -> Action:
    replacement = convert(tool_input, _Replacement, strict=False)
    return _one_file(tool_input, cwd, partial(_replace_each, [replacement]))


def _multi_edit(tool_input: Any, cwd: str) -> Action:
    replacements = convert(tool_input, _Replacements, strict=False).edits
    return _one_file(tool_input, cwd, partial(_replace_each, replacements))


def _notebook_edit(tool_input: Any, cwd: str) -> Action:
    """The proposed text holds the cell's source, though not as the JSON that the host writes."""
    cell = convert(tool_input, _Cell)
    path = absolute(cell.notebook_path, cwd)
    return Write((FileEdit(path, lambda present: f"{present}\n{cell.new_source}"),))


def _replace_each(replacements: Sequence[_Replacement], present: str) -> str | None:
    """The host matches with line endings set aside, then restores the file's usual one."""
    text = present.replace("\r\n", "\n")
    for replacement in replacements:
        replaced = _replace(replacement, text)
        if replaced is None:
            return None
        text = replaced
    mostly_crlf = 2 * present.count("\r\n") > present.count("\n")
    return text.replace("\n", "\r\n") if mostly_crlf else text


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
    loads_briefing=by_claude,
    instruction_files=files_of_claude,
    subagents_inherit_instructions=True,
)
