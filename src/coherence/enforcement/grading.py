"""Turns a rule's references and its refutation into a verdict and a grade."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any

from coherence.code.corpus import Corpus
from coherence.code.targets import Reference
from coherence.enforcement.anchors import Anchor
from coherence.enforcement.classify import Rule, Standing, is_test_path
from coherence.enforcement.refutation import MISSING, REFUSED, Refutation
from coherence.enforcement.report import Line, Result
from coherence.journal.runs import Entry, Origin, Place, Site, Verdict
from coherence.model.quoting import counted, one_line
from coherence.spec.model import Invariant


def unchecked(
    invariant: Invariant, verdict: Verdict, reason: str, grade: str | None = None
) -> Result:
    """For a rule whose references were not found."""
    entry = _entry(invariant, verdict, reason, grade=grade, refutation=MISSING)
    return _result(invariant, entry, is_resolved=False)


def grade(
    invariant: Invariant,
    anchor: Anchor,
    rule: Rule,
    references: list[Reference],
    refutation: Refutation,
    obstacle: str,
    reliance: list[Reference],
) -> Result:
    """`obstacle` is why the search may have missed something, if it may."""
    groups: dict[tuple[bool, Standing], list[Reference]] = defaultdict(list)
    for reference in references:
        groups[reference.confirmed, rule.standing(reference)].append(reference)
    bypasses = lines_of(groups[True, Standing.BYPASS])
    possible = lines_of(groups[False, Standing.BYPASS], without=bypasses)
    verdict, name, enforcer, reason = _verdict(anchor, len(bypasses), refutation, obstacle)
    if possible and verdict is Verdict.PASS:
        reason = f"no confirmed bypass; {counted(len(possible), 'possible site')}"
    sites = _sites(rule, references, reliance)
    anchored = (thing.path for thing in (rule.protected, *rule.doors) if not thing.is_package)
    entry = _entry(
        invariant,
        verdict,
        reason,
        grade=name,
        enforcer=enforcer,
        refutation=refutation.kind,
        bypasses=_places(bypasses),
        possible=_places(possible),
        test_references=len(lines_of(groups[True, Standing.TEST])),
        files=tuple(sorted({*anchored, *(site.file for site in sites if site.of == "protected")})),
        language=anchor.languages[0].name,
        sites=sites,
    )
    exempt = lines_of(groups[True, Standing.EXEMPT])
    otherwise, _, _, why = _verdict(anchor, 0, refutation, obstacle)
    doubt = why if otherwise is Verdict.NOT_RUN else ""
    return _result(
        invariant,
        entry,
        bypasses=bypasses,
        possible=possible,
        exempt=exempt,
        doubt=doubt,
        targets=(rule.protected, *rule.doors),
    )


def _verdict(
    anchor: Anchor, bypasses: int, refutation: Refutation, obstacle: str
) -> tuple[Verdict, str | None, str | None, str]:
    is_python = anchor.languages[0].name == "python"
    if bypasses:
        return Verdict.FAIL, "broken", None, counted(bypasses, "bypass", "bypasses")
    if obstacle:
        return Verdict.NOT_RUN, None, None, obstacle
    if refutation.missed:
        name = "convention" if is_python and anchor.target.word.startswith("_") else None
        return Verdict.NOT_RUN, name, None, f"The check is vacuous: {refutation.missed}."
    if refutation.kind != REFUSED:
        return Verdict.PASS, "reference-choked", "Coherence", "no bypass"
    if is_python:
        return Verdict.PASS, "closure-choked", "interpreter", "no bypass"
    return Verdict.PASS, "visibility-choked", "compiler", "no bypass"


def unreadable_in(corpus: Corpus) -> str:
    """Why a search of these sources may have missed something, if it may."""
    for path, cause in sorted(corpus.unreadable.items()):
        return f"{one_line(path)} could hold a reference, and cannot be read: {cause}."
    return ""


def site_of(found: Reference, standing: Standing, of: Any, test_folders: frozenset[str]) -> Site:
    is_test = is_test_path(found.path, test_folders)
    place = found.path, found.line, found.symbol
    return Site(*place, standing=standing, of=of, test=is_test, form=found.form or None)


def _sites(rule: Rule, references: list[Reference], reliance: list[Reference]) -> tuple[Site, ...]:
    site = partial(site_of, test_folders=rule.test_folders)
    sites = [site(r, rule.standing(r), "protected") for r in references if r.confirmed]
    for reference in (r for r in reliance if r.confirmed):
        is_inside = any(door.holds(reference.path, reference.owner) for door in rule.doors)
        sites.append(
            site(reference, Standing.INSIDE if is_inside else Standing.RELIANCE, "chokepoint")
        )
    return tuple(dict.fromkeys(sites))


def lines_of(references: Iterable[Reference], without: Iterable[Line] = ()) -> tuple[Line, ...]:
    """One per line of code."""
    taken = {(line.file, line.line) for line in without}
    lines: dict[tuple[str, int], Line] = {}
    uses: dict[tuple[str, int], tuple[str, ...]] = defaultdict(tuple)
    for r in references:
        uses[place := (r.path, r.line)] += (r.symbol,) * r.uses
        lines[place] = Line(*place, r.symbol, r.text, uses[place] if uses[place][1:] else ())
    return tuple(lines[place] for place in sorted(lines.keys() - taken))


def _places(lines: Iterable[Line]) -> tuple[Place, ...]:
    return tuple(Place(line.file, line.line, line.symbol) for line in lines)


def _entry(invariant: Invariant, verdict: Verdict, reason: str, **found: Any) -> Entry:
    form = invariant.chokepoint
    assert form is not None
    exempt = form.exempt[0] if len(form.exempt) == 1 else form.exempt or None
    nothing: dict[str, Any] = {"bypasses": (), "possible": (), "test_references": 0, "files": ()}
    return Entry(
        component=invariant.component,
        name=invariant.name,
        form="chokepoint",
        verdict=verdict,
        reason=reason,
        latency=0,
        enforces=invariant.enforces,
        origin=Origin(form.origin, form.origin_by, exempt),
        **(nothing | found),
    )


def _result(invariant: Invariant, entry: Entry, **found: Any) -> Result:
    form = invariant.chokepoint
    assert form is not None
    doors = " or ".join(door.text for door in form.doors)
    place = invariant.address, invariant.file, invariant.line
    return Result(entry, *place, invariant.because, form.protects.text, doors, **found)
