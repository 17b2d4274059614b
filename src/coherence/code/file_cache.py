"""Keeps what was read from each file in the user's cache folder, until that file changes."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

from msgspec import DecodeError, Raw, Struct, msgpack

from coherence.workspace.atomic import replace_file
from coherence.workspace.folders import cache_folder
from coherence.workspace.sealed import read_sealed, sealed
from coherence.workspace.tree import Signature, Tree

T = TypeVar("T")
_TICK_NS = 20_000_000  # Of the file system's clock.
_KEPT_SECONDS = 30 * 86_400


class _Stored(Struct):
    edition: int
    mark: int
    entries: dict[bytes, tuple[Signature, Raw]]  # A path need not be UTF-8.


class FileCache(Generic[T]):
    """A cache that is missing, damaged or cannot be written only costs time."""

    def __init__(
        self,
        tree: Tree,
        name: str,
        kind: type[T],
        persistent: bool = True,
        reader: Path | None = None,
    ) -> None:
        """`reader` is the package that does the reading, if that is not this one."""
        self._reader = reader
        self._tree, self._decoder = tree, msgpack.Decoder(kind)
        self._file = project_cache(tree.root) / f"{name}.msgpack" if persistent else None
        self._stored: dict[str, tuple[Signature, Raw]] = {}
        self._values: dict[str, T] = {}
        self._unsaved: dict[str, Signature] = {}
        self.mark = 0  # The tree's, when this was last saved.
        stored = self._file and read_sealed(self._file, _Stored)
        if stored and stored.edition == self._edition():
            self.mark = stored.mark
            self._stored = {os.fsdecode(path): e for path, e in stored.entries.items()}

    def get(self, path: str) -> T | None:
        stored = None if path in self._values else self._stored.get(path)
        if stored and stored[0] == self._tree.followed.get(path):
            with suppress(DecodeError):
                self._values[path] = self._decoder.decode(stored[1])
        return self._values.get(path)

    def put(self, path: str, value: T) -> T:
        self.drop(path)
        self._values[path] = value
        signed = self._tree.followed.get(path)
        if self._file and signed and is_settled(signed.changed):
            self._unsaved[path] = signed
        return value

    def drop(self, path: str) -> None:
        """Call it for each file that a refresh of the tree finds changed."""
        self._values.pop(path, None)
        self._stored.pop(path, None)
        self._unsaved.pop(path, None)

    def save(self) -> None:
        if not self._file or not self._unsaved:
            return
        for path, signed in self._unsaved.items():
            with suppress(UnicodeEncodeError):
                self._stored[path] = signed, Raw(msgpack.encode(self._values[path]))
        self._unsaved.clear()
        followed = self._tree.followed
        entries = {os.fsencode(p): e for p, e in self._stored.items() if e[0] == followed.get(p)}
        write_cache(self._file, sealed(_Stored(self._edition(), self._tree.mark, entries)))

    def _edition(self) -> int:
        return max(edition(), edition(self._reader)) if self._reader else edition()


def project_cache(root: Path) -> Path:
    return cache_folder() / "projects" / hashlib.sha256(os.fsencode(root)).hexdigest()[:16]


def write_cache(file: Path, content: bytes) -> None:
    """A project's first write also clears out the projects that are no longer visited."""
    with suppress(OSError):
        if not file.parent.exists():
            file.parent.mkdir(mode=0o700, parents=True)
            for other in file.parent.parent.iterdir():
                if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    shutil.rmtree(other)
        replace_file(file, content)


def digest(tree: Tree, is_steering: Callable[[str], bool]) -> bytes:
    """Stands for which files there are, and for the state of those that steer."""
    followed = tree.followed
    paths = sorted(followed)
    states = [followed[path] for path in paths if is_steering(path)]
    named = os.fsencode("\0".join([*paths, *sorted(map(repr, tree.links.items()))]))
    return hashlib.sha256(named + msgpack.encode(states)).digest()[:16]


def is_settled(changed: int) -> bool:
    """False if a file could change again without its signature showing it."""
    return abs(time.time_ns() - changed) > _TICK_NS


@cache
def edition(package: Path = Path(__file__).parent) -> int:
    """Changes when the code that reads files does, so that its old readings are not used."""
    return max(file.stat().st_mtime_ns for file in package.rglob("*.py"))
