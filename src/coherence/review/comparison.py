"""One project, as it is and as it was at the base. Sections read from this."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import cached_property
from typing import NamedTuple

from coherence.enforcement.baseline import Frozen, frozen_sites
from coherence.enforcement.freezing import count_uses
from coherence.enforcement.project import Project
from coherence.enforcement.report import Line, Report, Result
from coherence.journal.index import Filter, Index
from coherence.journal.records import Record
from coherence.model.weakenings import Weakening
from coherence.review.changes import compare
from coherence.review.interfaces import InterfaceChanges, interface_changes
from coherence.spec.model import Invariant
from coherence.weakening.comparison import Comparison as Sides
from coherence.weakening.find import find_weakenings, present_rules
from coherence.weakening.invariants import successors
from coherence.weakening.records import records_at
from coherence.weakening.rules import rules_at
from coherence.workspace.base import Base, at_commit


class Bypasses(NamedTuple):
    """What the branch did to one rule's."""

    result: Result
    new: list[Line]
    admitted: list[Line]  # New, and frozen by this branch.
    fixed: list[Line]
    obstacle: str = ""  # Why they could not be compared, if they could not.


class Comparison:
    def __init__(
        self, project: Project, base: Base, report: Report, past: Mapping[Invariant, Result]
    ) -> None:
        """`past` is what the rules of both sides find in the base's code."""
        self.root, self.base, self.report, self._past = project.root, base, report, past
        self._project, self._before = project, rules_at(project.root, base.commit)
        self.invariants = project.specs.invariants

    @cached_property
    def weakenings(self) -> list[Weakening]:
        return find_weakenings(self._project, self.base)

    @cached_property
    def interfaces(self) -> InterfaceChanges:
        return interface_changes(self._project, self.base.commit)

    @cached_property
    def records(self) -> list[Record]:
        with closing(Index(self.root)) as index:
            return index.records(Filter(["decision", "retraction"]))

    @cached_property
    def base_records(self) -> list[Record]:
        commit = at_commit(self.root, self.base.commit)
        return list(records_at(commit, '"decision"', '"retraction"'))

    @cached_property
    def predecessors(self) -> dict[Invariant, Invariant]:
        """For each of today's invariants that the base had, perhaps by another name."""
        sides = Sides(self._project, self._before, present_rules(self._project))
        found = {new: old for old, new in successors(sides).items() if new}
        for old in (old for old in self._before.invariants if not old.forms):
            same = (
                n for n in self.invariants if n.address == old.address or n.sentence == old.sentence
            )
            # A stated requirement that is now enforced is a new rule.
            found |= {new: old for new in same if not new.forms}
        return found

    @cached_property
    def bypasses(self) -> list[Bypasses]:
        frozen = frozen_sites(self.base_records, self._before.invariants)
        return list(self._compare_rules(frozen))

    def _compare_rules(self, frozen: dict[str, Frozen]) -> Iterator[Bypasses]:
        results = {result.address: result for result in self.report.results}
        for rule in self._project.rules:
            result, old = results[rule.address], self.predecessors.get(rule)
            earlier = [self._past[each] for each in (rule, old or rule) if each in self._past]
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
        new: list[Line] = []
        admitted: list[Line] = []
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
