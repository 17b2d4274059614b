"""Ways to close gaps: which helper many of them share, and the lines that make it a control."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from coherence.adoption.entrances import Drafter
from coherence.adoption.scaffold import Draft, invariant_text
from coherence.adoption.spec_edits import Edit
from coherence.model.problems import InputError
from coherence.model.quoting import quoted
from coherence.spec.model import Invariant
from coherence.spec.select import select
from coherence.spec.values import squeezed
from coherence.structure.atlas import Atlas
from coherence.structure.detect.model import Symbol
from coherence.structure.detect.ranking import is_check, names_a_check
from coherence.structure.gaps import gap_of
from coherence.structure.model import Entrance

_DEEPEST = 3  # Calls between a handler and a helper that could be its check.


class Cluster(NamedTuple):
    """Gaps that one step could close. With no rule and no helper, each needs its own look."""

    entrances: list[Entrance]
    rule: str = ""  # An invariant that they meet, and that is not verified.
    helper: Symbol | None = None  # Named like a check, and on all their routes.

    @property
    def door(self) -> str:
        helper = self.helper
        return " in ".join(filter(None, (helper.name, helper.file))) if helper else ""


def clusters(atlas: Atlas, gaps: Sequence[Entrance]) -> Iterator[Cluster]:
    """Largest first, and those that share nothing last."""
    sharing: dict[str | Symbol, list[Entrance]] = defaultdict(list)
    for gap in gaps:
        rules = [control.invariant for control in gap.controls if not control.verified]
        for shared in rules or _helpers(atlas, gap):
            sharing[shared].append(gap)
    left = {gap.id for gap in gaps}
    while sharing := {
        s: rest for s, e in sharing.items() if (rest := [g for g in e if g.id in left])
    }:
        best = max(sharing, key=lambda shared: len(sharing[shared]))
        members = sharing[best]
        left -= {gap.id for gap in members}
        yield Cluster(members, best) if isinstance(best, str) else Cluster(members, helper=best)
    if left:
        yield Cluster([gap for gap in gaps if gap.id in left])


def _helpers(atlas: Atlas, gap: Entrance) -> list[Symbol]:
    """The nearest first, since that one wins a tie."""
    opening = next(each for each in atlas.openings if each.id == gap.id)
    checks = {b.symbol for each in opening.detected for b in each.before if is_check(b)}
    found = [Symbol(s.name, s.file) for s in opening.before if s in checks and s.name]
    for trace in atlas.traces_of(opening):
        found += (
            Symbol(node[1], node[0])
            for node in trace.parents
            if node in trace.called
            and names_a_check(node[1].rpartition(".")[2])
            and not node[1].rpartition(".")[2][:1].isupper()  # A class, such as an error.
            and len(trace.path_to(node)) <= _DEEPEST + 1
        )
    return [
        symbol for symbol in dict.fromkeys(found) if symbol.name.count(".") < 2 or not symbol.file
    ]


class Closures:
    """The edits that close gaps. An entrance that no spec declares is declared on the way."""

    def __init__(self, atlas: Atlas) -> None:
        self._specs, self._drafter = atlas.specs, Drafter(atlas)
        self._openings = {opening.id: opening for opening in atlas.openings}

    def waived(self, gaps: Sequence[Entrance], reason: str) -> list[Edit]:
        return self._with_line(gaps, f"control: none - {squeezed(reason)}")

    def guarded(self, gaps: Sequence[Entrance], guard: str) -> list[Edit]:
        return self._with_line(gaps, f"guard: {squeezed(guard)}")

    def named(self, gaps: Sequence[Entrance], given: str | None) -> list[Edit]:
        """Adds them to the `entrances:` of a rule that a test enforces."""
        test = self._test_for(gaps, given)
        new = [gap for gap in gaps if gap.id not in (test.entrances or ())]
        listed = Edit(test.file, "invariants", f"  entrances: {self._names(new)}\n", test.name)
        return [*self._declared(new), listed] if new else []

    def ruled(self, cluster: Cluster, door: str = "", protects: str = "") -> list[Edit]:
        """A new invariant: a chokepoint at the project's own helper, and otherwise a test."""
        gaps, helper = cluster.entrances, cluster.helper or Symbol("", "")
        door = door or (cluster.door if helper.file else "")
        folder, file = self._drafter.home_of(helper.file or gaps[0].file)
        subject = door.partition(" in ")[0] or helper.name.rpartition(".")[2] or gaps[0].name
        name = f"only through {subject}" if door else f"{subject} holds"
        if any((each.component, each.name) == (folder, name) for each in self._specs.invariants):
            raise InputError(f"{file} already has the rule {quoted(name)}. Finish that one.")
        draft = Draft(
            sentence="<what a caller must show first>",
            name=name,
            kinds=None,
            crossing=None,
            chokepoint=bool(door),
            totality_oracle=not door,
            protects=protects if door else "",
            door=door,
            entrances="" if door else self._names(gaps),
        )
        rule = Edit(file, "invariants", invariant_text(self._specs, folder, draft))
        return [rule] if door else [*self._declared(gaps), rule]

    def _test_for(self, gaps: Sequence[Entrance], given: str | None) -> Invariant:
        trusts = {gap.trust for gap in gaps}
        tests = [each for each in self._specs.invariants if each.via and not each.chokepoint]
        if given:
            fitting = [each for each in select(self._specs.invariants, [given]) if each in tests]
        else:
            fitting = [t for t in tests if t.crossing and trusts <= {t.crossing.entering}]
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            names = quoted(", ".join(each.address for each in fitting))
            raise InputError(f"Say with --invariant which test covers it: {names}.")
        raise InputError(
            "--as name needs an invariant with `via:`, no chokepoint, and a crossing from the "
            "entrance's trust. Draft one with --as invariant."
        )

    def _names(self, gaps: Sequence[Entrance]) -> str:
        declared = [entrance.name for entrance in self._specs.entrances]
        return ", ".join(
            f"{gap.name} in {gap_of(gap)[0]}" if declared.count(gap.name) > 1 else gap.name
            for gap in gaps
        )

    def _declared(self, gaps: Sequence[Entrance], *more: str) -> list[Edit]:
        detected = [self._openings[gap.id].detected[0] for gap in gaps if not gap.declared]
        return self._drafter.declaring(detected, *more)

    def _with_line(self, gaps: Sequence[Entrance], line: str) -> list[Edit]:
        declared = filter(None, (self._openings[gap.id].declared for gap in gaps))
        edits = [Edit(each.file, "entrances", f"  {line}\n", each.name) for each in declared]
        return [*self._declared(gaps, line), *edits]
