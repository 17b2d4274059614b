"""Finds the views that may be out of date, without asking the disk about each one.

Only a cache: an actor with few views, or a process without file events, asks about them all.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any

from coherence.freshness.store import Store, stamp_of

FEW = 64  # Views.
_MOST_ACTORS = 64
_VIEWS = """
    SELECT id, path, label, stamp, seen = version AND known = version
    FROM views JOIN files USING (path) WHERE actor = ?"""


@dataclass(slots=True)
class _Followed:
    last_id: int = 0  # A view gets a new id whenever it is replaced.
    settled: set[str] = field(default_factory=set)  # Current, and no event has come since.
    doubtful: set[str] = field(default_factory=set)


class Lookout:
    """Safe to share between threads."""

    def __init__(self, stays: bool) -> None:
        self._may_watch = stays and sys.platform == "linux"
        self._lock = Lock()
        self._inotify: Any = None
        self._folders: dict[int, str] = {}
        self._watched: set[str] = set()
        self._actors: dict[str, _Followed] = {}

    def doubtful(self, store: Store, actor: str) -> list[tuple[str, str]]:
        """The path and label of each."""
        with self._lock:
            self._drain()
            followed = self._actors.pop(actor, None)
            rows = list(self._candidates(store, actor, followed))
            if not followed and not (self._may_watch and len(rows) > FEW):
                return [(r[1], r[2]) for r in rows if not r[4] or _has_moved(r[1], r[3])]
            followed, found = followed or _Followed(), []
            followed.doubtful.clear()
            for id, path, label, stamp, is_current in rows:
                is_watched = self._watch(path)  # First, so that nothing falls between the two.
                if is_doubtful := not is_current or _has_moved(path, stamp):
                    found.append((path, label))
                followed.last_id = max(followed.last_id, id)
                (followed.doubtful if is_doubtful or not is_watched else followed.settled).add(path)
            self._actors[actor] = followed
            if len(self._actors) > _MOST_ACTORS:
                del self._actors[next(iter(self._actors))]
            return found

    def close(self) -> None:
        if self._inotify:
            self._inotify.close()
        self._inotify, self._folders, self._watched, self._actors = None, {}, set(), {}

    def _candidates(self, store: Store, actor: str, followed: _Followed | None) -> Iterator[Any]:
        last_id, doubtful = (followed.last_id, followed.doubtful) if followed else (0, set())
        with store.atomic():
            yield from store.run(f"{_VIEWS} AND id > ?", actor, last_id)
            for path in doubtful:
                yield from store.run(f"{_VIEWS} AND path = ? AND +id <= ?", actor, path, last_id)

    def _watch(self, path: str) -> bool:
        from inotify_simple import INotify, flags, masks

        folder = os.path.dirname(path)
        if folder not in self._watched:
            itself = flags.MOVE_SELF | flags.DELETE_SELF | flags.MASK_ADD
            within = flags.MODIFY | flags.ATTRIB | flags.CREATE | flags.DELETE | masks.MOVE
            # The folder may be gone, or the user's limit on watches reached.
            with suppress(OSError):
                self._inotify = self._inotify or INotify(nonblocking=True)
                for above in filter(lambda each: os.access(each, os.R_OK), Path(folder).parents):
                    self._inotify.add_watch(above, itself)
                self._folders[self._inotify.add_watch(folder, itself | within)] = folder
                self._watched.add(folder)
        return folder in self._watched and not os.path.islink(path)

    def _drain(self) -> None:
        events = self._inotify.read(timeout=0) if self._inotify else []
        for number, name in {(event.wd, event.name) for event in events}:
            if not name:  # A folder was moved or deleted, or the queue overflowed.
                return self.close()
            path = f"{self._folders.get(number)}/{name}"
            for followed in self._actors.values():
                if path in followed.settled:
                    followed.doubtful.add(path)
        return None


def _has_moved(path: str, stamp: int) -> bool:
    try:
        return stamp_of(path) != stamp
    except OSError:
        return True
