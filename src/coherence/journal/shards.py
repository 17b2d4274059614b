"""The files of a store: append-only JSON Lines, one per session and line of work."""

import fcntl
import hashlib
import os
from collections.abc import Iterable
from itertools import accumulate, count
from pathlib import Path
from stat import S_ISREG
from typing import Literal, NamedTuple
from zlib import crc32

import msgspec

from coherence.journal.folder import prepare_records_folder
from coherence.journal.stamp import check_session
from coherence.model.limits import RECORD, TooLargeError
from coherence.model.problems import InputError, Problem
from coherence.model.quoting import one_line
from coherence.workspace.git import git_folder
from coherence.workspace.root import RECORDS_FOLDER

Store = Literal["journal", "runs", "work"]
Signature = tuple[int, int]  # Size and time of change. Unequal when a file may have changed.

_SEPARATORS = {".jsonl": b"\n", ".jsonseq": b"\x1e"}
_SUFFIXES = tuple(_SEPARATORS)
# What decoding a damaged line can raise.
DECODING_ERRORS = (msgspec.DecodeError, UnicodeDecodeError, RecursionError, TooLargeError)


class Mark(NamedTuple):
    """How much of a file has been read."""

    size: int = 0
    checksum: int = 0
    lines: int = 0


class Tail(NamedTuple):
    records: list[tuple[int, bytes]]  # Each one's line and JSON.
    mark: Mark
    is_whole: bool  # These replace whatever was read before.


def append(root: Path, store: Store, session: str, commit: str | None, record: object) -> None:
    """On return, the record is on disk."""
    check_session(session)
    try:
        line = msgspec.json.encode(record) + b"\n"
    except UnicodeEncodeError as error:
        raise InputError("Nothing was recorded: the text is not valid UTF-8.") from error
    if len(line) > RECORD.most:
        raise InputError(f"Nothing was recorded: {RECORD.exceeded}.")
    prepare_records_folder(root)
    path = root / RECORDS_FOLDER / store / f"{session}.{_shard(root, commit)}.jsonl"
    path.parent.mkdir(exist_ok=True)
    with path.open("a+b", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        size = file.seek(0, os.SEEK_END)
        is_torn = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
        rest = b"\n" + line if is_torn else line
        try:
            while rest:
                rest = rest[file.write(rest) :]
            os.fsync(file.fileno())
        except OSError as error:
            file.truncate(size)  # Half a record would be reported as damage for ever.
            raise OSError(error.errno, error.strerror, str(path)) from error


def _shard(root: Path, commit: str | None) -> str:
    """Differs by commit, branch and checkout, so that git never has two versions of one file."""
    folder = git_folder(root)
    branch = (folder / "HEAD").read_bytes() if folder else b""
    checkout = os.fsencode(f"{os.uname().nodename}\n{root}\n{commit}\n")
    return hashlib.sha256(checkout + branch).hexdigest()[:8]


def signature(path: str) -> Signature | None:
    """None for what is not a file of records."""
    if not path.endswith(_SUFFIXES):
        return None
    try:
        found = os.stat(path)
    except OSError:
        return None
    return (found.st_size, found.st_ctime_ns) if S_ISREG(found.st_mode) else None


def list_shards(folder: str) -> dict[str, Signature]:
    """By file name."""
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    return {name: found for name in names if (found := signature(f"{folder}/{name}"))}


def read_shard(path: str, since: Mark) -> Tail:
    """What follows the mark, or all of the file if what lay before the mark has changed."""
    with open(path, "rb") as opened:
        fcntl.flock(opened, fcntl.LOCK_SH)  # A record being written is not a torn one.
        content = opened.read()
    separator = _SEPARATORS[os.path.splitext(path)[1]]
    known = content[: since.size]
    ends_a_record = len(content) == since.size or known.endswith(separator)
    if not (ends_a_record and len(known) == since.size and crc32(known) == since.checksum):
        since = Mark()
    new = content[since.size :]
    mark = Mark(len(content), crc32(new, since.checksum), since.lines + new.count(b"\n"))
    pieces = new.removeprefix(b"\xef\xbb\xbf").split(separator)
    lines: Iterable[int] = count(since.lines + 1)
    if separator != b"\n":
        lines = accumulate((piece.count(b"\n") for piece in pieces), initial=since.lines + 1)
    records = [pair for pair in zip(lines, map(bytes.strip, pieces), strict=False) if pair[1]]
    return Tail(records, mark, is_whole=since.size == 0)


def damaged(file: str, line: int, error: Exception) -> Problem:
    if isinstance(error, TooLargeError):
        return Problem(file, line, f"A record was skipped: {error}.", "Delete the line.")
    if isinstance(error, OSError):
        return Problem(file, line, f"Cannot be read: {error.strerror}.", "Make it readable.")
    return Problem(
        file,
        line,
        f"A damaged record was skipped: {one_line(str(error))}.",
        "Restore the line from git, or delete it if a crash cut it short.",
    )
