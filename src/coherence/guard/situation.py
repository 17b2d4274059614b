"""Where a call runs, and what came before it."""

import os
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Literal

from coherence.guard.repository import Repository
from coherence.model.quoting import one_line
from coherence.shell.git import read_git
from coherence.shell.model import Command
from coherence.shell.options import read_options
from coherence.workspace.root import worktree_top

# What the session has done with a file: it was the first to write it, or it has looked at it.
Acquaintance = Literal["made", "seen", None]


class Situation:
    def __init__(self, root: str, acquaintance: Callable[[str], Acquaintance]) -> None:
        """`acquaintance` takes an absolute path."""
        self.top = worktree_top(root) or root
        self.home = os.path.realpath(os.path.expanduser("~"))
        self.acquaintance = acquaintance
        self.line = ""
        self.earlier: list[Command] = []  # In the same line.
        self._repository = cache(Repository)

    def repository_at(self, folder: str | None) -> Repository | None:
        """An unknown folder is taken for the project's."""
        if folder and not os.path.isdir(folder):
            return None
        top = worktree_top(os.path.realpath(folder or self.top))
        return self._repository(top) if top else None

    @cached_property
    def is_a_project(self) -> bool:
        return not is_within(self.home, self.top)

    def is_inside(self, path: str) -> bool:
        return self.is_a_project and is_within(path, self.top)

    def is_scratch(self, path: str) -> bool:
        """In a temporary folder, and clear of any project or home that is kept there."""
        for folder in _temporary_folders():
            if path != folder and is_within(path, folder):
                branch = os.path.join(folder, os.path.relpath(path, folder).split("/")[0])
                return not any(is_within(kept, branch) for kept in (self.top, self.home))
        return False

    def ran(self, program: str) -> list[Command]:
        return [command for command in self.earlier[-200:] if command.program == program]

    def has_saved(self, untracked: bool) -> bool:
        """Whether the line has already stashed or committed every change."""
        is_staged = False
        for verb, words, _ in map(read_git, self.ran("git")):
            given = read_options(words, "-m -F -C --message")
            operands = [word.text for word in given.operands]
            if verb == "add":
                is_staged |= operands == ["."] or (given.has("-A --all") and not operands)
            elif verb == "commit" and (is_staged or (given.has("-a --all") and not untracked)):
                return True
            elif verb == "stash" and (operands in ([], ["push"]) or operands[0] == "save"):
                is_whole = not given.has("-k --keep-index -p --patch -S --staged")
                if is_whole and (not untracked or given.has("-u -a --include-untracked --all")):
                    return True
        return False


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def listed(paths: Sequence[str], what: str) -> str:
    """Empty if there are none."""
    more = f" and {len(paths) - 5} more" if paths[5:] else ""
    return f"{what}: {one_line(', '.join(paths[:5]))}{more}" if paths else ""


def _temporary_folders() -> set[str]:
    usual = ("/tmp", "/var/tmp", "/dev/shm", os.environ.get("TMPDIR", "/tmp"))
    return set(map(os.path.realpath, usual))
