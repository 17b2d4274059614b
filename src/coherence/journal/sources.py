"""Which files of records there are, in this worktree and in the repository's others."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from coherence.journal.shards import Signature, list_shards, signature
from coherence.workspace.git import common_folder
from coherence.workspace.root import RECORDS_FOLDER, worktree_top
from coherence.workspace.worktrees import list_worktrees

STORES = (f"{RECORDS_FOLDER}/journal", f"{RECORDS_FOLDER}/work")


def has_work(root: Path) -> bool:
    """Whether any worktree has a store of work orders."""
    return any(folder.endswith("/work") for folder in Sources(root, watch=False).folders())


class Sources:
    def __init__(self, root: Path, watch: bool) -> None:
        self._own = {store: f"{root}/{store}" for store in STORES}
        self._common = common_folder(root)
        top = worktree_top(str(root)) or str(root)
        self._top, self._below_top = top, str(root).removeprefix(top)
        self._shards: dict[str, dict[str, Signature]] = {}  # By folder, then name.
        self._inodes: dict[str, int] = {}
        self._watched: dict[int, str] = {}
        self._inotify = None
        if watch and sys.platform == "linux":
            from inotify_simple import INotify

            with suppress(OSError):  # The user's limit on watchers is reached.
                self._inotify = INotify(nonblocking=True)

    def close(self) -> None:
        if self._inotify:
            self._inotify.close()
            self._inotify = None

    def look(self) -> bool:
        """Whether anything may have changed since the last look."""
        inodes = self.folders()
        has_changed = self._drain() or inodes != self._inodes
        self._shards = {f: self._shards[f] for f in inodes if inodes[f] == self._inodes.get(f)}
        self._inodes = {}  # Until every folder has been listed.
        for folder in inodes:
            if folder not in self._shards or folder not in self._watched.values():
                self._watch(folder)  # Before listing, so that nothing falls between the two.
                before, self._shards[folder] = self._shards.get(folder), list_shards(folder)
                has_changed = has_changed or before != self._shards[folder]
        self._inodes = inodes
        return has_changed

    def files(self) -> dict[str, Signature]:
        """This worktree's by their path from the root, and the others' by their absolute one."""
        own = {store: self._shards.get(folder, {}) for store, folder in self._own.items()}
        files = {f"{store}/{name}": found for store in own for name, found in own[store].items()}
        for folder in self._shards.keys() - self._own.values():
            ours = own[f"{RECORDS_FOLDER}/{os.path.basename(folder)}"]
            # A file only grows, so one of the same name and size is git's copy of ours.
            for name, found in self._shards[folder].items():
                if name not in ours or ours[name][0] != found[0]:
                    files[f"{folder}/{name}"] = found
        return files

    def folders(self) -> dict[str, int]:
        """The stores that exist, each with its inode."""
        inodes = {}
        for top in {self._top, *list_worktrees(self._common)}:
            for store in STORES:
                folder = f"{top}{self._below_top}/{store}"
                if os.access(folder, os.R_OK if top != self._top else os.F_OK):
                    with suppress(FileNotFoundError):
                        inodes[folder] = os.stat(folder).st_ino
        return inodes

    def _watch(self, folder: str) -> None:
        if self._inotify:
            from inotify_simple import flags, masks

            mask = flags.MODIFY | flags.ATTRIB | flags.CREATE | flags.DELETE | masks.MOVE
            with suppress(OSError):  # It is then listed at every look.
                self._watched[self._inotify.add_watch(folder, mask)] = folder

    def _drain(self) -> bool:
        events = self._inotify.read(timeout=0) if self._inotify else []
        for number, name in {(event.wd, event.name) for event in events}:
            folder = self._watched.get(number)
            if not name:  # The folder is gone, or the queue overflowed.
                self._watched.clear()
            elif folder in self._shards:
                if found := signature(f"{folder}/{name}"):
                    self._shards[folder][name] = found
                else:
                    self._shards[folder].pop(name, None)
        return bool(events)
