"""Reads a log. It is named by its state folder, since its repository may be gone."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from coherence.audit.entry import FIELDS, Entry
from coherence.audit.log import append
from coherence.model.problems import UnavailableError
from coherence.workspace.folders import state_folder, state_home
from coherence.workspace.state import DATABASE, query_state

_PAGE = 5000
# Whatever was put into a row, it comes out as the types that `Entry` declares.
_COLUMNS = ", ".join(
    f"CAST({name} AS {'INTEGER' if name in ('seq', 'score') else 'TEXT'})" for name in FIELDS
)


class Filter(NamedTuple):
    since: str = ""
    until: str = ""
    decision: str = ""
    rule: str = ""  # `*` stands for any text.
    tool: str = ""
    host: str = ""
    session: str = ""  # Its start, or a subagent's.
    agent: str = ""
    words: str = ""

    def sql(self) -> tuple[str, list[object]]:
        given = {name: text for name, value in self._asdict().items() if (text := value.strip())}
        tests = [_TESTS[name].replace("?", f"?{n}") for n, name in enumerate(given, 1)]
        return " AND ".join(tests) or "1", list(given.values())


_TESTS = {
    "since": "at >= ?",
    "until": "at < ?",
    "decision": "decision = ?",
    "rule": "(lower(rule) GLOB lower(?) OR lower(rule) GLOB lower(?) || '.*')",
    "tool": "tool = ? COLLATE NOCASE",
    "host": "host = ? COLLATE NOCASE",
    "session": "(instr(session, ?) = 1 OR instr(actor, ?) = 1)",
    "agent": "agent = ? COLLATE NOCASE",
    "words": "instr(lower(subject || ' ' || rule), lower(?))",
}
EVERYTHING = Filter()


def log_of(root: Path) -> Path:
    append(root)
    return state_folder(root)


def every_log() -> list[Path]:
    return sorted(path.parent for path in state_home().glob(f"*/{DATABASE}"))


def ask(log: Path, query: str, *values: object) -> list[Any]:
    """A log that cannot be read never passes for an empty one."""
    try:
        has_table = "SELECT 1 FROM sqlite_master WHERE name = 'audit'"
        is_there = (log / DATABASE).exists() and query_state(log, has_table)
        return query_state(log, query, *values) if is_there else []
    except sqlite3.Error as error:
        raise UnavailableError(f"The audit log in {log} cannot be read: {error}.") from error


def entries(log: Path, only: Filter = EVERYTHING, after: int = -(2**63)) -> Iterator[Entry]:
    """Oldest first, a page at a time."""
    where, values = only.sql()
    query = f"SELECT {_COLUMNS} FROM audit WHERE {where} AND seq > ? ORDER BY seq LIMIT {_PAGE}"
    while rows := ask(log, query, *values, after):
        yield from (Entry(*row) for row in rows)
        after = rows[-1][0]


def latest(log: Path, only: Filter, limit: int) -> list[Entry]:
    """Newest first."""
    where, values = only.sql()
    query = f"SELECT {_COLUMNS} FROM audit WHERE {where} ORDER BY seq DESC LIMIT ?"
    return [Entry(*row) for row in ask(log, query, *values, limit)]
