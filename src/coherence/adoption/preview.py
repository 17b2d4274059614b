"""What a drafted invariant would mean today, before it is written."""

from collections.abc import Sequence
from contextlib import closing

from msgspec import Struct

from coherence.adoption.scaffold import Draft
from coherence.enforcement.project import Project
from coherence.enforcement.report import Line, Result
from coherence.journal.runs import Verdict
from coherence.spec.model import ChokepointForm, Invariant
from coherence.spec.trust import split_crossing
from coherence.spec.values import comma_list, read_thing, squeezed
from coherence.structure.atlas import Atlas
from coherence.structure.model import Entrance, Map


class Preview(Struct, frozen=True, kw_only=True):
    identifier: str  # Its mark on the map.
    component: str  # Where that would be drawn.
    verdict: Verdict  # `not run` until it says what it protects, and through which door.
    reason: str
    bypasses: tuple[Line, ...] = ()
    meeting: tuple[str, ...] = ()  # The entrances whose routes pass its chokepoint.
    closing: tuple[str, ...] = ()  # Those of them that have no traced control today.
    missing: tuple[str, ...] = ()  # Untrusted ones that reach its component and do not pass it.


def preview(atlas: Atlas, drawn: Map, folder: str, draft: Draft) -> Preview:
    rule = _invariant(folder, draft)
    atlas.suppose(rule)
    atlas.refine(float("inf"), confirm=False)
    supposed = atlas.map(None, drawn.invariants)
    mark = next(each for each in supposed.identifiers if each.invariant == rule.address)
    meeting = [e for e in supposed.entrances if any(c.identifier == mark.label for c in e.controls)]
    entering = rule.crossing.entering if rule.crossing else None
    reaching = [e for e in supposed.entrances if mark.component in e.route and e not in meeting]
    result = _checked(atlas, rule) if draft.protects and draft.door else None
    unchecked = "Give --protects and --door to have it checked against the code."
    return Preview(
        identifier=mark.label,
        component=mark.component,
        verdict=result.entry.verdict if result else Verdict.NOT_RUN,
        reason=result.entry.reason if result else unchecked,
        bypasses=result.bypasses if result else (),
        meeting=_names(meeting),
        closing=_names([each for each in meeting if each.gap]),
        missing=_names([e for e in reaching if (e.trust == entering if entering else e.untrusted)]),
    )


def _invariant(folder: str, draft: Draft) -> Invariant:
    doors = tuple(map(read_thing, comma_list(draft.door)))
    form = ChokepointForm(read_thing(draft.protects), doors, "anywhere", "default", ())
    return Invariant(
        component=folder,
        name="(preview)",
        sentence=draft.sentence,
        file="",
        line=0,
        chokepoint=form if doors else None,
        crossing=split_crossing(squeezed(draft.crossing or "")),
    )


def _checked(atlas: Atlas, rule: Invariant) -> Result:
    with closing(Project(atlas.root)) as project:
        project.refresh(thorough=True)
        return project.results_of([rule], patient=True)[0]


def _names(entrances: Sequence[Entrance]) -> tuple[str, ...]:
    return tuple(entrance.name for entrance in entrances)
