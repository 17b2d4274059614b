"""Learns from Linux's inotify which paths changed.

The kernel queues an event before the write that caused it returns, so draining the queue is
an exact barrier, and no thread has to run between hooks.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from inotify_simple import INotify, flags

from coherence.workspace.git import ignored
from coherence.workspace.listing import FOREIGN_MARKERS, Exclusions

_MASK = (
    flags.MODIFY
    | flags.ATTRIB
    | flags.CREATE
    | flags.DELETE
    | flags.MOVED_FROM
    | flags.MOVED_TO
    | flags.ONLYDIR
)
_RESHAPING = FOREIGN_MARKERS | {".gitignore"}  # These change which files are the project's.


class Watcher:
    """Raises OSError where the system's limit on watches is too low for the project."""

    def __init__(self, root: Path, exclusions: Exclusions) -> None:
        self._root, self._exclusions = root, exclusions
        self._inotify = INotify(nonblocking=True)
        self._folders: dict[int, str] = {}
        self._watched: set[str] = set()

    def close(self) -> None:
        self._inotify.close()

    def watch(self, folders: Iterable[str]) -> None:
        for folder in set(folders) - self._watched:
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                self._folders[self._inotify.add_watch(self._root / folder, _MASK)] = folder
                self._watched.add(folder)

    def watch_below(self, folders: list[str]) -> set[str]:
        """Watches each folder that may come to hold project files. Returns the files in them."""
        files: set[str] = set()
        while folders := [f for f in folders if not self._exclusions.covers_folder(f)]:
            skipped = ignored(self._root, [folder for folder in folders if folder])
            level, folders = [folder for folder in folders if folder not in skipped], []
            self.watch(level)  # Before listing, so that nothing falls between the two.
            for folder in level:
                with suppress(OSError), os.scandir(self._root / folder) as entries:
                    for entry in entries:
                        path = f"{folder}/{entry.name}" if folder else entry.name
                        (folders.append if entry.is_dir(follow_symlinks=False) else files.add)(path)
        return files

    def drain(self) -> set[str] | None:
        """The files touched since the last call, or None if only a new scan can tell."""
        touched: set[str] = set()
        created: list[str] = []
        while events := self._inotify.read(timeout=0):
            for event in events:
                if event.mask & flags.Q_OVERFLOW:
                    return None
                folder = self._folders.get(event.wd)
                if folder is None:
                    continue
                path = f"{folder}/{event.name}" if folder else event.name
                if event.mask & flags.IGNORED:
                    self._watched.discard(self._folders.pop(event.wd))
                elif event.name in _RESHAPING:
                    return None
                elif not event.mask & flags.ISDIR:
                    touched.add(path)
                elif event.mask & flags.MOVED_FROM and path in self._watched:
                    return None  # Its watches now report under names that are gone.
                elif event.mask & (flags.CREATE | flags.MOVED_TO):
                    self._watched.discard(path)
                    created.append(path)
        found = self.watch_below(created)
        if any(path.rpartition("/")[2] in _RESHAPING for path in found):
            return None
        return touched | found
