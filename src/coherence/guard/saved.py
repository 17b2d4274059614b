"""What the earlier commands of a line have put somewhere safe: a commit, a stash or a copy."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from coherence.guard.matching import is_rehearsal
from coherence.guard.repository import Entry
from coherence.guard.situation import Situation, is_within
from coherence.shell.effects import Effects
from coherence.shell.git import read_git
from coherence.shell.model import Command, Word, absolute
from coherence.shell.options import Arguments, read_options
from coherence.workspace.root import worktree_top

_SUMMARIES = "--stat --name-only --name-status --numstat --shortstat --cached --staged --quiet"
_PARTLY = "-k --keep-index -p --patch -S --staged"


class _Place(NamedTuple):
    path: str  # Absolute. It may be a folder or a glob.
    untracked: bool  # Whether files that git does not know are saved too.

    def holds(self, path: str, is_tracked: bool) -> bool:
        is_here = is_within(path, self.path) or fnmatchcase(path, self.path)
        return is_here and (is_tracked or self.untracked)


class Saved:
    def __init__(self, situation: Situation, in_a_sweep: bool = False) -> None:
        """A sweep of untracked files would take a copy that lies beside them."""
        self._kept: list[_Place] = []
        self._staged: list[_Place] = []
        self._stashes: list[list[_Place]] = []
        self._committed_in: set[str] = set()
        self._real, self._top = cache(os.path.realpath), cache(worktree_top)
        for command in situation.recent:
            if command.remote or is_rehearsal(command):
                continue
            if command.program == "git":
                self._git(command, situation.top)
            else:
                self._copy(command, situation, in_a_sweep)

    def holds(self, path: str, is_tracked: bool = False) -> bool:
        places = (*self._kept, *(place for stash in self._stashes for place in stash))
        return any(place.holds(path, is_tracked) for place in places)

    def holds_entry(self, top: str, entry: Entry) -> bool:
        was_committed = top in self._committed_in and entry.state[1] == " "
        return was_committed or self.holds(f"{top}/{entry.path}".rstrip("/"), entry.is_tracked)

    def _copy(self, command: Command, situation: Situation, in_a_sweep: bool) -> None:
        is_copy = command.program in ("cp", "mv") and command.argv[-1] != "/dev/null"
        if is_copy or (command.program == "cat" and _goes_to_a_file(command)):
            effects = Effects([command])
            is_beside = any(situation.is_inside(each.path) for each in effects.writes.values())
            for source in (*effects.reads.values(), *effects.deletes.values()):
                path = self._real(source.path)
                self._kept.append(_Place(path, untracked=not (in_a_sweep and is_beside)))

    def _git(self, command: Command, project: str) -> None:
        verb, words, cwd = read_git(command)
        folder = self._real(cwd or project)
        top, given = self._top(folder) or folder, read_options(words, "-m -F -C --message")

        def places(named: Sequence[Word], untracked: bool) -> list[_Place]:
            paths = [absolute(word, folder) for word in named] or [top]
            return [_Place(path, untracked) for path in paths if path]

        if verb == "add" and not given.has("-n -N --intent-to-add -p --patch"):
            self._staged += places(given.operands, untracked=not given.has("-u --update"))
        elif verb == "commit":
            self._committed_in.add(top)
            self._kept += self._staged
            if given.operands or given.has("-a --all"):
                self._kept += places(given.operands, untracked=False)
        elif verb == "stash" and (named := self._stash(given)) is not None:
            self._stashes.append(places(named, given.has("-u -a --include-untracked --all")))
        elif verb == "diff" and _goes_to_a_file(command) and not given.has(_SUMMARIES):
            paths = [word for word in given.operands if word.text != "HEAD"]
            self._kept += places(paths, untracked=False)

    def _stash(self, given: Arguments) -> Sequence[Word] | None:
        """The paths that it stashes, which are none for all. None if it stashes nothing."""
        action = given.operands[0].text if given.operands else "push"
        if action in ("pop", "drop", "clear"):
            del self._stashes[0 if action == "clear" else -1 :]
        if action not in ("push", "save") or given.has(_PARTLY):
            return None
        return given.operands[1:] if action == "push" else ()


def _goes_to_a_file(command: Command) -> bool:
    return any(
        each.operator in (">", ">>") and each.descriptor == 1 and each.target.text != "/dev/null"
        for each in command.redirects
    )
