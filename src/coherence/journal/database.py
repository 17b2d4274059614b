"""The index's SQLite file. Whatever happens to it, work goes on in another."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from coherence.journal.cache import cache_file, spare_folder
from coherence.journal.shards import DECODING_ERRORS
from coherence.journal.stamp import now
from coherence.model.problems import UnavailableError
from coherence.workspace.git import in_main_checkout

T = TypeVar("T")

# A record's `place` is its file's number times SPAN, plus its position in the file. So a file's
# records are a range of rows, and no number is used twice.
SPAN = 1 << 32
_SUFFIX = "index-2.db"  # Change it with the schema.
_TABLES = """
    CREATE TABLE files (
        number INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB UNIQUE, size, changed,
        read, checksum, lines, records DEFAULT 0, searchable DEFAULT 0);
    CREATE TABLE records (place INTEGER PRIMARY KEY, here, id, kind, at, session, topic, body);
    CREATE TABLE sessions (session, file, PRIMARY KEY (session, file)) WITHOUT ROWID;
    CREATE TABLE paths (anchor, place, pattern, PRIMARY KEY (anchor, place, pattern)) WITHOUT ROWID;
    CREATE TABLE damage (place INTEGER, problem);
    CREATE TABLE unsettled (kind, id, PRIMARY KEY (kind, id)) WITHOUT ROWID;
    CREATE TABLE departed (id, at, PRIMARY KEY (id, at)) WITHOUT ROWID;
    CREATE TABLE arrivals (number INTEGER PRIMARY KEY, id, at);
    CREATE TABLE build (name, last_arrival);
    CREATE VIRTUAL TABLE words USING fts5(
        text, content = '', tokenize = 'porter unicode61 remove_diacritics 2')
"""
# Made after the first records are in, which is several times faster.
_INDEXES = """
    CREATE INDEX by_id ON records (id);
    CREATE INDEX by_kind ON records (kind, at);
    CREATE INDEX by_topic ON records (topic, kind) WHERE topic IS NOT NULL
"""
_FAULTS = (sqlite3.Error, OSError, *DECODING_ERRORS)
_OUT_OF_REACH = ("READONLY", "CANTOPEN", "PERM", "BUSY", "FULL", "IOERR")


class Database:
    """In the cache folder; failing that a copy in the temporary folder, or in memory."""

    def __init__(self, root: Path) -> None:
        self._root, self._cached = root, cache_file(root, _SUFFIX)
        self._db: sqlite3.Connection | None = None
        self._file: Path | None = None

    def run(self, work: Callable[[sqlite3.Connection, bool], T]) -> T:
        """`work` is told whether its connection is new, and so may be behind the records."""
        if self._db:
            with suppress(*_FAULTS):
                return work(self._db, False)
        for place in (self._in_cache, self._in_spare_folder, self._in_memory):
            for _ in range(2):
                self.close()
                try:
                    self._db = place()
                    return work(self._db, True)
                except _FAULTS as error:
                    fault = error
                    if not self._discard(error):
                        break
        raise UnavailableError(f"The records cannot be read: {fault}.") from fault

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db = self._file = None

    def _discard(self, error: Exception) -> bool:
        """Removes a corrupt file."""
        code = getattr(error, "sqlite_errorname", "")
        if not self._file or isinstance(error, OSError) or any(c in code for c in _OUT_OF_REACH):
            return False
        with suppress(OSError):
            self._file.unlink(missing_ok=True)
            return True
        return False

    def _in_cache(self) -> sqlite3.Connection:
        self._cached.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._cached.exists() and (main := in_main_checkout(self._root)) != self._root:
            self._start_from(cache_file(main, _SUFFIX))
        return self._connect(self._cached)

    def _start_from(self, other: Path) -> None:
        """A new worktree has nearly the same records, and copying is several times faster."""
        draft = self._cached.with_suffix(f".{os.urandom(4).hex()}.tmp")
        with suppress(OSError, sqlite3.Error):
            with closing(_seeded(self._connect(draft), other)) as db:
                db.execute("UPDATE build SET (name, last_arrival) = (?, ?)", new_build())
            os.link(draft, self._cached)  # Unlike a rename, this spares one made meanwhile.
        draft.unlink(missing_ok=True)

    def _in_spare_folder(self) -> sqlite3.Connection:
        file = spare_folder() / self._cached.name
        if file.exists():
            return self._connect(file)
        draft = file.with_suffix(f".{os.urandom(4).hex()}.tmp")
        with closing(_seeded(self._connect(draft), self._cached)):
            draft.replace(file)
        return self._connect(file)

    def _in_memory(self) -> sqlite3.Connection:
        return _seeded(self._connect(None), self._cached)

    def _connect(self, file: Path | None) -> sqlite3.Connection:
        self._file = file
        # Not in WAL mode, in which even reading needs a folder that can be written to.
        db = sqlite3.connect(
            file or ":memory:", timeout=20, isolation_level=None, check_same_thread=False
        )
        db.execute("PRAGMA page_size = 16384")
        db.execute("PRAGMA synchronous = NORMAL")
        return db


def _seeded(db: sqlite3.Connection, source: Path) -> sqlite3.Connection:
    uri = f"{source.as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as original:
        original.execute("SELECT * FROM build")  # Raises where a copy would wait for ever.
        original.backup(db)
    return db


def new_build() -> tuple[str, str]:
    """A row of `build`. The name tells the feed that earlier positions mean nothing here."""
    return os.urandom(6).hex(), now()


@contextmanager
def transaction(db: sqlite3.Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    with db:
        db.execute(f"BEGIN {mode}")
        yield


def is_built(db: sqlite3.Connection) -> bool:
    return bool(db.execute("PRAGMA user_version").fetchone()[0])


@contextmanager
def building(db: sqlite3.Connection) -> Iterator[None]:
    for statement in _TABLES.split(";"):
        db.execute(statement)
    yield
    for statement in _INDEXES.split(";"):
        db.execute(statement)
    db.execute("PRAGMA user_version = 1")
