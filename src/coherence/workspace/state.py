"""The user's private database: what each actor did and was told."""

import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import RLock
from typing import Any

from coherence.model.problems import UnavailableError
from coherence.workspace.folders import state_folder

DATABASE = "state.db"
_KEPT_FOR = 30 * 24 * 3600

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
)


class State:
    """One connection, safe to share between threads."""

    def __init__(self, root: Path, patience: float = 20) -> None:
        """`patience` is how many seconds to wait for another writer."""
        self._lock, self._writer = RLock(), os.urandom(8).hex()
        self._db = sqlite3.connect(
            state_folder(root) / DATABASE,
            timeout=patience,
            isolation_level=None,
            check_same_thread=False,
        )
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute("PRAGMA synchronous = NORMAL")
        self._migrate()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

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
        return int(self._db.execute(query, (root, self._writer)).fetchone()[0])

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
        self._db.close()

    def _migrate(self) -> None:
        with self.transaction() as db:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > len(MIGRATIONS):
                raise UnavailableError("A newer Coherence wrote the local state. Upgrade this one.")
            for number, step in enumerate(MIGRATIONS[version:], version + 1):
                for statement in re.split(";(?! END)", step):
                    db.execute(statement)
                db.execute(f"PRAGMA user_version = {number}")


def read_state(root: Path, query: str, *values: object) -> list[Any]:
    """For commands, which a sandbox may keep from writing the state, or from it altogether."""
    with suppress(OSError, sqlite3.Error):
        return query_state(state_folder(root), query, *values)
    return []


def query_state(folder: Path, query: str, *values: object) -> list[Any]:
    def ask(access: str) -> list[Any]:
        with closing(sqlite3.connect(f"{(folder / DATABASE).as_uri()}?{access}", uri=True)) as db:
            return db.execute(query, values).fetchall()

    # Reading a WAL database makes files beside it, unless it is open elsewhere or `immutable`.
    with suppress(sqlite3.Error):
        return ask("mode=ro")
    return ask("immutable=1")
