"""The files of a store: append-only JSON Lines, one per session and line of work."""

import fcntl
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from coherence.journal.folder import prepare_records_folder
from coherence.journal.stamp import check_session
from coherence.model.problems import InputError, Problem
from coherence.model.quoting import one_line
from coherence.workspace.git import git_folder
from coherence.workspace.root import RECORDS_FOLDER

Store = Literal["journal", "runs", "work"]

_SEPARATORS = {".jsonl": b"\n", ".jsonseq": b"\x1e"}
# What decoding a damaged line can raise.
DECODING_ERRORS = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class Stored(NamedTuple):
    """One record's JSON, and where it lies."""

    file: str
    line: int
    content: bytes

    def damage(self, error: Exception) -> Problem:
        return Problem(
            self.file,
            self.line,
            f"A damaged record was skipped: {one_line(str(error))}.",
            "Restore the line from git, or delete it if a crash cut it short.",
        )


def append(root: Path, store: Store, session: str, commit: str | None, record: object) -> None:
    """On return, the record is on disk."""
    check_session(session)
    try:
        line = msgspec.json.encode(record) + b"\n"
    except UnicodeEncodeError as error:
        raise InputError("Nothing was recorded: the text is not valid UTF-8.") from error
    prepare_records_folder(root)
    path = root / RECORDS_FOLDER / store / f"{session}.{_shard(root, commit)}.jsonl"
    path.parent.mkdir(exist_ok=True)
    with path.open("a+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        size = file.seek(0, os.SEEK_END)
        is_torn = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
        file.write(b"\n" + line if is_torn else line)
        file.flush()
        os.fsync(file.fileno())


def _shard(root: Path, commit: str | None) -> str:
    """Differs by commit, branch and checkout, so that git never has two versions of one file."""
    folder = git_folder(root)
    branch = (folder / "HEAD").read_bytes() if folder else b""
    checkout = os.fsencode(f"{os.uname().nodename}\n{root}\n{commit}\n")
    return hashlib.sha256(checkout + branch).hexdigest()[:8]


def read_store(root: Path, store: Store, damage: list[Problem]) -> Iterator[Stored]:
    """Each distinct record, in file order. A file that cannot be opened is added to `damage`."""
    folder = f"{RECORDS_FOLDER}/{store}"
    seen: set[bytes] = set()
    for name in sorted(os.listdir(root / folder)) if (root / folder).is_dir() else ():
        if separator := _SEPARATORS.get(os.path.splitext(name)[1]):
            file = f"{folder}/{name}"
            for stored in _split(file, _read(root, file, damage), separator):
                if stored.content not in seen:  # A union merge can repeat lines.
                    seen.add(stored.content)
                    yield stored


def _read(root: Path, file: str, damage: list[Problem]) -> bytes:
    try:
        with open(root / file, "rb") as opened:
            fcntl.flock(opened, fcntl.LOCK_SH)  # A record being written is not a torn one.
            return opened.read().removeprefix(b"\xef\xbb\xbf")
    except OSError as error:
        damage.append(Problem(file, 1, f"Cannot be read: {error.strerror}.", "Make it readable."))
        return b""


def _split(file: str, content: bytes, separator: bytes) -> Iterator[Stored]:
    line = 1
    for piece in content.split(separator):
        if record := piece.strip():
            yield Stored(file, line, record)
        line += 1 if separator == b"\n" else piece.count(b"\n")
