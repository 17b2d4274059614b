"""What a tree of files holds, in a form that can be compared, keyed and copied."""

import hashlib
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Literal

from coherence.code.file_cache import is_settled
from coherence.edits.site.notes import read_note, write_note
from coherence.model.problems import InputError
from coherence.workspace.snapshots import has_secret_name, version_of, version_on_disk

# folder; link: its target; file: its hash and whether it runs; package: its size and mtime.
Entry = tuple[Literal["folder", "link", "file", "package"], str | int, int]
FOLDER: Entry = ("folder", "", 0)
# Any other dotted name in node_modules is generated, and may be written to again.
_STORES = frozenset({".pnpm", ".store", ".bun"})


@dataclass(frozen=True)
class Contents:
    top: Path
    entries: dict[str, Entry]  # By path from `top`.
    laid: Mapping[str, bytes] = field(default_factory=dict)  # Stands in for what is on disk.

    @property
    def secrets(self) -> list[str]:
        """No copy keeps these. What is laid over the tree came from git or bears no secret."""
        files = (path for path, entry in self.entries.items() if entry[0] == "file")
        return [path for path in files if has_secret_name(path) and path not in self.laid]

    def read(self, path: str) -> bytes | None:
        if path in self.laid:
            return self.laid[path]
        with suppress(OSError):
            return (self.top / path).read_bytes() if path in self.entries else None
        return None

    def overlaid(self, overlay: Mapping[str, bytes | None]) -> "Contents":
        entries, laid = dict(self.entries), dict(self.laid)
        for path, content in overlay.items():
            if path.startswith("/") or ".." in path.split("/"):
                raise InputError(f"{path} is outside the project.")
            if content is None:
                entries.pop(path, None)
                laid.pop(path, None)
                continue
            kind, _, runs = entries.get(path, FOLDER)
            entries[path] = ("file", version_of(content), runs if kind == "file" else 0)
            entries |= dict.fromkeys(map(str, PurePosixPath(path).parents[:-1]), FOLDER)
            laid[path] = content
        return replace(self, entries=entries, laid=laid)

    def key(self, *more: object, only: Callable[[str, Entry], bool] | None = None) -> str:
        """Folders do not count: one that a deleted file left empty changes nothing."""
        lines = sorted(
            f"{path}\0{entry[1]}\0{entry[2]}"
            for path, entry in self.entries.items()
            if entry[0] != "folder" and (only is None or only(path, entry))
        )
        return hashlib.sha256(os.fsencode("\0".join([repr(more), *lines]))).hexdigest()[:24]


class Hashes:
    """Of one tree's files, remembered in `note` until a file changes."""

    def __init__(self, note: Path) -> None:
        self._note = note
        self._known = read_note(note, dict[bytes, str]) or {}
        self._met: dict[bytes, str] = {}

    def entry(self, file: str, status: os.stat_result) -> Entry:
        state = os.fsencode(f"{file}\0{status.st_ctime_ns} {status.st_mtime_ns} {status.st_size}")
        may_be_kept = is_settled(status.st_ctime_ns)
        version = self._known.get(state) or version_on_disk(file)
        if may_be_kept:
            self._met[state] = version
        return ("file", version, status.st_mode >> 6 & 1)

    def save(self) -> None:
        if self._met != self._known:
            write_note(self._note, self._met)


class Walk:
    """Lists a tree as it is. Without `hashes`, every file is known by its size and time."""

    def __init__(
        self, top: Path, is_left_out: Callable[[str, str], bool], hashes: Hashes | None
    ) -> None:
        self.top, self._is_left_out, self._hashes = top, is_left_out, hashes
        self.entries: dict[str, Entry] = {}
        self.left_out: list[str] = []

    def contents(self) -> Contents:
        self.folder("", is_installed=False)
        if self._hashes:
            self._hashes.save()
        return Contents(self.top, self.entries)

    def folder(self, prefix: str, is_installed: bool) -> None:
        try:
            with os.scandir(f"{self.top}/{prefix}") as listing:
                found = list(listing)
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return
        holds_packages = f"/{prefix}".endswith("/node_modules/")
        for item in found:
            name, path = item.name, prefix + item.name
            is_package = name[0] != "." or name in _STORES if holds_packages else is_installed
            if (holds_packages or not is_installed) and self._is_left_out(path, name):
                self.left_out.append(path)
                continue
            try:
                if item.is_file(follow_symlinks=False):
                    self.file(path, item.stat(), is_package)
                elif item.is_symlink():
                    self.link(path, os.readlink(item), is_package)
                elif item.is_dir():
                    self.entries[path] = FOLDER
                    self.folder(f"{path}/", is_package)
            except (FileNotFoundError, PermissionError):
                continue  # Just deleted, or as closed to a build as it is to us.

    def file(self, path: str, status: os.stat_result, is_package: bool) -> None:
        if is_package:
            self.entries[path] = ("package", status.st_size, status.st_mtime_ns)
        elif self._hashes:
            self.entries[path] = self._hashes.entry(f"{self.top}/{path}", status)
        else:
            self.entries[path] = ("file", status.st_size, status.st_mtime_ns)

    def link(self, path: str, target: str, is_package: bool) -> None:
        self.entries[path] = ("link", target, 0)
