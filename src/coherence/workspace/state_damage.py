"""Tells a damaged state database from one that is out of reach, and sets it aside."""

import fcntl
import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from coherence.model.problems import UnavailableError

Builder = Callable[[sqlite3.Connection, int], None]  # Makes the tables of one version.

_ASIDE, _UNTOLD, _MADE = "damaged-", "state.untold", "state.made"
_BROKEN = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_IOERR_SHORT_READ")
_COLUMNS = (
    "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
    "WHERE t.type = 'table' AND t.name NOT GLOB 'sqlite_*' ORDER BY c.cid"
)
# Half of these would blame the wrong agent or spend a pass twice. Work makes them again.
_NOT_SALVAGED = frozenset(
    {"told", "calls", "writes", "rules", "breaches", "looks", "debts", "revisions", "passes"}
    | {"files", "views", "openings", "sightings"}
)
_WIDEST_GAP = 5000  # Rows that cannot be read, before the rest of their table is given up.
_own_finds: set[Path] = set()  # The folders in which this process has set a database aside.


class StateError(UnavailableError):
    """The state cannot be used now."""


class SetAsideError(StateError):
    """The state was damaged. There is a new one, so the same work can be tried again."""


def explained(error: Exception, folder: Path) -> StateError:
    code = getattr(error, "sqlite_errorname", "")
    cause, mend = str(getattr(error, "strerror", None) or error), "Check that folder and its disk"
    nearest = next(each for each in (folder, *folder.parents) if os.path.exists(each))
    if code == "SQLITE_FULL" or shutil.disk_usage(nearest).free < 2**16:
        cause, mend = "the disk is full", "Free some space"
    elif code.startswith("SQLITE_BUSY"):
        cause, mend = "another process keeps it locked", "Try again"
    elif code.startswith("SQLITE_READONLY") or not os.access(nearest, os.W_OK):
        cause, mend = "it is read-only", "Make it writable, or set XDG_STATE_HOME"
    return StateError(f"The local state in {folder} cannot be written: {cause}. {mend}.")


def is_suspect(error: Exception) -> bool:
    """As opposed to a full disk, a lock or a refused statement."""
    code = getattr(error, "sqlite_errorname", "")
    return _is_proof(error) or code == "SQLITE_ERROR"


def _is_proof(error: Exception) -> bool:
    code, text = getattr(error, "sqlite_errorname", ""), str(error)
    is_garbled = isinstance(error, UnicodeDecodeError) or text.startswith("Could not decode")
    return code.startswith(_BROKEN) or is_garbled or text == "unsupported file format"


def is_damaged(file: Path, build: Builder, error: Exception) -> bool:
    """Asks a new connection: the error may have come from an old one, or from our own query."""
    try:
        with closing(_reading(file)) as db, closing(sqlite3.connect(":memory:")) as model:
            db.execute("BEGIN")
            build(model, db.execute("PRAGMA user_version").fetchone()[0])
            if (found := set(db.execute(_COLUMNS))) < set(model.execute(_COLUMNS)) | found:
                return True
            if not _is_proof(error):
                return False
            if db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                return True
            for table in {table for table, _ in found}:
                for _ in db.execute(f'SELECT * FROM "{table}"'):  # Text may not be UTF-8.
                    pass
    except (sqlite3.Error, UnicodeDecodeError) as fault:
        return _is_proof(fault)
    return False


def was_emptied(file: Path) -> bool:
    """SQLite would take a file that was cut to nothing for a new one."""
    try:
        return file.stat().st_size == 0 and file.with_name(_MADE).exists()
    except FileNotFoundError:
        file.with_name(_MADE).unlink(missing_ok=True)
        return False


def note_made(file: Path) -> None:
    with suppress(OSError):
        file.with_name(_MADE).touch(exist_ok=False)


@contextmanager
def holding(folder: Path, alone: bool) -> Iterator[None]:
    """Nobody may open the database while its three files are being moved."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        yield
    finally:
        os.close(descriptor)


def set_aside(file: Path) -> Path:
    """Call it `holding` the folder alone. Returns where the file now is."""
    aside = file.with_name(f"{_ASIDE}{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}")
    aside.mkdir()
    file.with_name(_UNTOLD).touch()
    _own_finds.add(file.parent)
    for name in (f"{file.name}-shm", f"{file.name}-wal", file.name):
        with suppress(FileNotFoundError):
            file.with_name(name).rename(aside / name)
    file.with_name(_MADE).unlink(missing_ok=True)
    return aside / file.name


def salvage(damaged: Path, db: sqlite3.Connection) -> None:
    """Copies each row that can still be read."""
    with suppress(sqlite3.Error), closing(_reading(damaged)) as old, db:
        old.execute("PRAGMA writable_schema = ON")  # Or a file that was cut short is refused whole.
        db.execute("BEGIN IMMEDIATE")
        tables: dict[str, list[str]] = {}
        for table, column in db.execute(_COLUMNS):
            tables.setdefault(table, []).append(f'"{column}"')
        for table in tables.keys() - _NOT_SALVAGED:
            marks = ", ".join("?" * len(tables[table]))
            for row in _readable_rows(old, table, ", ".join(tables[table])):
                with suppress(sqlite3.IntegrityError):
                    db.execute(f"INSERT INTO {table} VALUES ({marks})", row)


def _readable_rows(db: sqlite3.Connection, table: str, names: str) -> Iterator[list[object]]:
    query = f"SELECT rowid, {names} FROM {table} WHERE rowid >= ? ORDER BY rowid LIMIT 1"
    wanted = misses = 0
    while misses < _WIDEST_GAP and wanted < 2**62:
        try:
            found = db.execute(query, (wanted,)).fetchone()
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if not _is_proof(error) or getattr(error, "sqlite_errorname", "") == "SQLITE_NOTADB":
                return
            wanted, misses = wanted + 1, misses + 1
            continue
        if found is None or found[0] < wanted:
            return
        wanted, misses = found[0] + 1, 0
        if not any(isinstance(value, str) and "\0\0" in value for value in found):  # Cut off.
            yield found[1:]


def _reading(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, isolation_level=None)


def kept_aside(folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted(folder.glob(f"{_ASIDE}*"), key=os.path.getmtime)


def news_of_own_finds() -> list[str]:
    return list(filter(None, map(news_of_damage, _own_finds)))


def news_of_damage(folder: Path) -> str:
    """Only the first to ask is told."""
    try:
        os.unlink(f"{folder}/{_UNTOLD}")
    except OSError:
        return ""
    return (
        f"The local state was damaged. It is kept in {(kept_aside(folder) or [folder])[-1]}, and "
        "work goes on with what could be read of it. The records in the repository are untouched. "
        "`coherence audit verify` says whether the audit log lost entries."
    )
