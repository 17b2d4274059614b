"""Whether a tool call that is about to run fires a trigger.

This runs before every call, so a line is parsed, or a file read, only if the text could match.
"""

import glob
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from coherence.journal import paths
from coherence.model.events import Action, FileEdit, Shell, Write
from coherence.practices.model import Trigger
from coherence.spec.values import squeezed

if TYPE_CHECKING:
    from coherence.shell.model import Command, Word
    from coherence.shell.script import Script

# What follows these is something to look at or to talk about, and is not run.
_ONLY_MENTION = re.compile(
    "(?:echo|printf|cat|less|head|tail|wc|diff|grep|rg|sed|awk|ls|find|stat|file|which|type|man"
    "|cd|cp|mv|rm|touch|mkdir|chmod|test|command -[vV]|coherence"
    "|git (?:add|diff|log|show|blame|grep|status|commit|checkout|restore))(?= |$)"
)
_QUOTING = re.compile(r"""\\\n|["'\\]""")


class Act:
    def __init__(self, action: Action | None, cwd: str, root: Path) -> None:
        self._cwd, self._root = cwd, f"{root}/"
        self._line = action.command if isinstance(action, Shell) else ""
        self._edits = action.edits if isinstance(action, Write) else ()

    def fires(self, trigger: Trigger) -> bool:
        if trigger.kind == "command":
            return bool(self._line) and self._shell_runs(trigger.words)
        if trigger.kind == "edit":
            return self._shell_edits(trigger) if self._line else self._tool_edits(trigger)
        return False

    def _shell_runs(self, wanted: tuple[str, ...]) -> bool:
        if not all(part in self._unquoted for part in _fixed_parts(wanted)):
            return False
        commands = self._script.commands
        # What a wrapper runs is judged as a command of its own.
        wrapped = {c.wrappers[-1]: len(c.words) for c in commands if c.wrappers}
        return any(_runs(c, wanted, len(c.words) - wrapped.get(c, 0)) for c in commands)

    def _shell_edits(self, trigger: Trigger) -> bool:
        if trigger.adding and trigger.adding not in self._squeezed:
            return False
        if any(is_path_of(trigger, path) for path in self._shell_paths):
            return True
        anchor = self._root + paths.anchor(trigger.words[0])
        return any(access.recursive and access.covers(anchor) for access in self._script.deletes)

    def _tool_edits(self, trigger: Trigger) -> bool:
        return any(
            is_path_of(trigger, path) and (not trigger.adding or trigger.adding in _added(edit))
            for path, edit in self._edited
        )

    @cached_property
    def _unquoted(self) -> str:
        return _QUOTING.sub("", self._line)

    @cached_property
    def _squeezed(self) -> str:
        return squeezed(self._line)

    @cached_property
    def _script(self) -> "Script":
        from coherence.shell.script import parse

        return parse(self._line, self._cwd)

    @cached_property
    def _shell_paths(self) -> list[str]:
        return [
            path
            for access in (*self._script.writes, *self._script.deletes)
            for match in (access.pattern and glob.glob(access.pattern)) or [access.path]
            for path in self._inside(match)
        ]

    @cached_property
    def _edited(self) -> list[tuple[str, FileEdit]]:
        ends = ((end, edit) for edit in self._edits for end in (edit.path, edit.moved_from) if end)
        return [(path, edit) for end, edit in ends for path in self._inside(end)]

    def _inside(self, path: str) -> Iterator[str]:
        """From the root, both as written and with links followed."""
        for spelling in {path, os.path.realpath(path)}:
            if spelling.startswith(self._root):
                yield spelling.removeprefix(self._root)


def is_path_of(trigger: Trigger, path: str) -> bool:
    pattern = trigger.words[0]
    if path == pattern or path.startswith(f"{pattern}/"):
        return True
    return path.endswith(_ending(pattern)) and paths.is_glob(pattern) and _matcher(pattern)(path)


@lru_cache(maxsize=1024)
def _ending(pattern: str) -> str:
    return re.split(r"[*?\]}/]", pattern)[-1]


@lru_cache(maxsize=1024)
def _matcher(pattern: str) -> Callable[[str], bool]:
    from wcmatch import glob  # Slow to import.

    crossing = re.sub(r"\*\*(?=[^/*])", "**/*", pattern)
    # `app/[id]` is more often a folder than a choice of letters.
    spellings = [crossing, crossing.replace("[", r"\[")]
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.FORCEUNIX
    try:
        return glob.compile(spellings, flags=flags).match
    except Exception:  # Braces that expand too far. `spec --check` says that it matches nothing.
        return lambda path: False


@lru_cache(maxsize=1024)
def _fixed_parts(words: tuple[str, ...]) -> list[str]:
    return re.split("[*? ]+", " ".join(words).removeprefix("./"))


def _runs(command: "Command", wanted: tuple[str, ...], own: int) -> bool:
    """A match starts within the first `own` words."""
    words = command.words
    if mentions := _ONLY_MENTION.match(" ".join((command.program, *command.argv[1:2]))):
        own = len(mentions[0].split())
    return any(
        _spell(run := words[start : start + len(wanted)], wanted)
        and (start == 0 or not all(word.quoted for word in run))
        for start in range(min(max(own, 1), len(words) - len(wanted) + 1))
    )


def _spell(words: "tuple[Word, ...]", wanted: tuple[str, ...]) -> bool:
    first, *rest = (word.replace("[", "[[]") for word in wanted)
    # The first word may be the end of a path.
    if not fnmatchcase(f"/{words[0].text}", f"*/{first.removeprefix('./').removeprefix('/')}"):
        return False
    return all(map(fnmatchcase, (word.text for word in words[1:]), rest))


def _added(edit: FileEdit) -> str:
    origin = Path(edit.moved_from or edit.path)
    present = origin.read_bytes().decode(errors="replace") if origin.is_file() else ""
    before = Counter(map(squeezed, present.removeprefix("\ufeff").splitlines()))
    after = Counter(
        map(squeezed, (edit.propose(present) or "").removeprefix("\ufeff").splitlines())
    )
    return "\n".join(after - before)
