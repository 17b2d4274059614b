"""Remembers each breach of a rule, and which versions of which files brought it about.

It lives in the database, so that who did what survives the daemon.
"""

import json
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import NamedTuple

from coherence.code.codebase import is_code
from coherence.enforcement.project import Project
from coherence.enforcement.report import Line, Result
from coherence.journal.runs import Verdict
from coherence.lifecycle.matching import pair
from coherence.spec.values import SPEC_SUFFIX
from coherence.workspace.base import Commit
from coherence.workspace.git import is_repository
from coherence.workspace.state import State

BYPASS, POSSIBLE, UNCHECKED = "bypass", "possible", "unchecked"
_MOST_CAUSES = 200
_COLUMNS = "id, rule, kind, owner, file, line, symbol, text"


class Breach(NamedTuple):
    id: int
    rule: str
    kind: str
    owner: str | None
    place: Line


class _Past(NamedTuple):
    """Read when first needed, and once for all the rules."""

    changed_since: Callable[[int], set[str]]
    committed: Callable[[], dict[str, str]]


class Ledger:
    def __init__(self, project: Project, state: State) -> None:
        self._project, self._state, self._root = project, state, str(project.root)
        self._settled: dict[str, Result] = {}
        self._seen = (-1, 0, False)  # The state's revision, the tree's mark, and completeness.

    def settle(self, results: Collection[Result]) -> None:
        """Brings the ledger in line with a check."""
        project = self._project
        with self._state.transaction() as db:
            revision = self._state.revision(self._root)
            if revision != self._seen[0]:
                self._settled = {}  # Another process has written.
            now = {result.address: result for result in results}
            seen = revision, project.search.tree.mark, project.is_complete
            if now == self._settled and seen == self._seen:
                return
            self._state.revise(self._root)
            known = {
                row[0]: row[1:]
                for row in db.execute(
                    "SELECT rule, meaning, mark FROM rules WHERE root = ?", (self._root,)
                )
            }
            latest = max((mark for _, mark in known.values()), default=0)
            unsettled = [r for address, r in now.items() if r != self._settled.get(address)]
            past = _Past(cache(self._changed_since), cache(lambda: self._committed(unsettled)))
            for result in unsettled:
                self._settle_rule(db, result, past, *known.get(result.address, ("", latest)))
            for gone in known.keys() - now.keys():
                db.execute("DELETE FROM rules WHERE root = ? AND rule = ?", (self._root, gone))
                db.execute("DELETE FROM breaches WHERE root = ? AND rule = ?", (self._root, gone))
            # Changes stay in question until every file that they could affect has been checked.
            searched = [r.address for r in results if r.is_resolved and project.is_complete]
            db.executemany(
                "UPDATE rules SET mark = ? WHERE root = ? AND rule = ?",
                [(project.search.tree.mark, self._root, address) for address in searched],
            )
        self._settled, self._seen = now, seen

    def mark(self) -> int:
        """How far changes had been checked, on the tree's clock."""
        with self._state.transaction() as db:
            row = db.execute("SELECT max(mark) FROM rules WHERE root = ?", (self._root,)).fetchone()
        return int(row[0] or 0)

    def credit(self, actor: str, paths: Iterable[str], since: float) -> None:
        """Notes that an actor wrote these files as they now are, and so owns what they caused."""
        versions = [(self._root, self._version(p), actor, time.time()) for p in paths]
        with self._state.transaction() as db:
            db.executemany("INSERT OR IGNORE INTO writes VALUES (?, ?, ?, ?)", versions)
            # Another actor's hook may have found them first.
            query = "SELECT id, cause FROM breaches WHERE root = ? AND at >= ? AND owner IS NULL"
            for id, cause in db.execute(query, (self._root, since)).fetchall() if versions else ():
                owner = self._owner(db, json.loads(cause))
                db.execute("UPDATE breaches SET owner = ? WHERE id = ?", (owner, id))

    def concerning(self, actor: str, since: float) -> list[Breach]:
        """Those that the actor owns, and any that appeared since a time."""
        query = (
            f"SELECT {_COLUMNS} FROM breaches WHERE root = ?1 AND owner = ?2 UNION "
            f"SELECT {_COLUMNS} FROM breaches WHERE root = ?1 AND at >= ?3 "
            "ORDER BY rule, file, line"
        )
        with self._state.transaction() as db:
            return list(map(_breach, db.execute(query, (self._root, actor, since))))

    def unchecked(self) -> list[Breach]:
        """The rules that could not be checked, whoever caused that."""
        query = f"SELECT {_COLUMNS} FROM breaches WHERE root = ? AND kind = ? ORDER BY rule"
        with self._state.transaction() as db:
            return list(map(_breach, db.execute(query, (self._root, UNCHECKED))))

    def changed_verdicts(self, results: Collection[Result]) -> dict[str, str]:
        """By rule, the verdict that a new one replaces. Each change is handed out once."""
        with self._state.transaction() as db:
            known = dict(
                db.execute("SELECT rule, verdict FROM rules WHERE root = ?", (self._root,))
            )
            changed = [
                r for r in results if known.get(r.address, r.entry.verdict) != r.entry.verdict
            ]
            db.executemany(
                "UPDATE rules SET verdict = ? WHERE root = ? AND rule = ?",
                [(r.entry.verdict.value, self._root, r.address) for r in changed],
            )
        return {result.address: known[result.address] for result in changed}

    def _settle_rule(
        self, db: sqlite3.Connection, result: Result, past: _Past, meaning: str, mark: int
    ) -> None:
        key = self._root, result.address
        origin = result.entry.origin
        means = json.dumps([result.protects, result.doors, origin and origin.exempt])
        old = list(
            map(
                _breach,
                db.execute(f"SELECT {_COLUMNS} FROM breaches WHERE root = ? AND rule = ?", key),
            )
        )

        def cause_of(place: Line, kind: str) -> Collection[str]:
            is_edited = place.file in past.changed_since(mark)
            if meaning == means:
                return [place.file] if is_edited else past.changed_since(mark)
            # The rule is new here, so only what git has not seen can be anyone's.
            if not is_edited or kind == UNCHECKED:
                return []
            return [] if place.text in past.committed().get(place.file, "") else [place.file]

        owners = [
            self._insert(db, key, kind, place, cause_of(place, kind), is_first_look=not mark)
            for kind, places in _places(result).items()
            for place in self._carry_over(db, [b for b in old if b.kind == kind], places)
        ]
        first_verdict = Verdict.PASS if any(owners) else result.entry.verdict
        db.execute(
            "INSERT INTO rules VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET meaning = excluded.meaning",
            (*key, means if result.is_resolved else meaning, mark, first_verdict.value),
        )

    def _carry_over(
        self, db: sqlite3.Connection, old: list[Breach], places: tuple[Line, ...]
    ) -> list[Line]:
        """Moves the breaches that persist and drops those that ended. Returns the new places."""
        pairs = pair([breach.place for breach in old], places)
        for new, index in pairs.items():
            if (place := places[new]) != old[index].place:
                db.execute(
                    "UPDATE breaches SET file = ?, line = ?, symbol = ?, text = ? WHERE id = ?",
                    (place.file, place.line, place.symbol, place.text, old[index].id),
                )
        ended = set(range(len(old))) - set(pairs.values())
        db.executemany("DELETE FROM breaches WHERE id = ?", [(old[index].id,) for index in ended])
        return [place for index, place in enumerate(places) if index not in pairs]

    def _insert(
        self,
        db: sqlite3.Connection,
        key: tuple[str, str],
        kind: str,
        place: Line,
        cause: Collection[str],
        is_first_look: bool,
    ) -> str | None:
        """Returns its owner."""
        versions = list(map(self._version, cause)) if len(cause) <= _MOST_CAUSES else []
        owner = self._owner(db, versions)
        at = 0 if is_first_look and not cause and kind != UNCHECKED else time.time()
        found = place.file, place.line, place.symbol, place.text
        db.execute(
            "INSERT INTO breaches VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*key, kind, *found, json.dumps(versions), owner, at),
        )
        return owner

    def _changed_since(self, mark: int) -> set[str]:
        extent, changed = self._project.extent, self._project.search.tree.changed_since(mark)
        return {extent.to_own(p) for p in changed if _bears_on_rules(p) and extent.covers(p)}

    def _committed(self, results: Iterable[Result]) -> dict[str, str]:
        """As HEAD has each file with a breach."""
        root = self._project.root
        files = {place.file for r in results for place in (*r.bypasses, *r.possible)}
        found = Commit(root, "HEAD").read_all(files) if is_repository(root) else {}
        return {file: content.decode(errors="replace") for file, content in found.items()}

    def _version(self, path: str) -> str:
        return self._project.search.tree.version(self._project.extent.to_searched(path))

    def _owner(self, db: sqlite3.Connection, versions: list[str]) -> str | None:
        """The actor who wrote every one of these, if one did."""
        query = "SELECT actor FROM writes WHERE root = ? AND version = ?"
        writers = {db.execute(query, (self._root, version)).fetchone() for version in versions}
        return writer[0] if len(writers) == 1 and (writer := writers.pop()) else None


def _bears_on_rules(path: str) -> bool:
    return is_code(path) or path.endswith(SPEC_SUFFIX)


def _places(result: Result) -> dict[str, tuple[Line, ...]]:
    """A search that did not happen says nothing about the bypasses found before."""
    is_unchecked = not result.is_resolved or result.entry.verdict is Verdict.NOT_RUN
    stands_for_rule = Line(result.file, result.line, "", result.entry.reason)
    found = {BYPASS: result.bypasses, POSSIBLE: result.possible} if result.is_resolved else {}
    return found | {UNCHECKED: (stands_for_rule,) if is_unchecked else ()}


def _breach(row: tuple[int, str, str, str | None, str, int, str, str]) -> Breach:
    return Breach(*row[:4], Line(*row[4:]))
