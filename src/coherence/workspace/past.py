"""The worktree at one moment, the files that differ from that now, and putting them back."""

import os
import stat
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from coherence.workspace.atomic import replace_file
from coherence.workspace.base import commit_of
from coherence.workspace.git import git, is_repository, split_paths
from coherence.workspace.listing import Exclusions, list_files
from coherence.workspace.root import RECORDS_FOLDER
from coherence.workspace.snapshots import Snapshots, version_of, version_on_disk

_LINK, _PROGRAM = b"120000", b"100755"


class Version(Struct, frozen=True, array_like=True):
    hash: str = ""  # Empty: there is no such file.
    kind: Literal["file", "program", "link"] = "file"


class Past(Struct, frozen=True):
    at: float
    commit: str  # Holds every file that is not among `files`.
    files: dict[str, Version]
    ignored: tuple[str, ...]  # Files, and folders with their slash. Their contents are unknown.


class Earlier(NamedTuple):
    version: Version | None  # None: git ignored it, so nobody looked.
    content: bytes | None  # None: absent, or never copied.


def remember(top: Path, litter: Collection[str] = ()) -> Past:
    """Copies only what git does not hold. `litter` stands in for `.gitignore` without a commit."""
    snapshots, at = Snapshots(top), time.time()
    commit = commit_of(top, "HEAD") if is_repository(top) else ""
    files = {}
    for path in {*_unlike(top, commit, litter), *(_with_other_line_ends(top) if commit else ())}:
        files[path] = version_at(top / path)
        if files[path].kind == "link":
            snapshots.keep(path, content_at(top / path))
        else:
            snapshots.take(top / path)
    return Past(at, commit, files, tuple(_ignored(top)))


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


def earlier(top: Path, past: Past, path: str) -> Earlier:
    if (version := past.files.get(path)) is not None:
        return Earlier(version, Snapshots(top).read(version.hash))
    if not (mode := _modes(top, past.commit).get(path)):
        return Earlier(None if _was_ignored(past, path) else Version(), None)
    # The filters fetch what LFS holds. A file whose line ends git converts is among `past.files`.
    reading = ("cat-file", "blob" if mode == _LINK else "--filters", f"{past.commit}:{path}")
    content = git(top, "-c", "core.autocrlf=false", "-c", "core.eol=lf", *reading)
    version = Version(
        version_of(content), "link" if mode == _LINK else "program" if mode == _PROGRAM else "file"
    )
    return Earlier(version, content)


def differences(
    top: Path, past: Past, written: Iterable[str], litter: Collection[str] = ()
) -> Iterator[tuple[str, Earlier, Version]]:
    """`written` adds files that git ignores. The journal's records are left out."""
    for path in sorted({*_unlike(top, past.commit, litter), *past.files, *written}):
        if RECORDS_FOLDER in path.split("/"):
            continue
        now = version_at(top / path)
        if now.hash and path not in past.files and _lay_there(top, past, path):
            continue
        if past.files.get(path) != now and (was := earlier(top, past, path)).version != now:
            yield path, was, now


def why_not_restorable(top: Path, path: str, was: Earlier, going: Collection[str]) -> str:
    """Empty if it is. `going` are the paths that are restored with it."""
    file = top / path
    if file.parent.resolve() != file.parent:
        return "its folder is now a link"
    if was.version is None or (was.version.hash and was.content is None):
        return "no copy was kept, as it is ignored by git, large or holds a secret"
    inside = file.rglob("*") if file.is_dir() and not file.is_symlink() else ()
    if any(p.is_file() and p.relative_to(top).as_posix() not in going for p in inside):
        return "a folder now stands in its place"
    return ""


def restore(top: Path, path: str, was: Earlier, mode: int | None = None) -> None:
    """Without its exact `mode`, only whether it is a program is put back."""
    file, kind = top / path, was.version and was.version.kind
    if was.content is None or kind == "link" or file.is_symlink():
        file.unlink(missing_ok=True)
    if was.content is None:
        with suppress(OSError):  # The first folder that holds anything ends it.
            for folder in Path(path).parents[:-1]:
                (top / folder).rmdir()
    elif kind == "link":
        file.parent.mkdir(parents=True, exist_ok=True)
        file.symlink_to(os.fsdecode(was.content))
    else:
        replace_file(file, was.content)
        now = file.stat().st_mode
        file.chmod(mode or (now | (now & 0o444) >> 2 if kind == "program" else now & ~0o111))


def _was_ignored(past: Past, path: str) -> bool:
    folders = tuple(each for each in past.ignored if each.endswith("/"))
    return path in past.ignored or path.startswith(folders)


def _lay_there(top: Path, past: Past, path: str) -> bool:
    """Untouched since, though it was not looked at. Moving a folder stamps only the folder."""
    may_have_moved = past.commit and not _was_ignored(past, path)
    folders = Path(path).parents[:-1] if may_have_moved else ()
    return all(_is_older(top / each, past.at) for each in (Path(path), *folders))


def _is_older(file: Path, moment: float) -> bool:
    changed = file.lstat().st_ctime
    return changed < moment - (2 if changed.is_integer() else 0.02)  # Its clock is coarse.


@lru_cache(maxsize=1)
def _modes(top: Path, commit: str) -> dict[str, bytes]:
    entries = split_paths(git(top, "ls-tree", "-r", "-z", commit)) if commit else []
    return {e.partition("\t")[2]: e[:6].encode() for e in entries if e[7:11] == "blob"}


def _unlike(top: Path, commit: str, litter: Collection[str]) -> list[str]:
    """At least the files that are not as in the commit."""
    if not commit:
        return list_files(top, Exclusions(top, litter))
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
