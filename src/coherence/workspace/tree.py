"""The project's files as they are now, and which changed since last asked."""

import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from coherence.workspace.git import common_folder, git_folder, ignored
from coherence.workspace.listing import Exclusions, list_files, walk_files

if TYPE_CHECKING:
    from coherence.workspace.watcher import Watcher


class Signature(NamedTuple):
    changed: int  # ctime, which no program can set back.
    modified: int
    size: int


UNREADABLE = Signature(0, 0, -1)


def signature(path: str | Path) -> Signature | None:
    try:
        return _signed(os.stat(path))
    except (FileNotFoundError, NotADirectoryError):
        return None


def _signed(status: os.stat_result) -> Signature:
    return Signature(status.st_ctime_ns, status.st_mtime_ns, status.st_size)


class Tree:
    """Follows the project's files, by scanning until `watch` is called."""

    def __init__(self, root: Path, ignore: Iterable[str]) -> None:
        self.root = root
        self.files: set[str] = set()  # As git lists them, so with links and deleted ones.
        self.followed: dict[str, Signature] = {}  # Those that are there.
        self.links: dict[str, str] = {}  # Symlink -> the project path that it stands for.
        self.outside: dict[str, str] = {}  # Real folder -> the link that brings it in.
        self.mark = 0  # The latest change seen, on the file system's own clock.
        self._ignore = tuple(ignore)
        self._first_mark: int | None = None
        self._recent: dict[str, int] = {}  # When each path changed or went, since the first scan.
        self._arrivals: dict[str, int] = {}  # When each path came, likewise.
        self._exclusions = Exclusions(root, self._ignore)
        self._watcher: Watcher | None = None
        self._wants_watcher = False
        self._git_state: object = None
        self._known_ignored: set[str] = set()

    def watch(self) -> None:
        """From the next refresh on, use the system's file events where it has them."""
        self._wants_watcher = sys.platform == "linux"

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()
            self._watcher = None

    def refresh(self, thorough: bool = False) -> set[str]:
        """The followed paths that changed. `thorough` also notices `git add --force`."""
        try:
            if thorough and self._git_state != self._read_git_state():
                return self._scan()
            touched = self._watcher.drain() if self._watcher else None
            if touched is None:
                self.close()
                return self._scan()
            return self._revisit(touched)
        except BaseException:
            self.close()  # Events were lost, so the next refresh must scan.
            raise

    def changed_since(self, mark: int) -> list[str]:
        if mark >= self.mark:
            return []
        if self._first_mark is not None and mark >= self._first_mark:
            return [p for p, at in self._recent.items() if at > mark and p in self.followed]
        return [path for path, signed in self.followed.items() if signed.changed > mark]

    def deleted_since(self, mark: int) -> list[str]:
        """Only those that this process saw go."""
        return [p for p, at in self._recent.items() if at > mark and p not in self.followed]

    def arrived_since(self, mark: int) -> list[str] | None:
        """The files that are new. None if this process was not yet looking."""
        if self._first_mark is None or mark < self._first_mark:
            return None
        return [p for p, at in self._arrivals.items() if at > mark and p in self.followed]

    def would_hold(self, path: str) -> bool:
        """Whether a file written there would be the project's."""
        return path in self.files or not (
            self._exclusions.covers(path) or ignored(self.root, [path])
        )

    def spellings(self, path: str) -> list[str]:
        """The path, and the names that symlinks give it."""
        return [path] + [
            link + path.removeprefix(target)
            for link, target in self.links.items()
            if f"{path}/".startswith(f"{target}/")
        ]

    def version(self, path: str) -> str:
        """Names one state of one file, in any process."""
        return f"{path}@{self.followed.get(path, UNREADABLE).changed}"

    def _scan(self) -> set[str]:
        self._exclusions = Exclusions(self.root, self._ignore)
        self._known_ignored.clear()
        self._git_state = self._read_git_state()
        if self._wants_watcher and not self._watcher:
            self._start_watcher()
        files = set(list_files(self.root, self._exclusions))
        self.links.clear()
        self.outside.clear()
        for path in [path for path in files if "." not in path.rpartition("/")[2]]:
            files.update(self._behind_link(path))
        self.files = files
        self._watch({path.rpartition("/")[0] for path in files})
        changed = self._restat({*files, *self.followed})
        if self._first_mark is None:
            self._first_mark, self._recent, self._arrivals = self.mark, {}, {}
        return changed

    def _start_watcher(self) -> None:
        from coherence.workspace.watcher import Watcher

        try:
            self._watcher = Watcher(self.root, self._exclusions)
            self._watcher.watch_below([""])
        except OSError:
            self._give_up_watching()

    def _watch(self, folders: set[str]) -> None:
        """Tracked files may sit in ignored folders, which the watcher passes over."""
        try:
            if self._watcher:
                self._watcher.watch(folders)
        except OSError:
            self._give_up_watching()

    def _give_up_watching(self) -> None:
        self.close()
        self._wants_watcher = False

    def _revisit(self, touched: set[str]) -> set[str]:
        fresh = [
            path
            for path in touched - self.files - self._known_ignored
            if not self._exclusions.covers(path) and os.path.lexists(self.root / path)
        ]
        is_link = (
            path in self.links or os.path.islink(self.root / path)
            for path in touched & {*fresh, *self.links}
        )
        if any(is_link) or not touched.isdisjoint(self.outside.values()):
            return self._scan()
        self._known_ignored |= ignored(self.root, fresh)
        self.files.update(path for path in fresh if path not in self._known_ignored)
        present = touched & self.files
        # An event is proof enough: two writes within one clock tick can leave one signature.
        return self._restat(present) | (present & self.followed.keys())

    def _restat(self, paths: set[str]) -> set[str]:
        changed = set()
        for path in paths:
            signed = self._sign(path) if path in self.files else None
            if signed != self.followed.get(path):
                changed.add(path)
                if signed is None:
                    del self.followed[path]
                else:
                    if path not in self.followed:
                        self._arrivals[path] = signed.changed
                    self.followed[path] = signed
                self._recent[path] = signed.changed if signed else self.mark + 1
                self.mark = max(self.mark, self._recent[path])
        return changed

    def _sign(self, path: str) -> Signature | None:
        try:
            status = os.lstat(absolute := f"{self.root}/{path}")
            if stat.S_ISLNK(status.st_mode):
                if self._note_link(path):
                    return None  # The same file under another name.
                status = os.stat(absolute)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:
            return UNREADABLE
        return _signed(status) if stat.S_ISREG(status.st_mode) else None

    def _note_link(self, path: str) -> bool:
        target = Path(os.path.realpath(self.root / path))
        if is_inside := target.is_relative_to(self.root):
            self.links[path] = target.relative_to(self.root).as_posix()
        return is_inside

    def _behind_link(self, path: str) -> Iterable[str]:
        """The files of a Python package that a link brings in from outside the project."""
        link = self.root / path
        if not link.is_symlink() or self._note_link(path) or not (link / "__init__.py").is_file():
            return ()
        self.outside[str(link.resolve())] = path
        return walk_files(self.root, path, self._exclusions)

    def _read_git_state(self) -> object:
        own, common = git_folder(self.root), common_folder(self.root)
        if own is None or common is None:
            return None
        return signature(own / "index"), signature(common / "info/exclude")
