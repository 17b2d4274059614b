"""What git knows that the guard needs. Each question is asked only when a rule puts it."""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

from coherence.workspace.base import commit_of
from coherence.workspace.git import git, split_paths

SHARED_BRANCHES = ("main", "master", "trunk", "develop", "dev", "staging", "prod", "production")


class Entry(NamedTuple):
    """A path that differs from HEAD. A folder that git does not look into ends in a slash."""

    state: str  # As `git status --short` has it.
    path: str  # From the top.

    @property
    def is_tracked(self) -> bool:
        return self.state not in ("??", "!!")


class Repository:
    """One worktree at one moment."""

    def __init__(self, top: str) -> None:
        self.top = top
        self.status, self.tracked = cache(self._status), cache(self._tracked)

    def relative(self, path: str) -> str:
        return os.path.relpath(path, self.top)

    def _status(self, *pathspecs: str, others: bool = True) -> list[Entry]:
        """Deletions are left out: undoing one loses nothing."""
        more = ("-uall", "--ignored=matching") if others else ("-uno",)
        output = self._git("status", "--porcelain", "-z", "--no-renames", *more, "--", *pathspecs)
        entries = (Entry(line[:2], line[3:]) for line in split_paths(output))
        return [entry for entry in entries if entry.state not in (" D", "D ")]

    def _tracked(self, *pathspecs: str) -> list[str]:
        return split_paths(self._git("ls-files", "-z", "--", *pathspecs))

    def has_commit(self, ref: str) -> bool:
        return bool(commit_of(Path(self.top), ref))

    def branch(self) -> str:
        return self._git("branch", "--show-current").decode(errors="replace").strip()

    def is_shared(self, branch: str) -> bool:
        if branch in SHARED_BRANCHES or branch.startswith(("release/", "release-")):
            return True
        default = self._git("for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD").split()
        return any(os.fsdecode(ref).split("/", 3)[3] == branch for ref in default)

    def commits_only_on(self, ref: str, kept: str = "HEAD") -> int:
        """How many no other branch or tag holds, nor `kept`. `ref` is a full name, or HEAD."""
        name = f"refs/heads/{self.branch()}" if ref == "HEAD" else ref
        others = []
        for kind, folder in (("branches", "refs/heads/"), ("remotes", "refs/remotes/")):
            others += [f"--exclude={name.removeprefix(folder)}", f"--{kind}"]
        ids = [commit_of(Path(self.top), each) for each in (ref, kept)]
        is_self = ref != "HEAD" and kept == "HEAD" and name == f"refs/heads/{self.branch()}"
        stays = [ids[1]] if ids[1] and not is_self else []
        return int(self._git("rev-list", "--count", ids[0], "--not", *stays, *others, "--tags"))

    def _git(self, *arguments: str) -> bytes:
        return git(Path(self.top), *arguments)


def literal(path: str) -> str:
    return f":(literal){path}"
