"""Where the last agent left off in this worktree: what it typed, and what its stop showed."""

import time
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from coherence.journal.refusals import check_texts
from coherence.journal.stamp import now, timestamp
from coherence.memory.files import check_within, read_text
from coherence.workspace.atomic import replace_file
from coherence.workspace.root import RECORDS_FOLDER
from coherence.workspace.state import State, read_state

# In the worktree, because that is all that an agent's sandbox lets a command write.
NOTE = f"{RECORDS_FOLDER}/local/handover.md"


class Note(Struct, frozen=True):
    text: str
    at: str


class Stop(Struct, frozen=True, kw_only=True):
    """How a session stood when it last stopped."""

    session: str
    host: str
    at: str = msgspec.field(default_factory=now)
    orders: tuple[tuple[str, str], ...] = ()  # The id and objective of each active one.
    files: tuple[str, ...] = ()  # Those that it changed, latest first.
    debts: tuple[str, ...] = ()  # Safe to show: the project's text in them is quoted.


def read_note(root: Path) -> Note | None:
    if not (text := read_text(root / NOTE, root)):
        return None
    return Note(text, timestamp(datetime.fromtimestamp((root / NOTE).stat().st_mtime, UTC)))


def write_note(root: Path, text: str) -> None:
    check_texts({"handover": text})
    file = root / NOTE
    for path in (file.with_name(".gitignore"), file):
        check_within(path, root)
    replace_file(file.with_name(".gitignore"), b"*\n")
    replace_file(file, f"{text.strip()}\n".encode())


def clear_note(root: Path) -> bool:
    check_within(root / NOTE, root)
    was_there = (root / NOTE).exists()
    (root / NOTE).unlink(missing_ok=True)
    return was_there


def keep_stop(state: State, root: Path, stop: Stop) -> None:
    row = str(root), stop.session, msgspec.json.encode(stop), time.time()
    with state.transaction() as db:
        if stop.orders or stop.files or stop.debts:
            db.execute("INSERT OR REPLACE INTO stops VALUES (?, ?, ?, ?)", row)
        else:  # A session that only looked around leaves the earlier handover standing.
            db.execute("DELETE FROM stops WHERE root = ? AND session = ?", row[:2])


def read_stops(root: Path, limit: int = -1) -> list[Stop]:
    """Newest first."""
    query = "SELECT body FROM stops WHERE root = ? ORDER BY at DESC LIMIT ?"
    return [
        msgspec.json.decode(row[0], type=Stop) for row in read_state(root, query, str(root), limit)
    ]
