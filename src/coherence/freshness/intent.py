"""What a tool call is about to read and write."""

import glob
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from coherence.freshness.formatting import is_formatter
from coherence.model.events import Event, FileEdit, OtherTool, Read, Shell, Write
from coherence.shell.git import read_git
from coherence.shell.model import Access, Command
from coherence.shell.naming import Names
from coherence.shell.programs import PROGRAMS, Effect
from coherence.shell.script import parse
from coherence.shell.shown import SEARCHES, shown_files, shown_reads
from coherence.workspace.snapshots import LARGEST

_LOOKERS = {n for n, p in PROGRAMS.items() if p.effect in (Effect.SHOWS, Effect.READS)} | {
    *("cd", "pushd", "popd", "pwd", "ls", "tree", "find", "fd", "stat", "file", "du", "tr"),
    *("echo", "printf", "true", "false", "test", "[", "[[", "which", "date", "read", "set"),
    *("basename", "dirname", "realpath", "readlink", "wc", "sleep", "whoami", "uname", "ps", "df"),
}
_SYSTEM = ("/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/")
_RUN_A_FILE = ("source", ".")
_GIT_DIFFS = frozenset({"diff", "show", "log"})
_GIT_LOOKS = _GIT_DIFFS | {
    "status",
    "blame",
    "grep",
    "ls-files",
    "ls-tree",
    "rev-parse",
    "cat-file",
    *("rev-list", "merge-base", "describe", "shortlog", "show-ref", "for-each-ref", "check-ignore"),
}
# These only look if every argument is of this form. Those with a subcommand are judged by it.
_GIT_LISTS = re.compile(
    r"(branch|tag|remote)( -[alrv]+| --(all|list|remotes|verbose|show-current))*"
    r"|(stash (list|show)|worktree list|remote get-url|config (--get|--list|-l|get|list))( .*)?"
    r"|reflog( show.*| -.*)?"
)
_GIT_MOVES = frozenset(
    {"stash", "checkout", "switch", "restore", "reset", "revert", "merge", "rebase", "cherry-pick"}
    | {"pull", "clean"}
)
_OWN_LOOKS = frozenset({"status", "artifacts", "wrote", "why", "query", "docs"})
_EDITS = re.compile(r"write|edit|replace|insert|append|create|update|patch|delete", re.IGNORECASE)
_MOST_TARGETS = 200


class Target(NamedTuple):
    replaces: bool
    content: bytes | None = None  # What it will hold, if that is known.


class Intent:
    """Its paths are absolute, and spelled as the call spells them."""

    def __init__(self, event: Event) -> None:
        self.action = action = event.action
        self.script = (
            parse(action.command, event.command_cwd) if isinstance(action, Shell) else None
        )
        self._commands = self.script.commands if self.script else ()

    @cached_property
    def reads(self) -> dict[str, bool]:
        """Whether each is asked for whole. Asking for a missing file shows that it is gone."""
        if isinstance(self.action, Read):
            return {self.action.path: self.action.whole}
        return shown_files(self.script, lambda path: True) if self.script else {}

    @cached_property
    def searches(self) -> list[Access]:
        reads = shown_reads(self.script) if self.script else ()
        return [access for access in reads if access.command.program in SEARCHES]

    @cached_property
    def sweeps_folders(self) -> list[str]:
        """The working folders of searches that name no single file."""
        wide = [a.command for a in self.searches if a.pattern or os.path.isdir(a.path)]
        wide += (c for c in self._commands if c.program in SEARCHES and not c.piped_from)
        wide += (c for c in self._commands if _git_verb(c) == "grep")
        return list({command.cwd for command in wide if command.cwd})

    @cached_property
    def shows_diff(self) -> bool:
        return any(_git_verb(c) in _GIT_DIFFS or c.program == "diff" for c in self._commands)

    @cached_property
    def only_looks(self) -> bool:
        script = self.script
        if not script:
            return isinstance(self.action, Read)
        return script.complete and not (script.writes or script.deletes or self._actors)

    @cached_property
    def formats(self) -> bool:
        """A commit runs the project's own formatters, as git hooks."""
        return any(is_formatter(c) or _git_verb(c) == "commit" for c in self._actors)

    @cached_property
    def moves_in_git(self) -> bool:
        return any(_git_verb(command) in _GIT_MOVES for command in self._actors)

    @cached_property
    def writes(self) -> dict[str, Target]:
        if isinstance(self.action, Write):
            return {e.path: Target(e.replaces, _proposed(e)) for e in self.action.edits}
        if isinstance(self.action, OtherTool) and _EDITS.search(self.action.name.split("__")[-1]):
            return dict.fromkeys(self.action.paths, Target(False))
        if not self.script:
            return {}
        # `sort a > b && mv b a` builds on what is there.
        used = {access.path for access in self.script.reads if not access.command.shown}
        found = {path: Target(False) for access in self.script.deletes for path in _paths(access)}
        for access in self.script.writes:
            for path in _paths(access):
                replaces = access.whole and path not in used
                found[path] = Target(replaces or found.get(path, Target(False)).replaces)
        return found

    def text_for(self, path: str) -> str | None:
        """What a replacement will put there, if the call spells it out."""
        if (content := self.writes[path].content) is not None:
            return content.decode("utf-8-sig", "replace")
        writers = [a.command for a in self.script.writes if a.path == path] if self.script else []
        return next((c.stdin for c in writers if c.program in ("cat", "tee")), None)

    @cached_property
    def names(self) -> Callable[[str], bool]:
        """Whether a command that may write names a path. `cat plan.md && make` does not."""
        if not self.script:
            return lambda path: False
        writers = {access.command for access in (*self.script.writes, *self.script.deletes)}
        commands = tuple(c for c in self._commands if c in writers or c in self._actors)
        sources = {a.path for a in self.script.reads if a.command in writers} - self.writes.keys()
        named = Names(commands, (*self.script.writes, *self.script.deletes), self.script.cwd)
        return lambda path: path not in sources and named.include(path)

    @cached_property
    def _actors(self) -> set[Command]:
        wrappers = {wrapper for command in self._commands for wrapper in command.wrappers}
        return {c for c in self._commands if c not in wrappers and not _looks(c)}


def _looks(command: Command) -> bool:
    if command.program == "coherence":
        return not _OWN_LOOKS.isdisjoint(command.argv[1:2])
    if command.program == "git":
        verb, arguments, _ = read_git(command)
        asked = " ".join([verb, *(word.text for word in arguments)])
        return verb in _GIT_LOOKS or bool(_GIT_LISTS.fullmatch(asked))
    if not command.words:
        return True
    # `./test` is not the shell's `test`.
    is_known = not os.path.dirname(command.argv[0]) or command.argv[0].startswith(_SYSTEM)
    return is_known and command.program in _LOOKERS and command.program not in _RUN_A_FILE


def _git_verb(command: Command) -> str:
    return read_git(command).verb if command.program == "git" else ""


def _paths(access: Access) -> list[str]:
    matches = islice(glob.iglob(access.pattern), _MOST_TARGETS) if access.pattern else ()
    return list(matches) or [access.path]


def _proposed(edit: FileEdit) -> bytes | None:
    source = Path(edit.moved_from or edit.path)
    with suppress(OSError, UnicodeError):
        present = ""
        if source.is_file() and (edit.moved_from or not edit.replaces):
            if source.stat().st_size > LARGEST:
                return None
            present = source.read_bytes().decode()
        text = edit.propose(present)
        return None if text is None else text.encode()
    return None
