"""Appends to the chain.

A chain cannot show that its own end was cut off, so its last link is also kept in a file beside
the database. The lock on that file puts the writers in one order.
"""

import fcntl
import logging
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec.structs import astuple, replace

from coherence.audit.entry import FIELDS, LOST, LOST_ENTRIES, LOST_HEAD, Entry, Link, digest
from coherence.journal.stamp import now
from coherence.model.problems import CoherenceError
from coherence.workspace.folders import state_folder
from coherence.workspace.state import State

HEAD, WAITING = "audit.head", "audit.waiting"
_PATIENCE = 0.05  # Seconds. After that the entries wait in a file, for the next writer.
_FAILURES = (OSError, sqlite3.Error, CoherenceError)
_INSERT = f"INSERT INTO audit VALUES ({', '.join('?' * len(FIELDS))})"


class Log:
    """One repository's. One thread at a time uses it."""

    def __init__(self, root: Path, patience: float = _PATIENCE) -> None:
        self._root, self._patience = root, patience
        self._state: State | None = None
        self._folder: Path | None = None

    def append(self, entries: Sequence[Entry]) -> None:
        """Never raises, since no decision depends on its being kept."""
        try:
            folder = state_folder(self._root)
            try:
                self._chain(folder, entries)
            except _FAILURES:
                _put_aside(folder / WAITING, entries)
        except OSError as error:
            logging.getLogger(__name__).debug("The audit log was not written: %s", error)

    def close(self) -> None:
        if self._state:
            self._state.close()
            self._state = None

    def _chain(self, folder: Path, entries: Sequence[Entry]) -> None:
        with _locked(folder / HEAD, self._patience) as file:
            head = _link(os.pread(file, 200, 0))
            if head is None or folder != self._folder:
                self.close()  # The state was deleted, or `git init` has given it another place.
                self._folder = folder
            self._state = self._state or State(self._root, self._patience)
            waiting = sorted((folder / WAITING).glob("*.json"))
            entries = [*(entry for path in waiting for entry in _taken_up(path)), *entries]
            with self._state.transaction() as db:
                query = "SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1"
                last = Link(*db.execute(query).fetchone() or ())
                if head is None and last.seq:
                    entries.insert(0, _loss(LOST_HEAD, f"{HEAD} was missing or damaged"))
                elif head is None:
                    _write(file, last)  # So that a crash after the commit leaves one.
                elif head.seq >= last.seq:
                    last = head  # Going on from a shortened chain would hide what it lost.
                for entry in entries:
                    numbered = replace(entry, seq=last.seq + 1)
                    last = Link(numbered.seq, digest(numbered, last.hash))
                    db.execute(_INSERT, astuple(replace(numbered, hash=last.hash)))
            for path in waiting:
                path.unlink()
            with suppress(OSError):  # A head that lags is harmless. Entries made twice are not.
                _write(file, last)


def append(root: Path, *entries: Entry) -> None:
    """For a command. Without entries, it only takes up those that wait."""
    if entries or any((state_folder(root) / WAITING).glob("*.json")):
        with closing(Log(root, patience=2)) as log:
            log.append(entries)


def read_head(folder: Path) -> Link | None:
    try:
        return _link((folder / HEAD).read_bytes())
    except FileNotFoundError:
        return None


def _link(text: bytes) -> Link | None:
    seq, _, hash = text.decode(errors="replace").strip().partition(" ")
    return Link(int(seq), hash) if seq.isdecimal() and len(seq) < 18 else None


def _write(file: int, link: Link) -> None:
    # In place and of one length, which needs no room on the disk.
    os.pwrite(file, f"{link.seq} {link.hash}".ljust(199).encode() + b"\n", 0)


@contextmanager
def _locked(path: Path, patience: float) -> Iterator[int]:
    file, deadline = os.open(path, os.O_RDWR | os.O_CREAT, 0o600), time.monotonic() + patience
    try:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.001)
        yield file
    finally:
        os.close(file)


def _put_aside(folder: Path, entries: Sequence[Entry]) -> None:
    """A full disk still takes an empty file, whose name then says how many were lost."""
    if entries:
        folder.mkdir(exist_ok=True)
        draft = folder / f"{time.time_ns()}-{os.getpid()}-{len(entries)}"
        with suppress(OSError):
            draft.write_bytes(msgspec.json.encode(entries))
        draft.rename(draft.with_suffix(".json"))


def _taken_up(path: Path) -> list[Entry]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[Entry])
    except msgspec.DecodeError:
        count = path.stem.rpartition("-")[2]
        return [_loss(LOST_ENTRIES, f"{count} could not be written, as on a full disk")]


def _loss(rule: str, what: str) -> Entry:
    return Entry(at=now(), decision=LOST, rule=rule, subject=what)
