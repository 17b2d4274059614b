"""Turns the best candidates into bullets, and checks each one as `coherence run` would."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from coherence.adoption.proposals.candidates import Candidate, Candidates, is_nearly_only
from coherence.adoption.proposals.costs import may_cost
from coherence.adoption.proposals.usage import Usage
from coherence.adoption.proposals.wording import Wording, identity, worded
from coherence.code.import_model import is_aside
from coherence.code.symbols import Symbols
from coherence.code.targets import Target
from coherence.enforcement.anchors import Anchor, resolve
from coherence.enforcement.project import Project
from coherence.enforcement.report import Line, Result
from coherence.spec.model import ChokepointForm, Invariant
from coherence.spec.values import comma_list, read_thing

Report = Callable[[str, int, int], None]  # What is being done, how much of it, and of how much.

MOST = 10
_MOST_READ = 400  # Files. In a large project, those that the most others depend on.
_MOST_CHECKED = 30
_MOST_AROUND = 10  # Lines. More is no near miss, however busy the door.
_MOST_PER_DOOR = 2
_LOWEST_SCORE = 3.5  # A network call behind a check, with one caller, is above it.
_LONGEST_LINE = 2000  # That a person writes.
_ONE_OFF = frozenset({"scripts", "migrations", "vendor", "_vendor", "generated", "dist", "docs"})


class Evidence(Struct, frozen=True):
    what: str  # The call that shows the cost. Empty if only a name suggests it.
    file: str
    line: int


class Proposal(Struct, frozen=True, kw_only=True):
    id: str  # What is protected, so that it stays the same as others are accepted.
    name: str
    cost: str
    evidence: Evidence
    callers: tuple[str, ...]  # The files beyond the door that rely on it.
    bypasses: tuple[Line, ...]
    possible: tuple[Line, ...]
    bullet: str

    @property
    def path(self) -> str:
        return self.id.rpartition(":")[0] or self.id


class Proposer:
    def __init__(
        self,
        project: Project,
        symbols: Symbols,
        sources: Collection[str],
        report: Report,
    ) -> None:
        """`sources` are the project's, without tests."""
        self.obstacles: list[str] = []  # Why some candidates could not be checked.
        self._project, self._report = project, report
        usage = Usage(symbols, sources, lambda n: report("Reading imports", n, len(sources)))
        worth = list(islice(_worth_reading(usage, sources), _MOST_READ))
        found = Candidates(usage, sources).among(self._counting("Looking for doors", worth))
        self._declared = list(_declared(project))
        declared = self.declared
        self._ranked = [
            each
            for each in found
            if each.score >= _LOWEST_SCORE and identity(each.protected) not in declared
        ]

    def best(self) -> list[Proposal]:
        chosen: list[Proposal] = []
        taken, waiting, checked = list(self._declared), self._ranked, 0
        while waiting and len(chosen) < MOST and checked < _MOST_CHECKED:
            self._report("Checking rules", 0, 0)
            # One that overlaps another waits, in case the check turns that one down.
            batch: list[Candidate] = []
            for each in waiting:
                rivals = [*taken, *((other.protected, other.doors) for other in batch)]
                if len(batch) + len(chosen) < MOST and not _overlaps(each, rivals):
                    batch.append(each)
            for candidate, proposal in self._checked(batch):
                chosen.append(proposal)
                taken.append((candidate.protected, candidate.doors))
            checked += len(batch)
            waiting = [each for each in waiting if batch and each not in batch]
        ranks = [identity(each.protected) for each in self._ranked]
        return sorted(chosen, key=lambda proposal: ranks.index(proposal.id))

    def named(self, ids: Collection[str]) -> list[Proposal]:
        """Those of them that hold up, among the best or not."""
        wanted = [each for each in self._ranked if identity(each.protected) in ids]
        return [proposal for _, proposal in self._checked(wanted)]

    @property
    def declared(self) -> set[str]:
        """The ids of what a spec protects already."""
        return {identity(thing) for thing, _ in self._declared}

    def _checked(self, batch: list[Candidate]) -> Iterator[tuple[Candidate, Proposal]]:
        is_narrowed = self._project.config.chokepoint_from != "anywhere"
        drafts = [(each, text) for each in batch if (text := worded(each, is_narrowed))]
        results = self._project.results_of([_invariant(text) for _, text in drafts], patient=True)
        for (candidate, wording), result in zip(drafts, results, strict=True):
            obstacle = result.doubt if result.is_resolved else result.entry.reason
            if obstacle and not result.entry.grade and "vacuous" not in obstacle:
                self.obstacles += [obstacle] * (obstacle not in self.obstacles)
            if not obstacle and _bears_out(result, candidate):
                yield candidate, _proposal(candidate, wording, result)

    def _counting(self, doing: str, files: list[str]) -> Iterator[str]:
        for done, path in enumerate(files):
            self._report(doing, done, len(files))
            yield path


def _worth_reading(usage: Usage, sources: Collection[str]) -> Iterator[str]:
    def reliance(path: str) -> int:
        """Its own importers or, where those are few enough to be a door, theirs."""
        importers = usage.importers[path]
        doors = importers if len(importers) <= 3 else ()
        return max([len(importers), *(len(usage.importers[door]) for door in doors)])

    for path in sorted(sources, key=lambda path: (-reliance(path), path)):
        if (
            not usage.importers[path]
            or is_aside(path)
            or not _ONE_OFF.isdisjoint(re.split("[/.]", path))
        ):
            continue
        with suppress(OSError):
            raw = usage.raw(path)
            is_bundle = max(map(len, raw.splitlines()), default=0) > _LONGEST_LINE
            if not is_bundle and may_cost(path, raw.decode(errors="replace")):
                yield path


def _declared(project: Project) -> Iterator[tuple[Target, tuple[Target, ...]]]:
    """What each chokepoint rule protects, and its doors."""
    extent, tests = project.extent, project.config.test_folders
    for rule in project.rules:
        if form := rule.chokepoint:
            things = form.protects, *form.doors
            anchors = [resolve(project.code, t, rule.component, tests, extent) for t in things]
            found = [a.target for a in anchors if isinstance(a, Anchor)]
            found = [replace(target, path=extent.to_own(target.path)) for target in found]
            if isinstance(anchors[0], Anchor):
                yield found[0], tuple(found[1:])


def _overlaps(new: Candidate, rules: list[tuple[Target, tuple[Target, ...]]]) -> bool:
    """Whether the rules say much the same, or enough about that door."""
    alike = [
        thing
        for thing, doors in rules
        if any(a.holds_file(b.path) or b.holds_file(a.path) for a in doors for b in new.doors)
    ]
    home = new.protected.path
    return len(alike) >= _MOST_PER_DOOR or any(
        thing.holds_file(home) or new.protected.holds_file(thing.path) for thing in alike
    )


def _invariant(wording: Wording) -> Invariant:
    doors = tuple(map(read_thing, comma_list(wording.chokepoint)))
    form = ChokepointForm(read_thing(wording.protects), doors, "anywhere", "default", ())
    return Invariant(
        component=".", name=wording.protects, sentence="", file="", line=0, chokepoint=form
    )


def _bears_out(result: Result, candidate: Candidate) -> bool:
    around = len({line.file for line in result.bypasses})
    is_same = [t.name for t in result.targets] == [
        t.name for t in (candidate.protected, *candidate.doors)
    ]
    # What the project itself re-exports is meant to be used.
    is_offered = any(
        site.form == "re-export" and site.standing == "bypass" and not site.test
        for site in result.entry.sites or ()
    )
    is_clear = max(len(result.bypasses), len(result.possible)) <= _MOST_AROUND
    is_kept_to = is_nearly_only(candidate.through, around, candidate.stake, candidate.doors[0])
    return is_same and is_clear and is_kept_to and not is_offered


def _proposal(candidate: Candidate, wording: Wording, result: Result) -> Proposal:
    stake = candidate.stake
    return Proposal(
        id=identity(candidate.protected),
        name=wording.name,
        cost=stake.cost.name,
        evidence=Evidence(stake.shown_by, stake.file, stake.line),
        callers=candidate.callers,
        bypasses=result.bypasses,
        possible=result.possible,
        bullet=wording.bullet,
    )
