"""The user's private database: what each actor did and was told."""

import os
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import RLock
from typing import Any, NoReturn

from coherence.workspace import state_damage as damage
from coherence.workspace.folders import state_folder, state_home
from coherence.workspace.migrations import MIGRATIONS
from coherence.workspace.root import worktree_top
from coherence.workspace.state_damage import SetAsideError, StateError

DATABASE = "state.db"
_KEPT_FOR = 30 * 24 * 3600
_LONGEST_CALL = 600  # Seconds.


class State:
    """One connection, made on first use and safe to share between threads."""

    _db: sqlite3.Connection

    def __init__(self, root: Path, patience: float = 20) -> None:
        """`patience` is how many seconds to wait for another writer."""
        self._root, self._patience = root, patience
        self._lock, self._writer = RLock(), os.urandom(8).hex()
        self._file = state_home() / DATABASE  # Until its own folder has been made.
        self._opened: os.stat_result | None = None
        self._has_git = False
        self._connections, self._lapsed_at = 0, 0.0

    @property
    def folder(self) -> Path:
        """As of the last transaction."""
        return self._file.parent

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Raises StateError if the disk or the file is at fault."""
        with self._lock:
            try:
                self._begin()
            except SetAsideError:
                self._begin()
            try:
                with self._db:
                    yield self._db
            except (sqlite3.Error, UnicodeDecodeError) as error:
                self._fail(error)

    def has_lapsed_lately(self) -> bool:
        """If so, what was to be noted before a tool call that is under way may be missing."""
        times = [self._lapsed_at, *map(os.path.getmtime, damage.kept_aside(self.folder))]
        return max(times) > time.time() - _LONGEST_CALL

    def revise(self, root: str) -> None:
        """Within a transaction: tells other processes to drop what they remember of a project."""
        self._db.execute(
            "INSERT INTO revisions VALUES (?, ?, 1, ?) "
            "ON CONFLICT DO UPDATE SET number = number + 1, at = excluded.at",
            (root, self._writer, time.time()),
        )

    def revision(self, root: str) -> int:
        """Within a transaction: changes when another process has called `revise`.

        SQLite's own `data_version` also changes with each audit entry and each other worktree.
        """
        query = "SELECT total(number) FROM revisions WHERE root = ? AND writer != ?"
        total = self._db.execute(query, (root, self._writer)).fetchone()[0]
        return int(total) + (self._connections - 1 << 40)  # The file may be another one now.

    def spare(self, owner: str, versions: Iterable[str], for_good: bool = False) -> None:
        """Keeps these snapshots from pruning, in place of those that `owner` kept before."""
        since = float("inf") if for_good else time.time()
        rows = [(owner, version, since) for version in set(versions) if version]
        with self.transaction() as db:
            db.execute("DELETE FROM task_versions WHERE task = ?", (owner,))
            db.executemany("INSERT INTO task_versions VALUES (?, ?, ?)", rows)

    def prune(self) -> None:
        with self.transaction() as db:
            for table in (
                "told",
                "calls",
                "writes",
                "carried",
                "cursors",
                "debts",
                "passes",
                "revisions",
                "sightings",
                "firings",
                "touches",
                "creations",
                "stops",
                "task_versions",
            ):
                db.execute(f"DELETE FROM {table} WHERE at < ?", (time.time() - _KEPT_FOR,))

    def close(self) -> None:
        if self._opened:
            self._opened = None
            self._db.close()

    def _begin(self) -> None:
        try:
            if self._opened and not self._is_in_place(self._opened):
                self._lapsed_at = time.time()
                self.close()
            if not self._opened:
                self._has_git = bool(worktree_top(str(self._root)))
                self._file = state_folder(self._root) / DATABASE
                self._db, self._opened = _connect(self._file, self._patience)
                self._connections += 1
            self._db.execute("BEGIN IMMEDIATE")
        except (sqlite3.Error, UnicodeDecodeError, OSError) as error:
            self._fail(error)

    def _is_in_place(self, opened: os.stat_result) -> bool:
        """Not once it was set aside, emptied or deleted, or `git init` gave it another folder."""
        try:
            now = os.stat(self._file)
        except FileNotFoundError:
            return False
        has_moved = not self._has_git and worktree_top(str(self._root))
        return os.path.samestat(opened, now) and now.st_size > 0 and not has_moved

    def _fail(self, error: Exception) -> NoReturn:
        is_suspect = damage.is_suspect(error)
        if not is_suspect and not isinstance(error, sqlite3.OperationalError | OSError):
            raise error
        opened, self._lapsed_at = self._opened, time.time()
        self.close()  # One that was opened read-only would stay so.
        if is_suspect and (_mend(self._file, error) or (opened and not self._is_in_place(opened))):
            raise SetAsideError("The local state was damaged and is mended. Try again.") from error
        if isinstance(error, UnicodeDecodeError):
            raise error  # Of the caller's own text.
        raise damage.explained(error, self.folder) from error


def _connect(file: Path, patience: float) -> tuple[sqlite3.Connection, os.stat_result]:
    if damage.was_emptied(file):
        _mend(file, None)
    with damage.holding(file.parent, alone=False):
        return _open(file, patience), file.stat()


def _open(file: Path, patience: float) -> sqlite3.Connection:
    db = sqlite3.connect(file, timeout=patience, isolation_level=None, check_same_thread=False)
    try:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA cache_size = -256")  # KB. A daemon would grow with the audit log.
        with db:
            db.execute("BEGIN IMMEDIATE")
            _migrate(db, len(MIGRATIONS))
    except BaseException:
        db.close()
        raise
    damage.note_made(file)
    return db


def _migrate(db: sqlite3.Connection, goal: int) -> None:
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise StateError("A newer Coherence wrote the local state. Upgrade this one.")
    for number, step in enumerate(MIGRATIONS[version:goal], version + 1):
        for statement in re.split(";(?! END)", step):
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {number}")


def _mend(file: Path, error: Exception | None) -> bool:
    """Replaces a damaged database by a new one with what can be read. False if it is sound."""

    def is_damaged() -> bool:
        return damage.was_emptied(file) or bool(error and damage.is_damaged(file, _migrate, error))

    if not is_damaged():
        return False
    try:
        with damage.holding(file.parent, alone=True):
            if is_damaged():  # Unless another process was quicker.
                aside = damage.set_aside(file)
                with closing(_open(file, 20)) as db:
                    damage.salvage(aside, db)
    except (OSError, sqlite3.Error) as fault:
        raise damage.explained(fault, file.parent) from fault
    return True


def read_state(root: Path, query: str, *values: object) -> list[Any]:
    """For commands, which a sandbox may keep from writing the state, or from it altogether."""
    with suppress(OSError, sqlite3.Error, StateError):
        return query_state(state_folder(root), query, *values)
    return []


def query_state(folder: Path, query: str, *values: object) -> list[Any]:
    file = folder / DATABASE

    def ask(access: str) -> list[Any]:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro{access}", uri=True)) as db:
            return db.execute(query, values).fetchall()

    # Reading a WAL database makes files beside it, unless it is open elsewhere or `immutable`.
    try:
        return ask("")
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if damage.is_suspect(error):
            _mend(file, error)
            return ask("")
    return ask("&immutable=1")
