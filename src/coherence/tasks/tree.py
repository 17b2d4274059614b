"""The worktree before a task, and the files that differ from that now."""

import os
import stat
import time
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from coherence.tasks.model import Start, Version
from coherence.workspace.base import commit_of
from coherence.workspace.git import git, is_repository, split_paths
from coherence.workspace.listing import Exclusions, list_files
from coherence.workspace.root import RECORDS_FOLDER
from coherence.workspace.snapshots import Snapshots, version_of, version_on_disk

_LINK, _PROGRAM = b"120000", b"100755"


class Earlier(NamedTuple):
    version: Version | None  # None: git ignored it, so nobody looked.
    content: bytes | None  # None: absent, or never copied.


def take_start(top: Path) -> Start:
    """Copies only what git does not hold."""
    snapshots, at = Snapshots(top), time.time()
    commit = commit_of(top, "HEAD") if is_repository(top) else ""
    files = {}
    for path in {*_unlike(top, commit), *(_with_other_line_ends(top) if commit else ())}:
        files[path] = version_at(top / path)
        if files[path].kind == "link":
            snapshots.keep(path, content_at(top / path))
        else:
            snapshots.take(top / path)
    return Start(at, commit, files, tuple(_ignored(top)))


def version_at(path: Path) -> Version:
    if path.is_symlink():
        return Version(version_of(content_at(path)), "link")
    if not path.is_file():
        return Version()
    return Version(
        version_on_disk(path), "program" if path.stat().st_mode & stat.S_IXUSR else "file"
    )


def content_at(path: Path) -> bytes:
    return os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes()


def earlier(top: Path, start: Start, path: str) -> Earlier:
    if (version := start.files.get(path)) is not None:
        return Earlier(version, Snapshots(top).read(version.hash))
    if not (mode := _modes(top, start.commit).get(path)):
        folders = tuple(each for each in start.ignored if each.endswith("/"))
        return Earlier(
            None if path in start.ignored or path.startswith(folders) else Version(), None
        )
    # The filters fetch what LFS holds. A file whose line ends git converts is among `start.files`.
    reading = ("cat-file", "blob" if mode == _LINK else "--filters", f"{start.commit}:{path}")
    content = git(top, "-c", "core.autocrlf=false", "-c", "core.eol=lf", *reading)
    version = Version(
        version_of(content), "link" if mode == _LINK else "program" if mode == _PROGRAM else "file"
    )
    return Earlier(version, content)


def differences(
    top: Path, start: Start, written: Iterable[str]
) -> Iterator[tuple[str, Earlier, Version]]:
    """`written` adds files that git ignores. The journal's records are left out."""
    for path in sorted({*_unlike(top, start.commit), *start.files, *written}):
        if RECORDS_FOLDER in path.split("/"):
            continue
        now = version_at(top / path)
        if now.hash and path not in start.files and _is_older(top / path, start.at):
            continue
        if start.files.get(path) != now and (was := earlier(top, start, path)).version != now:
            yield path, was, now


def _is_older(file: Path, moment: float) -> bool:
    changed = file.lstat().st_ctime
    return changed < moment - (2 if changed.is_integer() else 0.02)  # Its clock is coarse.


@lru_cache(maxsize=1)
def _modes(top: Path, commit: str) -> dict[str, bytes]:
    entries = split_paths(git(top, "ls-tree", "-r", "-z", commit)) if commit else []
    return {e.partition("\t")[2]: e[:6].encode() for e in entries if e[7:11] == "blob"}


def _unlike(top: Path, commit: str) -> list[str]:
    """At least the files that are not as in the commit."""
    if not commit:
        return list_files(top, Exclusions(top, ()))
    tracked = git(top, "diff-index", "--name-only", "--no-renames", "-z", commit, "--")
    return split_paths(tracked + git(top, "ls-files", "-z", "--others", "--exclude-standard"))


def _with_other_line_ends(top: Path) -> Iterator[str]:
    """Git calls these unchanged, yet could not give their bytes back."""
    for entry in split_paths(git(top, "ls-files", "-z", "--eol")):
        facts, _, path = entry.partition("\t")
        stored, present, *attributes = facts.split()
        if stored[2:] != present[2:] or "eol=crlf" in attributes:
            yield path


def _ignored(top: Path) -> list[str]:
    asked = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    found = split_paths(git(top, *asked)) if is_repository(top) else []
    # Git also names a folder that merely holds nothing else, and then what is in it.
    holders = {path.rstrip("/").rpartition("/")[0] + "/" for path in found}
    return [path for path in found if path not in holders]
