"""Claude Code's `permissions.deny`: its entries, and which calls they refuse.

The tests ask the real program. Where its matching is not known, an entry is taken not to match.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from coherence.hosts.claude import CLAUDE
from coherence.hosts.settings import SettingsFile
from coherence.model.events import Action, Event, Read, Shell, Write
from coherence.model.problems import InputError
from coherence.shell.model import Command
from coherence.shell.script import parse
from coherence.workspace.git import in_main_checkout

_ENTRY = re.compile(r"(Bash|Read|Edit)(?:\((.*)\))?", re.DOTALL)
_SEEN_THROUGH = frozenset({"env", "timeout", "xargs", "time", "nice", "nohup"})
_FILE_PROGRAMS = frozenset({"cat", "head", "tail", "sed", "tee", "echo", "printf"})


def denial(event: Event, top: Path) -> str | None:
    """The entry of the project's or the user's settings by which the host will refuse the call."""
    if event.host != CLAUDE.name or event.action is None:
        return None
    assert CLAUDE.local_settings
    places = (
        (top, CLAUDE.settings, top),
        (in_main_checkout(top), CLAUDE.local_settings, top),
        (Path.home(), CLAUDE.settings, Path.home() / ".claude"),
    )
    for folder, name, anchor in places:
        with suppress(InputError, OSError):  # The host does not apply a broken file either.
            entries = SettingsFile(folder, name).denied()
            if found := denying(entries, event.action, event.cwd, str(anchor)):
                return found
    return None


def denying(entries: Iterable[str], action: Action, cwd: str, anchor: str) -> str | None:
    """`anchor` is the folder that a leading slash stands for."""
    uses = list(_uses(action, cwd))
    for entry in entries:
        if not (parts := _ENTRY.fullmatch(entry)):
            continue
        for tool, subject in uses:
            if tool == parts[1] and (
                parts[2] is None
                or (tool == "Bash" and _command_pattern(parts[2]).fullmatch(subject))
                or (tool != "Bash" and _covers(parts[2], subject, cwd, anchor))
            ):
                return entry
    return None


def _uses(action: Action, cwd: str) -> Iterator[tuple[str, str]]:
    if isinstance(action, Read):
        yield "Read", action.path
    elif isinstance(action, Write):
        yield from ((tool, edit.path) for edit in action.edits for tool in ("Edit", "Read"))
    elif isinstance(action, Shell):
        script = parse(action.command, cwd)
        for command in filter(_is_seen, script.commands):
            yield "Bash", " ".join(command.argv)
            yield "Bash", " ".join((command.program, *command.argv[1:]))
        for tool, accesses in (("Read", script.reads), ("Edit", script.writes)):
            for each in accesses:
                if each.command.program in _FILE_PROGRAMS and _is_seen(each.command):
                    yield tool, each.path


def _is_seen(command: Command) -> bool:
    """The host does not look into `sh -c`."""
    return all(wrapper.program in _SEEN_THROUGH for wrapper in command.wrappers)


@lru_cache(1024)
def _command_pattern(text: str) -> re.Pattern[str]:
    """A last ` *` or `:*` also matches nothing at all, if it is the only star."""
    if text.endswith((" *", ":*")) and text.count("*") == 1:
        return re.compile(re.escape(text[:-2]) + "(?: .*)?", re.DOTALL)
    *pieces, last = map(re.escape, text.split("*"))
    # Atomic groups, or each further star would multiply the time that a long line takes.
    middle = "".join(f"(?>.*?{piece})" for piece in pieces[1:])
    return re.compile(f"{pieces[0]}{middle}.*{last}" if pieces else last, re.DOTALL)


def _covers(pattern: str, path: str, cwd: str, anchor: str) -> bool:
    from wcmatch import glob  # Slow to import.

    starts = {"//": "/", "~/": str(Path.home()), "/": anchor, "./": cwd, "": cwd}
    start = next(each for each in starts if pattern.startswith(each))
    rest = pattern.removeprefix(start).removesuffix("/**").rstrip("/")
    if start in ("", "./") and "/" not in rest:
        rest = f"**/{rest}"
    relative = os.path.relpath(path, starts[start])
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.IGNORECASE
    return not relative.startswith("../") and glob.globmatch(
        relative, [rest, f"{rest}/**"], flags=flags
    )
