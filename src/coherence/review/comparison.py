"""One project, as it is and as it was at the base. Sections read from this."""

from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from coherence.enforcement.baseline import Frozen, frozen_sites, meaning
from coherence.enforcement.freezing import count_uses
from coherence.enforcement.report import Line, Report, Result
from coherence.journal.index import Filter, Index
from coherence.journal.records import Record
from coherence.review.changes import compare
from coherence.review.past import Past, records_at
from coherence.spec.model import Invariant
from coherence.workspace.base import Base


class Bypasses(NamedTuple):
    """What the branch did to one rule's."""

    result: Result
    new: list[Line]
    admitted: list[Line]  # New, and frozen by this branch.
    fixed: list[Line]
    obstacle: str = ""  # Why they could not be compared, if they could not.


class Comparison:
    def __init__(
        self,
        root: Path,
        base: Base,
        invariants: tuple[Invariant, ...],
        report: Report,
        past: Past | None,
    ) -> None:
        """Without a past, the base has today's code and specs."""
        self.root, self.base, self.invariants, self.report = root, base, invariants, report
        self._results = {result.address: result for result in report.results}
        checked = {r: self._results[r.address] for r in invariants if r.address in self._results}
        self._past = past or Past(invariants, checked)
        self._rules = list(checked)

    @cached_property
    def records(self) -> list[Record]:
        with closing(Index(self.root)) as index:
            return index.records(Filter(["decision", "retraction"]))

    @cached_property
    def base_records(self) -> list[Record]:
        return records_at(self.root, self.base.commit)

    @cached_property
    def predecessors(self) -> dict[Invariant, Invariant]:
        """For each of today's invariants that the base had, perhaps by another name."""
        left = {old.address: old for old in self._past.rules}
        found = {new: left.pop(new.address) for new in self.invariants if new.address in left}
        for mark in (lambda each: (meaning(each), each.via, each.sentence), _enforced, _name):
            for new in (new for new in self.invariants if new not in found and mark(new)):
                if old := next((old for old in left.values() if mark(old) == mark(new)), None):
                    found[new] = left.pop(old.address)
        return found

    @cached_property
    def bypasses(self) -> list[Bypasses]:
        frozen = frozen_sites(self.base_records, self._past.rules)
        return list(self._compare_rules(frozen))

    def _compare_rules(self, frozen: dict[str, Frozen]) -> Iterator[Bypasses]:
        for rule in self._rules:
            result, old = self._results[rule.address], self.predecessors.get(rule)
            earlier = [
                self._past.results[each] for each in (rule, old) if each in self._past.results
            ]
            if not result.is_resolved:
                yield Bypasses(result, [], [], [], result.entry.reason)
            elif blind := next(filter(None, map(_blindness, earlier)), ""):
                yield Bypasses(result, [], [], [], result.doubt or f"At the base: {blind}")
            else:
                yield self._compare(result, earlier, frozen.get(old.address) if old else None)

    def _compare(self, result: Result, earlier: list[Result], frozen: Frozen | None) -> Bypasses:
        """A site that only the rule's change makes or unmakes a bypass is neither new nor fixed."""
        readings = [{*each.bypasses, *each.frozen} for each in earlier if each.is_resolved]
        before = sorted(set().union(*readings), key=lambda line: (line.file, line.line))
        change = compare(before, (*result.bypasses, *result.frozen), self.root)
        certain = [{(line.file, line.line) for line in reading} for reading in readings]
        fixed = [f for f in change.fixed if all((f.file, f.line) in each for each in certain)]
        is_frozen = {(line.file, line.line) for line in result.frozen}
        room = frozen.counts if frozen else {}
        held = count_uses(result.frozen)
        new, admitted = [], []
        for line in change.new:
            # Room that the base had to spare was left by a fix, and is not for taking.
            slot = line.file, line.symbol
            has_grown = (line.file, line.line) in is_frozen and held[slot] > room.get(slot, 0)
            (admitted if has_grown else new).append(line)
        # A baseline does not follow a site to another file or symbol.
        thawed = {
            to for at, to in change.moved
            if (at.file, at.symbol) in room and (to.file, to.line) not in is_frozen
        }  # fmt: skip
        new = sorted({*new, *thawed}, key=lambda line: (line.file, line.line))
        return Bypasses(result, new, admitted, [] if result.doubt else fixed, result.doubt)


def _blindness(result: Result) -> str:
    """Why a search missed what was there. A thing that did not exist yet had no bypass."""
    if result.is_resolved:
        return result.doubt if result.entry.refutation != "missing" else ""
    return "" if result.entry.grade else result.entry.reason


def _enforced(invariant: Invariant) -> object:
    return invariant.forms and (meaning(invariant), invariant.via)


def _name(invariant: Invariant) -> str:
    return invariant.name
