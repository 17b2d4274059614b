"""Follows, in the repository's other worktrees, the artifacts that an actor has read."""

import os
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from zlib import crc32

from coherence.freshness.lines import keeps, lines_of
from coherence.freshness.repository import Layout
from coherence.freshness.store import Store, View
from coherence.workspace.base import at_commit, commit_of
from coherence.workspace.git import git
from coherence.workspace.snapshots import ABSENT


class Twins:
    """A view's `mark` says with which worktrees it is paired. A twin's is the length of its
    worktree's reflog, from which later branch switches are read."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._snapshots = layout, layout.repository.snapshots
        self._head = cache(lambda top: commit_of(Path(top), "HEAD"))
        self._ancestor = cache(self._find_ancestor)

    @cached_property
    def tops(self) -> dict[str, str]:
        """Without those that git is still filling, or that someone has deleted."""
        worktrees = self._layout.worktrees
        return {
            top: folder
            for top, folder in worktrees.items()
            if len(worktrees) > 1 and os.path.exists(f"{folder}/index") and os.path.isdir(top)
        }

    @cached_property
    def mark(self) -> int:
        return crc32(os.fsencode("\0".join(sorted(self.tops))))

    def unpaired(self, store: Store, actor: str) -> list[tuple[str, str]]:
        """The paths and labels of the views that a worktree is new to."""
        query = "SELECT path, label FROM views WHERE actor = ? AND twin_of = '' AND mark != ?"
        return store.run(query, actor, self.mark) if self.tops else []

    def pair(self, store: Store, view: View) -> None:
        """Takes each twin as it was when the actor read its own copy."""
        home = self._layout.top_of(view.path) or ""
        inner = view.path[len(home) + 1 :]
        for top, folder in self.tops.items():
            path = f"{top}/{inner}"
            if top == home or store.view(view.actor, path):
                continue
            log, version = _reflog(folder), store.observe(path).version
            if version != view.seen and _made_at(folder) > view.at:
                start = log.split(b" ", 2)[1].decode() if log else self._head(top)
                version = self._committed(top, start, inner)
            mark = 0 if _made_at(folder) > view.at else len(log)
            twin = view._replace(path=path, twin_of=view.path, mark=mark, loaded="", told=0)
            store.put(_at(twin, version))
        query = "UPDATE views SET mark = ? WHERE actor = ? AND path = ?"
        store.run(query, self.mark, view.actor, view.path)

    def settled(self, twin: View, own: View | None, version: str) -> View:
        """The twin's view, moved past whatever is no news in the version that is there."""
        top, home = self._layout.top_of(twin.path), self._layout.top_of(twin.twin_of)
        if top not in self.tops or home is None or twin.path != f"{top}{twin.twin_of[len(home) :]}":
            return _at(twin, version)  # One of the two worktrees is gone.
        inner, log = twin.path[len(top) + 1 :], _reflog(self.tops[top])
        settled = twin._replace(mark=len(log))
        for entry in log[twin.mark :].decode(errors="replace").splitlines():
            if "\tcheckout: " in entry:
                was, now = (self._committed(top, id, inner) for id in entry.split(" ", 2)[:2])
                settled = _at(settled, now) if was != now else settled
        if settled.seen != version and not (
            inner in self._ancestor(home, top) and self._adds_to_own(settled, own, version)
        ):
            return _at(settled, version)
        return settled

    def _adds_to_own(self, twin: View, own: View | None, version: str) -> bool:
        if not own or own.seen == version:
            return False
        versions = own.seen, twin.seen, version
        text, old, new = (lines_of(self._snapshots, each) for each in versions)
        return text is None or old is None or new is None or not keeps(text, old, new)

    def _committed(self, top: str, commit: str, path: str) -> str:
        content = at_commit(Path(top), commit).read(path) if commit.strip("0") else None
        return ABSENT if content is None else self._snapshots.keep(path, content)

    def _find_ancestor(self, one: str, other: str) -> frozenset[str]:
        """The files of the commit at which two worktrees' histories part."""
        heads = self._head(one), self._head(other)
        base = git(Path(one), "merge-base", *heads, ok=(0, 1)).strip() if all(heads) else b""
        return at_commit(Path(one), base.decode()).files if base else frozenset()


def _at(view: View, version: str) -> View:
    return view._replace(seen=version, known=version)


def _reflog(folder: str) -> bytes:
    with suppress(FileNotFoundError):
        return Path(folder, "logs/HEAD").read_bytes()
    return b""


def _made_at(folder: str) -> float:
    with suppress(FileNotFoundError):
        return os.stat(f"{folder}/commondir").st_mtime
    return 0
