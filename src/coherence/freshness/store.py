"""The tables of the state database that hold versions, views and calls under way."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from sqlite3 import Connection
from typing import Any, NamedTuple

from coherence.model.events import Actor
from coherence.workspace.snapshots import ABSENT, Snapshots
from coherence.workspace.state import State
from coherence.workspace.touches import Act

# Hosts say nothing of a call that was refused or interrupted, so a claim has to lapse.
CLAIM_SECONDS = 10
RETRY_SECONDS = 2  # How long it holds against an actor that it has refused once.
_REFUSED = "refused"  # In place of a call's id.
_AT_WORK_FOR = 3600  # After a write, for an actor that never says that it has stopped.
_CLOCK_TICK = 0.05  # Two writes this close can leave one stamp.
_UNSETTLED, _NO_FILE = 0, 1  # Stamps.
_KEPT_FOR = 30 * 24 * 3600


class File(NamedTuple):
    """A file as it was last observed."""

    path: str
    version: str
    stamp: int
    number: int  # Grows with each change, even one back to earlier content.
    writer: str  # An actor's id. Empty: outside any agent.
    name: str  # The writer's. Without one, the id of an actor whose command ran meanwhile.
    at: float  # When it changed.


class View(NamedTuple):
    """What one actor has of one file. A version here may be a blend: see `blend_of`."""

    actor: str
    path: str
    name: str  # The actor's.
    label: str
    seen: str  # The version that its reads and its own writes add up to.
    known: str  # The same, with the diffs that it was sent.
    loaded: str = ""  # The version that its host gave it as instructions.
    told: int = 0  # The file's number at the last notice.
    twin_of: str = ""  # If it is another worktree's copy: the path that the actor read.
    mark: int = 0  # For `twins`.
    at: float = 0


VIEW = ", ".join(View._fields)  # Its columns.


class Opening(NamedTuple):
    """A file at the start of a call."""

    path: str
    before: str
    proposed: str | None = None
    claims: bool = False  # The call replaces the whole file.
    at: float = 0


class Rival(NamedTuple):
    actor: str
    name: str
    was_met: bool  # Its claim has already refused the one who asks.


class Change(NamedTuple):
    path: str
    actor: str
    session: str
    name: str
    before: str | None  # None if nobody had looked.
    after: str
    at: float


def blend_of(snapshot: str, version: str) -> str:
    """Names a text that was never on disk: a version, with parts of later ones."""
    return f"{snapshot}~{base_of(version)}"


def leading(lines: int, goal: str, version: str) -> str:
    """Names a version, with the first lines of a later one that cannot be compared with it."""
    return blend_of(f"{goal}:{lines}", version)


def lines_led(version: str, goal: str) -> int:
    of, _, lines = snapshot_of(version).partition(":")
    return int(lines) if lines and of == goal else 0


def base_of(version: str) -> str:
    return version.rpartition("~")[2]


def snapshot_of(version: str) -> str:
    return version.partition("~")[0]


def stamp_of(path: str) -> int:
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return _NO_FILE
    return hash((status.st_ctime_ns, status.st_size, status.st_ino))


class Store:
    """For one thread. Each method is a transaction, unless it is called within `atomic`."""

    def __init__(self, state: State, snapshots: Snapshots) -> None:
        self._state, self.snapshots = state, snapshots
        self._db: Connection | None = None

    @contextmanager
    def atomic(self) -> Iterator[Connection]:
        if self._db:
            yield self._db
            return
        with self._state.transaction() as db:
            self._db = db
            try:
                yield db
            finally:
                self._db = None

    def run(self, query: str, *values: object) -> list[Any]:
        with self.atomic() as db:
            return db.execute(query, values).fetchall()

    def file(self, path: str) -> File | None:
        rows = self.run("SELECT * FROM files WHERE path = ?", path)
        return File(*rows[0]) if rows else None

    def observe(self, path: str) -> File:
        """The file as it is now. It is read only if its stamp has changed."""
        stamp, last = stamp_of(path), self.file(path)
        if last and last.stamp == stamp:
            return last
        began, version = time.time(), self.snapshots.take(path)
        with self.atomic():
            if stamp_of(path) != stamp:  # Another process may have noted a later version.
                stamp, version = _UNSETTLED, self.snapshots.take(path)
            changed_at = _changed_at(path)
            if version != ABSENT and changed_at > began - _CLOCK_TICK:
                stamp = _UNSETTLED
            last = self.file(path)
            if last and last.version == version:
                file = last._replace(stamp=stamp)
            else:
                # The writer's own hook may still be on its way.
                query = "SELECT actor, name FROM openings WHERE path = ? AND proposed = ?"
                writer, name = next(iter(self.run(query, path, version)), ("", ""))
                number = last.number + 1 if last else 1
                file = File(path, version, stamp, number, writer, name, changed_at)
            self.run("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", *file)
        return file

    def credit(self, actor: Actor, path: str, before: str | None, after: str) -> None:
        with self.atomic():
            query = "UPDATE files SET writer = ?, name = ? WHERE path = ? AND version = ?"
            self.run(query, actor.id, actor.name, path, after)
            change = Change(path, actor.id, actor.session, actor.name, before, after, time.time())
            self.run("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?)", *change)

    def last_change(self, path: str, since: float, not_by: str = "") -> Change | None:
        query = "SELECT * FROM changes WHERE path = ? AND at >= ? AND actor != ? ORDER BY at DESC"
        rows = self.run(f"{query} LIMIT 1", path, since, not_by)
        return Change(*rows[0]) if rows else None

    def changed_during(self, actor: str, file: File) -> None:
        query = "UPDATE files SET name = ? WHERE path = ? AND number = ? AND name = ''"
        self.run(query, actor, file.path, file.number)

    def are_own_edits_apart(self, actor: str, path: str, one: str, other: str) -> bool:
        """Whether doing and undoing the actor's changes leads from one version to the other."""
        query = """
            WITH RECURSIVE reached (version) AS (
                VALUES (?3) UNION
                SELECT iif(before = version, after, before) FROM reached, changes
                WHERE path = ?2 AND actor = ?1 AND version IN (before, after))
            SELECT 1 FROM reached WHERE version = ?4"""
        return bool(self.run(query, actor, path, one, other))

    def is_work_beside(self, actor: str, file: File) -> bool:
        """Whether it was written since the actor began, or by one that is still at work."""
        began = (
            "SELECT at FROM views WHERE actor = ?1 UNION SELECT at FROM touches WHERE actor = ?1"
        )
        if self.run(f"SELECT 1 FROM ({began}) WHERE at < ?2 LIMIT 1", actor, file.at):
            return True
        stopped = "SELECT 1 FROM touches WHERE actor = ? AND act = ? AND at > ? LIMIT 1"
        is_recent = file.at > time.time() - _AT_WORK_FOR
        return is_recent and not self.run(stopped, file.writer, Act.STOPPED, file.at)

    def view(self, actor: str, path: str) -> View | None:
        rows = self.run(f"SELECT {VIEW} FROM views WHERE actor = ? AND path = ?", actor, path)
        return View(*rows[0]) if rows else None

    def put(self, view: View) -> None:
        self.run(
            f"INSERT OR REPLACE INTO views ({VIEW}) VALUES ({', '.join('?' * len(view))})", *view
        )

    def open(self, actor: Actor, call: str, openings: Iterable[Opening]) -> None:
        now = time.time()
        if rows := [(actor.id, call, o.path, actor.name, *o[1:4], now) for o in openings]:
            with self.atomic() as db:
                query = "INSERT OR REPLACE INTO openings VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
                db.executemany(query, rows)

    def close(self, actor: str, call: str) -> dict[str, Opening]:
        query = "DELETE FROM openings WHERE actor = ? AND call = ?"
        rows = self.run(f"{query} RETURNING path, before, proposed, claims, at", actor, call)
        return {row[0]: Opening(*row) for row in rows}

    def rival(self, actor: str, file: File) -> Rival | None:
        """Another actor that is about to replace this very version."""
        rows = self.run(
            "SELECT claim.actor, claim.name, claim.at, ifnull(own.at > claim.at, 0) AS was_met "
            "FROM openings claim LEFT JOIN openings own "
            "ON (own.actor, own.call, own.path) = (?1, ?2, claim.path) "
            "WHERE claim.path = ?3 AND claim.before = ?4 AND claim.claims AND claim.actor != ?1 "
            "ORDER BY was_met",
            *(actor, _REFUSED, file.path, file.version),
        )
        for rival, name, at, was_met in rows:
            if 0 <= time.time() - at < (RETRY_SECONDS if was_met else CLAIM_SECONDS):
                return Rival(rival, name, bool(was_met))
        return None

    def give_way(self, actor: Actor, file: File) -> None:
        """Notes that a rival's claim has refused it."""
        self.open(actor, _REFUSED, [Opening(file.path, file.version)])

    def release(self, actor: str) -> None:
        self.run("UPDATE openings SET claims = 0 WHERE actor = ? AND claims", actor)

    def prune(self) -> None:
        self.snapshots.prune_hourly(self._drop_old)

    def _drop_old(self) -> set[str]:
        """Returns the versions that are still of use."""
        with self.atomic():
            old = time.time() - _KEPT_FOR
            idle = "SELECT actor FROM views GROUP BY actor HAVING max(at) < ?"
            self.run(f"DELETE FROM views WHERE actor IN ({idle})", old)
            self.run("DELETE FROM changes WHERE at < ?", old)
            self.run("DELETE FROM openings WHERE at < ?", time.time() - 24 * 3600)
            unviewed = "path NOT IN (SELECT path FROM views)"
            self.run(f"DELETE FROM files WHERE at < ? AND {unviewed}", old)
            query = "SELECT seen, known FROM views WHERE at > ?"
            rows = self.run(query, time.time() - 24 * 3600)
            rows += self.run("SELECT version FROM task_versions")
            return {snapshot_of(version) for row in rows for version in row}


def _changed_at(path: str) -> float:
    """A deletion changed the folder."""
    while not os.path.exists(path):
        path = os.path.dirname(path)
    try:
        return os.stat(path).st_ctime
    except FileNotFoundError:
        return time.time()
