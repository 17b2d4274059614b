"""Answers questions about the journal and the work orders without reading them all.

A question is about this worktree's records unless it says that it sees the others' too.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection, Cursor
from threading import RLock, Thread
from typing import NamedTuple, TypeVar, cast

import msgspec

from coherence.journal import feed, paths, search
from coherence.journal.database import SPAN, Database, transaction
from coherence.journal.feed import Arrivals
from coherence.journal.ingest import synchronise
from coherence.journal.orders import ACTIVE, Order, fold_orders
from coherence.journal.records import (
    DECODER,
    KINDS,
    Decision,
    Defect,
    Enactment,
    Escalation,
    Kind,
    Lesson,
    Record,
    kind_name,
    references,
)
from coherence.journal.sources import Sources
from coherence.model.problems import CoherenceError, Problem

T = TypeVar("T")

_STANDS = "NOT EXISTS (SELECT 1 FROM records WHERE topic = r.id AND kind = 'retraction' AND here)"
_IS_PROSE = "coalesce(topic, '') NOT LIKE '% baseline'"
_WORK = "('move', 'owner', 'completion')"
_RANKED = 10_000  # A word in more records than this tells them apart poorly, and is slow to rank.


class Filter(NamedTuple):
    kinds: Collection[str] = ()
    session: str | None = None
    agent: str | None = None
    work: str | None = None
    since: str | None = None  # A time, as records write it.
    standing: bool = False  # Not retracted.
    prose: bool = False  # Not a baseline.


class Index:
    """Safe to share between threads. With `watch`, a refresh that finds nothing is nearly free."""

    def __init__(self, root: Path, watch: bool = False) -> None:
        self._root, self._lock = root, RLock()
        self._database, self._sources = Database(root), Sources(root, watch)
        self._is_behind = True
        self.version = 0  # Changes whenever the records may have.
        self._active: list[Order] | None = None

    def refresh(self) -> None:
        with self._lock:
            if self._sources.look() or self._is_behind:
                self._is_behind = True
                self._run(lambda db: None, has_looked=True)

    def refresh_soon(self) -> None:
        """For a command that is about to wait for git. The next question reports any failure."""

        def quietly() -> None:
            with suppress(CoherenceError, OSError):
                self.refresh()

        Thread(target=quietly).start()

    def close(self) -> None:
        with self._lock:
            self._database.close()
            self._sources.close()

    def get(self, id: str, anywhere: bool = False) -> Record | None:
        """The latest, should two records share an id."""
        found = self._select("records r WHERE id = ? AND (here OR ?)", id, anywhere)
        return found[-1] if found else None

    def answers(self, id: str, anywhere: bool = False) -> list[Record]:
        """The standing records that answer or classify this one, oldest first."""
        return self.answers_to([id], anywhere)

    def answers_to(self, ids: Collection[str], anywhere: bool = False) -> list[Record]:
        topics = "topic IN (SELECT value FROM json_each(?))"
        where = f"records r WHERE {topics} AND (here OR ?) AND {_STANDS}"
        return self._select(where, msgspec.json.encode(list(ids)).decode(), anywhere)

    def citing(self, id: str) -> list[Record]:
        """The records that cite this one, answer it or are bound to it, oldest first."""
        found = self._select("records r WHERE here AND instr(body, ?)", f'"{id}"'.encode())
        return [record for record in found if id in references(record)]

    def latest(self, kind: type[Kind], limit: int, session: str | None = None) -> list[Kind]:
        """Those that nobody has retracted, newest first. Baselines are left out."""
        found = self.records(Filter([kind_name(kind)], session, standing=True, prose=True), limit)
        return cast(list[Kind], found[::-1])

    def standing(self, kind: type[Kind], since: str | None = None) -> list[Kind]:
        """All that nobody has retracted, oldest first."""
        return cast(list[Kind], self.records(Filter([kind_name(kind)], since=since, standing=True)))

    def records(self, only: Filter, limit: int | None = None) -> list[Record]:
        """The last `limit` of them, oldest first."""
        # Each kind has its own stretch of the index, in order of time.
        kinds = [only.kinds] if only.session else [[kind] for kind in only.kinds or KINDS]
        source = "records r"
        if only.session:
            span = f"place BETWEEN file * {SPAN} AND (file + 1) * {SPAN} - 1"
            source = (
                f"sessions s CROSS JOIN records r NOT INDEXED ON {span} AND s.session = r.session"
            )
        found: list[Record] = []
        for some in kinds:
            condition, values = _condition(only._replace(kinds=some))
            found += self._select(
                f"{source} WHERE {condition} ORDER BY at DESC", *values, most=limit
            )
        found = _in_order(found)
        return found if limit is None else found[max(0, len(found) - limit) :]

    def about(self, path: str, below: bool = False) -> list[Decision | Defect | Lesson]:
        """The standing ones on a root-relative path or above it, oldest first."""
        path = paths.clean(path)
        above = paths.at_and_above(path)
        query = f"SELECT place, anchor, pattern FROM paths WHERE anchor IN ({_marks(above)})"
        bounds = (
            () if not below else ("", "\U0010ffff") if path == "." else (f"{path}/", f"{path}0")
        )
        query += " OR (anchor >= ? AND anchor < ?)" if below else ""
        places = {
            place
            for place, anchor, pattern in self._run(
                lambda db: db.execute(query, (*above, *bounds)).fetchall()
            )
            if paths.covers(pattern, path) or (below and paths.covers(path, anchor))
        }
        where = f"records r WHERE place IN ({', '.join(map(str, places))}) AND {_STANDS}"
        return cast(list[Decision | Defect | Lesson], self._select(where) if places else [])

    def search(self, words: str, limit: int = 20, only: Filter | None = None) -> list[Record]:
        """Best first, from among the matches that were taken in last."""
        match = search.expression(words)
        condition, values = _condition(only or Filter())
        query = f"""
            SELECT place FROM (
                SELECT place, at, rank FROM words CROSS JOIN records r ON place = words.rowid
                WHERE words MATCH ? AND {condition}
                ORDER BY words.rowid DESC LIMIT {max(_RANKED, limit)})
            ORDER BY rank, at DESC"""

        def best(db: Connection) -> list[Record]:
            search.fill(db)  # Here, since a damaged index is made anew for a second try.
            with transaction(db, "DEFERRED"):
                places = [place for (place,) in db.execute(query, (match, *values))]
                bodies = "SELECT body FROM json_each(?) CROSS JOIN records ON place = value"
                return _decoded(db.execute(bodies, (str(places),)), limit)

        return self._run(best)

    def enactments(self, practice: str | None = None) -> list[Enactment]:
        """The standing ones of a practice, or of all, oldest first."""
        if practice is None:
            return self.standing(Enactment)
        return [record for record in self.answers(practice) if isinstance(record, Enactment)]

    def open_escalations(self) -> list[Escalation]:
        """Neither acknowledged nor retracted, in any worktree, oldest first."""
        where = "unsettled u CROSS JOIN records r USING (id) WHERE u.kind = 'escalation'"
        return [record for record in self._select(where) if isinstance(record, Escalation)]

    def orders(self) -> list[Order]:
        """Oldest first. Each is as the records of every worktree leave it."""
        return self._orders("SELECT id FROM records WHERE kind = 'order' AND here")

    def order(self, id: str) -> Order | None:
        """From any worktree."""
        return next(iter(self._orders("SELECT ?1", id)), None)

    def active_orders(self) -> list[Order]:
        """Of every worktree, oldest first."""
        with self._lock:
            if self._active is None or self._is_behind:
                unfinished = self._orders("SELECT id FROM unsettled WHERE kind = 'order'")
                self._active = [order for order in unfinished if order.state == ACTIVE]
            return list(self._active)

    def position(self) -> str:
        """The end of the feed. Keep it, and pass it to `arrived_after`."""
        return self._run(feed.position)

    def arrived_after(self, position: str, not_by: str | None = None, limit: int = 12) -> Arrivals:
        """What sessions other than `not_by` have recorded since, in any worktree."""
        return self._run(lambda db: feed.arrived_after(db, position, not_by, limit))

    def damage(self) -> list[Problem]:
        query, decoder = "SELECT problem FROM damage", msgspec.json.Decoder(Problem)
        return self._run(lambda db: sorted(decoder.decode(row[0]) for row in db.execute(query)))

    def _orders(self, ids: str, *values: object) -> list[Order]:
        where = f"""records r WHERE id IN ({ids}) AND +kind = 'order' UNION ALL
            SELECT body FROM records WHERE topic IN ({ids}) AND +kind IN {_WORK}"""
        return fold_orders(self._select(where, *values), self._root)

    def _select(self, source: str, *values: object, most: int | None = None) -> list[Record]:
        query = f"SELECT body FROM {source}"
        return _in_order(self._run(lambda db: _decoded(db.execute(query, values), most)))

    def _run(self, work: Callable[[Connection], T], has_looked: bool = False) -> T:
        def level_first(db: Connection, is_new: bool) -> T:
            if is_new or self._is_behind:
                self._is_behind, self._active = True, None
                if not has_looked:
                    self._sources.look()
                synchronise(db, self._root, self._sources)
                self._is_behind, self.version = False, self.version + 1
            return work(db)

        with self._lock:
            return self._database.run(level_first)


def _condition(only: Filter) -> tuple[str, list[str]]:
    tests = {
        "r.session = ?": only.session,
        "json_extract(CAST(body AS TEXT), '$.agent') = ?": only.agent,
        "json_extract(CAST(body AS TEXT), '$.work') = ?": only.work,
        "at >= ?": only.since,
    }
    given = {test: value for test, value in tests.items() if value is not None}
    kinds = [f"kind IN ({_marks(only.kinds)})"] if only.kinds else []
    flags = [*[_STANDS] * only.standing, *[_IS_PROSE] * only.prose]
    return " AND ".join(["here", *given, *kinds, *flags]), [*given.values(), *only.kinds]


def _marks(values: Collection[object]) -> str:
    return ", ".join("?" * len(values))


def _decoded(rows: Cursor, most: int | None) -> list[Record]:
    """Each record once: a union merge repeats lines, and worktrees repeat files."""
    found: dict[tuple[str, str], Record] = {}
    for row in rows:
        if len(found) == most:
            break
        record = DECODER.decode(row[0])
        found.setdefault((record.id, record.at), record)
    rows.close()  # An unfinished query would keep writers out.
    return list(found.values())


def _in_order(records: list[Record]) -> list[Record]:
    return sorted(records, key=lambda record: (record.at, record.id))
