"""What waits to be sent. Something is noted only while telemetry is on and allowed."""

import os
import subprocess
import sys
import time
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from coherence.telemetry.consent import Consent
from coherence.workspace.state import State

# Hosts do not all say when a session ends, and a defect is often classified a little later.
QUIET_SECONDS = 1800
_KEPT_SECONDS = 30 * 24 * 3600
_WAITING = """
    SELECT * FROM outbox WHERE installation = ? AND at <= ?
    AND subject NOT IN (SELECT session FROM timings WHERE at > ?) ORDER BY at"""


class Item(NamedTuple):
    subject: str  # A session's or a defect's id. It is never sent.
    installation: str
    root: str
    host: str  # Empty for a defect.
    at: float


def note(state: State, item: Item) -> None:
    with state.transaction() as db:
        stale = "DELETE FROM outbox WHERE installation != ? OR at < ?"
        db.execute(stale, (item.installation, time.time() - _KEPT_SECONDS))
        db.execute("INSERT OR IGNORE INTO outbox VALUES (?, ?, ?, ?, ?)", item)


def forget(state: State, *subjects: str) -> None:
    with state.transaction() as db:
        db.executemany("DELETE FROM outbox WHERE subject = ?", zip(subjects))


def waiting(state: State, consent: Consent, quiet: float = 0) -> list[Item]:
    """Those of which nothing has been heard for `quiet` seconds."""
    with state.transaction() as db:
        since = time.time() - quiet
        return [Item(*row) for row in db.execute(_WAITING, (consent.id, since, since))]


def calls_of(state: State, item: Item) -> list[tuple[str, float]]:
    with state.transaction() as db:
        query = "SELECT event, ms FROM timings WHERE session = ? AND at >= ?"
        return db.execute(query, (item.subject, item.at)).fetchall()


def send_if_due(state: State, consent: Consent, root: Path) -> None:
    """In a process of its own, which nobody waits for."""
    if waiting(state, consent, QUIET_SECONDS):
        sender = subprocess.Popen(
            [sys.executable, "-P", "-m", "coherence.telemetry.sender", os.fspath(root)],
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        Thread(target=sender.wait, daemon=True).start()  # Or a daemon would keep a zombie.
