"""Where a call runs, and what came before it."""

import os
from collections.abc import Callable, Sequence
from copy import copy
from functools import cache
from pathlib import Path
from typing import Literal

from coherence.guard.kinds import is_disposable
from coherence.guard.repository import Repository
from coherence.model.quoting import one_line
from coherence.shell.git import read_git
from coherence.shell.model import Command
from coherence.workspace.git import common_folder
from coherence.workspace.root import worktree_top

# What the session has had to do with a file: it created it by name; the file turned up during one
# of its calls; it has read or changed it.
Acquaintance = Literal["made", "appeared", "seen", None]

# Of the earlier commands in a line: those known by name, and those whose effects are worked out.
_REMEMBERED, _RECENT = 200, 30


class Situation:
    def __init__(self, root: str, acquaintance: Callable[[str], Acquaintance]) -> None:
        """`acquaintance` takes an absolute path."""
        self.top = worktree_top(root) or root
        self.home = os.path.realpath(os.path.expanduser("~"))
        self.acquaintance = acquaintance
        self.line = ""
        self.earlier: list[Command] = []  # In the same line.
        self._repository, self._git_words = cache(Repository), cache(_git_words)

    def repository_at(self, folder: str | None) -> Repository | None:
        """An unknown folder is taken for the project's."""
        if folder and not os.path.isdir(folder):
            return None
        top = worktree_top(os.path.realpath(folder or self.top))
        return self._repository(top) if top else None

    def around(self, path: str) -> "Situation":
        """A nested repository, or another worktree of this one, answers for its own files."""
        top = worktree_top(os.path.dirname(path))
        if not top or top == self.top or self.is_scratch(top):
            return self
        is_nested = self.is_inside(top) and not is_disposable(os.path.relpath(top, self.top))
        if not is_nested and common_folder(Path(top)) != common_folder(Path(self.top)):
            return self
        other = copy(self)
        other.top = top
        return other

    def is_inside(self, path: str) -> bool:
        """Nothing is, if the folder taken for the project holds the user's home."""
        return is_within(path, self.top) and not is_within(self.home, self.top)

    def is_scratch(self, path: str) -> bool:
        """In a temporary folder, and clear of any project or home that is kept there."""
        for folder in _temporary_folders():
            if path != folder and is_within(path, folder):
                branch = os.path.join(folder, os.path.relpath(path, folder).split("/")[0])
                return not any(is_within(kept, branch) for kept in (self.top, self.home))
        return False

    def is_a_scratch_clone(self, folder: str | None) -> bool:
        """A linked worktree is none: it shares its branches and stashes."""
        real = os.path.realpath(folder or self.top)
        return self.is_scratch(real) and not os.path.isfile(f"{worktree_top(real)}/.git")

    @property
    def recent(self) -> list[Command]:
        return self.earlier[-_RECENT:]

    def ran(self, *programs: str) -> list[Command]:
        return [each for each in self.earlier[-_REMEMBERED:] if each.program in programs]

    def ran_git(self, *verbs: str) -> list[list[str]]:
        """The arguments of each earlier git command with one of these verbs."""
        return [words for verb, words in map(self._git_words, self.ran("git")) if verb in verbs]


def _git_words(command: Command) -> tuple[str, list[str]]:
    git = read_git(command)
    return git.verb, [word.text for word in git.arguments]


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def listed(paths: Sequence[str], what: str) -> str:
    """Empty if there are none."""
    more = f" and {len(paths) - 5} more" if paths[5:] else ""
    return f"{what}: {one_line(', '.join(paths[:5]))}{more}" if paths else ""


def _temporary_folders() -> set[str]:
    usual = ("/tmp", "/var/tmp", "/dev/shm", os.environ.get("TMPDIR", "/tmp"))
    return set(map(os.path.realpath, usual))
