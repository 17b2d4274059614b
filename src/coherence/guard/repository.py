"""What git knows that the guard needs. Each question is asked only when a rule puts it."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from coherence.workspace.base import commit_of
from coherence.workspace.consent import is_own
from coherence.workspace.git import git, split_paths
from coherence.workspace.inert_git import OFFLINE, SUBMODULE, without_filters
from coherence.workspace.root import worktree_top

SHARED_BRANCHES = ("main", "master", "trunk", "develop", "dev", "staging", "prod", "production")
_ASKED_SINGLY = 12
# Neither an id, nor what `git describe` prints, nor a file such as ORIG_HEAD.
_ONLY_A_NAME = re.compile(r"(?!(?:.*-g)?[0-9a-fA-F]{4,}\Z|.*HEAD\Z)[\w./-]+")
_REF_FORMS = ("{}", "refs/{}", *(f"refs/{f}" for f in ("tags/{}", "heads/{}", "remotes/{}")))
_MAGIC = re.compile(r"^:|[*?[\\]")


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
        self._status_of, self._tracked_of = cache(self._status), cache(self._tracked)
        self._git, self._questions = cache(self._run_git), 0

    def status(self, *pathspecs: str, others: bool = True) -> list[Entry]:
        if paths := self._from_the_whole(pathspecs):
            everything = self._status_of(".", others=others)
            return [entry for entry in everything if _meets(entry.path, paths)]
        starts = tuple(_MAGIC.split(each, 1)[0] for each in pathspecs)
        if self._questions > _ASKED_SINGLY and starts and "." not in starts:
            # A glob can only match what begins as it does.
            listed = (entry.path for entry in self._status_of(".", others=others))
            if not any(p.startswith(s) or s.startswith(p) for p in listed for s in starts):
                return []
        return self._status_of(*pathspecs, others=others)

    def tracked(self, *pathspecs: str) -> list[str]:
        if paths := self._from_the_whole(pathspecs):
            files = self._tracked_of(".")  # In git's order, which is that of their bytes.
            spans = (
                (bisect_left(files, low), bisect_left(files, high))
                for path in paths
                for low, high in ((path, f"{path}\0"), (f"{path}/", f"{path}0"))
            )
            return [file for start, end in spans for file in files[start:end]]
        return self._tracked_of(*pathspecs)

    def _from_the_whole(self, pathspecs: tuple[str, ...]) -> list[str]:
        """Plain paths, once so many were asked about that one answer for the tree is cheaper."""
        self._questions += 1
        paths = [each.removeprefix(literal("")) for each in pathspecs]
        are_plain = not any(path == "." or _MAGIC.search(path) for path in paths)
        return paths if are_plain and self._questions > _ASKED_SINGLY else []

    def relative(self, path: str) -> str:
        return os.path.relpath(path, self.top)

    def _status(self, *pathspecs: str, others: bool = True) -> list[Entry]:
        """Deletions are left out: undoing one loses nothing."""
        more = ("-uall", "--ignored=matching") if others else ("-uno",)
        top, asked = Path(self.top), ("status", "--porcelain", "-z", "--no-renames", *more)
        if is_own(top):
            return _entries(self._git(*asked, "--", *pathspecs))
        asked = (*asked, "--ignore-submodules=dirty", "--", *pathspecs)
        found = _entries(git(top, *asked, env=without_filters(top)))
        listed = {entry.path for entry in found}
        return found + [Entry(" M", p) for p in self._dirty_modules(pathspecs, others, listed)]

    def _dirty_modules(
        self, pathspecs: tuple[str, ...], others: bool, listed: set[str]
    ) -> Iterator[str]:
        """Asked one by one, since git would look into each with its filters on."""
        if os.path.exists(f"{self.top}/.gitmodules"):
            for line in split_paths(self._git("ls-files", "-sz", "--", *pathspecs)):
                path = line.partition("\t")[2]
                if line.startswith(SUBMODULE) and path not in listed:
                    top = f"{self.top}/{path}"
                    is_there = worktree_top(top) == top
                    changes = Repository(top).status(others=others) if is_there else ()
                    yield from [path] * any(entry.state != "!!" for entry in changes)

    def _tracked(self, *pathspecs: str) -> list[str]:
        return split_paths(self._git("ls-files", "-z", "--", *pathspecs))

    def has_commit(self, ref: str) -> bool:
        self._questions += 1
        if self._questions > _ASKED_SINGLY and _ONLY_A_NAME.fullmatch(ref):
            return any(form.format(ref) in self._refs for form in _REF_FORMS)
        return bool(commit_of(Path(self.top), ref, OFFLINE))

    @cached_property
    def _refs(self) -> set[str]:
        return set(os.fsdecode(self._git("for-each-ref", "--format=%(refname)")).split())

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
        ids = [commit_of(Path(self.top), each, OFFLINE) for each in (ref, kept)]
        is_self = ref != "HEAD" and kept == "HEAD" and name == f"refs/heads/{self.branch()}"
        stays = [ids[1]] if ids[1] and not is_self else []
        return int(self._git("rev-list", "--count", ids[0], "--not", *stays, *others, "--tags"))

    def has_squashed(self, ref: str) -> bool:
        """Whether HEAD has each file as `ref` changed it, as after a squash or a rebase."""
        top = Path(self.top)
        if commit_of(top, ref, OFFLINE) == commit_of(top, "HEAD", OFFLINE):
            return False
        base = git(top, "merge-base", "HEAD", ref, ok=(0, 1), env=OFFLINE).decode().strip()
        changed = self._blobs_changed(base, ref) if base else {}
        return bool(changed) and changed.keys().isdisjoint(self._blobs_changed(ref, "HEAD"))

    def has_applied(self, stash: str) -> bool:
        """Whether the working tree has each file as the stash does. A third parent holds more."""
        # Git would read what follows `stash@{0}` as a date, if no such parent exists.
        stash = commit_of(Path(self.top), stash, OFFLINE)
        if not stash or self.has_commit(f"{stash}^3"):
            return False
        blobs = self._blobs_changed(f"{stash}^1", stash)
        if not blobs or not all(os.path.isfile(f"{self.top}/{path}") for path in blobs):
            return False
        hashes = self._git("hash-object", "--no-filters", "--", *blobs).decode().split()
        return hashes == list(blobs.values())

    def _blobs_changed(self, old: str, new: str) -> dict[str, str]:
        """Each path that differs, with its blob in `new`."""
        fields = split_paths(self._git("diff-tree", "-r", "-z", "--no-renames", old, new))
        return {path: raw.split()[3] for raw, path in zip(fields[::2], fields[1::2], strict=True)}

    def _run_git(self, *arguments: str) -> bytes:
        return git(Path(self.top), *arguments, env=OFFLINE)


def _entries(output: bytes) -> list[Entry]:
    entries = (Entry(line[:2], line[3:]) for line in split_paths(output))
    return [entry for entry in entries if entry.state not in (" D", "D ")]


def _meets(listed: str, paths: list[str]) -> bool:
    """It lies within one of them, or is a folder that git does not look into and holds one."""
    inner = listed.rstrip("/") + "/"
    return any(inner.startswith(f"{path}/") or f"{path}/".startswith(inner) for path in paths)


def literal(path: str) -> str:
    return f":(literal){path}"
