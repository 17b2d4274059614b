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
from coherence.workspace.root import worktree_top
from coherence.workspace.state_damage import SetAsideError, StateError

DATABASE = "state.db"
_KEPT_FOR = 30 * 24 * 3600
_LONGEST_CALL = 600  # Seconds.

# Append a step to change the schema. A released step is never edited.
MIGRATIONS = (
    """
    CREATE TABLE pause (until REAL NOT NULL);
    CREATE TABLE told (actor TEXT, key TEXT, at REAL NOT NULL, PRIMARY KEY (actor, key));
    CREATE TABLE calls (
        root TEXT, actor TEXT, call TEXT, name TEXT NOT NULL, runs_coherence INTEGER NOT NULL,
        mark INTEGER NOT NULL, at REAL NOT NULL, PRIMARY KEY (root, actor, call));
    CREATE TABLE writes (
        root TEXT, version TEXT, actor TEXT NOT NULL, at REAL NOT NULL,
        PRIMARY KEY (root, version));
    CREATE TABLE rules (
        root TEXT, rule TEXT, meaning TEXT NOT NULL, mark INTEGER NOT NULL, verdict TEXT NOT NULL,
        PRIMARY KEY (root, rule));
    CREATE TABLE breaches (
        id INTEGER PRIMARY KEY AUTOINCREMENT, root TEXT NOT NULL, rule TEXT NOT NULL,
        kind TEXT NOT NULL, file TEXT NOT NULL, line INTEGER NOT NULL, symbol TEXT NOT NULL,
        text TEXT NOT NULL, cause TEXT NOT NULL, owner TEXT, at REAL NOT NULL);
    CREATE INDEX breaches_by_rule ON breaches (root, rule);
    CREATE INDEX breaches_by_owner ON breaches (root, owner);
    CREATE INDEX breaches_by_time ON breaches (root, at)
    """,
    """
    CREATE TABLE carried (session TEXT NOT NULL, text TEXT NOT NULL, at REAL NOT NULL);
    CREATE TABLE timings (event TEXT NOT NULL, ms REAL NOT NULL);
    CREATE TABLE cursors (actor TEXT PRIMARY KEY, position TEXT NOT NULL, at REAL NOT NULL)
    """,
    """
    CREATE TABLE crossings (
        work TEXT, path TEXT, actor TEXT, name TEXT NOT NULL, inside INTEGER NOT NULL,
        at REAL NOT NULL, PRIMARY KEY (work, path, actor))
    """,
    "ALTER TABLE calls ADD COLUMN words TEXT NOT NULL DEFAULT ''",
    """
    CREATE TABLE firings (
        root TEXT, actor TEXT, call TEXT, practice TEXT, trigger TEXT NOT NULL,
        ran INTEGER NOT NULL, at REAL NOT NULL, PRIMARY KEY (root, actor, call, practice))
    """,
    """
    CREATE TABLE touches (
        root TEXT NOT NULL, actor TEXT NOT NULL, session TEXT NOT NULL, name TEXT NOT NULL,
        act TEXT NOT NULL, path TEXT NOT NULL, at REAL NOT NULL)
    """,
    """
    CREATE TABLE weakenings (
        root TEXT, id TEXT, kind TEXT NOT NULL, subject TEXT NOT NULL, branch TEXT NOT NULL,
        earlier BLOB, owner TEXT, at REAL NOT NULL, PRIMARY KEY (root, id));
    CREATE TABLE confirmed (weakening TEXT NOT NULL);
    CREATE TABLE looks (root TEXT PRIMARY KEY, look BLOB NOT NULL)
    """,
    "ALTER TABLE calls ADD COLUMN session TEXT NOT NULL DEFAULT ''",
    """
    CREATE TABLE debts (root TEXT, key TEXT, actor TEXT, at REAL NOT NULL, PRIMARY KEY (root, key))
    """,
    """
    CREATE TABLE stops (
        root TEXT, session TEXT, body BLOB NOT NULL, at REAL NOT NULL, PRIMARY KEY (root, session));
    CREATE INDEX writes_by_session ON touches (session) WHERE act = 'wrote'
    """,
    """
    CREATE TABLE files (
        path TEXT PRIMARY KEY, version TEXT NOT NULL, stamp INTEGER NOT NULL,
        number INTEGER NOT NULL, writer TEXT NOT NULL, name TEXT NOT NULL, at REAL NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE openings (
        actor TEXT, call TEXT, path TEXT, name TEXT NOT NULL, before TEXT NOT NULL, proposed TEXT,
        claims INTEGER NOT NULL, at REAL NOT NULL, PRIMARY KEY (actor, call, path));
    CREATE INDEX openings_by_path ON openings (path);
    CREATE TABLE changes (
        path TEXT NOT NULL, actor TEXT NOT NULL, session TEXT NOT NULL, name TEXT NOT NULL,
        before TEXT, after TEXT NOT NULL, at REAL NOT NULL);
    CREATE INDEX changes_by_path ON changes (path, at)
    """,
    "CREATE TABLE passes (id TEXT PRIMARY KEY, shown TEXT, granted INTEGER, at REAL NOT NULL)",
    """
    CREATE TABLE views (
        actor TEXT NOT NULL, path TEXT NOT NULL, name TEXT NOT NULL, label TEXT NOT NULL,
        seen TEXT NOT NULL, known TEXT NOT NULL, loaded TEXT NOT NULL, told INTEGER NOT NULL,
        twin_of TEXT NOT NULL, mark INTEGER NOT NULL, at REAL NOT NULL,
        id INTEGER PRIMARY KEY AUTOINCREMENT, UNIQUE (actor, path));
    CREATE INDEX views_by_actor ON views (actor);
    CREATE INDEX views_by_pairing ON views (actor, twin_of, mark)
    """,
    """
    CREATE TABLE sightings (
        kind TEXT, root TEXT, path TEXT, version INTEGER, hits BLOB NOT NULL, at REAL NOT NULL,
        PRIMARY KEY (kind, root, path, version))
    """,
    """
    CREATE TABLE audit (
        seq INTEGER PRIMARY KEY, at TEXT NOT NULL, decision TEXT NOT NULL, rule TEXT NOT NULL,
        waiver TEXT NOT NULL, tool TEXT NOT NULL, subject TEXT NOT NULL, score INTEGER,
        host TEXT NOT NULL, session TEXT NOT NULL, actor TEXT NOT NULL, agent TEXT NOT NULL,
        call TEXT NOT NULL, folder TEXT NOT NULL, hash TEXT NOT NULL);
    CREATE INDEX audit_by_time ON audit (at);
    CREATE TRIGGER audit_unchanged BEFORE UPDATE ON audit
        BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
    CREATE TRIGGER audit_kept BEFORE DELETE ON audit
        BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END
    """,
    """
    CREATE TABLE creations (
        root TEXT, session TEXT, path TEXT, named INTEGER NOT NULL, at REAL NOT NULL,
        PRIMARY KEY (root, session, path))
    """,
    """
    CREATE TABLE tasks (
        id TEXT PRIMARY KEY, root TEXT NOT NULL, work TEXT NOT NULL, at REAL NOT NULL,
        body BLOB NOT NULL, start BLOB, report BLOB);
    CREATE TABLE task_sessions (task TEXT, session TEXT, PRIMARY KEY (task, session));
    CREATE TABLE task_steps (task TEXT NOT NULL, body BLOB NOT NULL);
    CREATE INDEX steps_by_task ON task_steps (task);
    CREATE TABLE task_versions (task TEXT, version TEXT, at REAL, PRIMARY KEY (task, version))
    """,
    """
    CREATE TABLE revisions (
        root TEXT, writer TEXT, number INTEGER NOT NULL, at REAL NOT NULL,
        PRIMARY KEY (root, writer))
    """,
    """
    CREATE TABLE edits (
        id TEXT PRIMARY KEY, root TEXT NOT NULL, status TEXT NOT NULL, at REAL NOT NULL,
        declared TEXT NOT NULL, highest_id INTEGER NOT NULL, body TEXT NOT NULL);
    CREATE INDEX edits_by_root ON edits (root, status);
    CREATE TABLE renders_off (root TEXT PRIMARY KEY)
    """,
    """
    ALTER TABLE timings ADD COLUMN session TEXT NOT NULL DEFAULT '';
    ALTER TABLE timings ADD COLUMN at REAL NOT NULL DEFAULT 0;
    CREATE TABLE outbox (
        subject TEXT PRIMARY KEY, installation TEXT NOT NULL, root TEXT NOT NULL,
        host TEXT NOT NULL, at REAL NOT NULL)
    """,
)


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
