"""The map in words, short enough to read however many routes it has."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from coherence.cli.query_common import tally
from coherence.model.quoting import counted, one_line
from coherence.structure.model import NO_TRACED_CONTROL, Component, Entrance, Map, Route, Site

T = TypeVar("T")
_COMPONENTS, _CALLEES, _ROUTES, _NAMES, _SITES = 40, 4, 10, 3, 40  # Shown unless all is asked for.
_GAP_MEANING = (
    f'"{NO_TRACED_CONTROL}": the route meets no verified chokepoint or test. '
    "That asks for a look, and proves nothing."
)


def structure(drawn: Map, whole: bool) -> Iterator[str]:
    if not drawn.components:
        yield "No Python, TypeScript or JavaScript was found here."
        return
    sizes = (drawn.components, "component"), (drawn.interfaces, "interface")
    yield ", ".join(counted(len(found), noun) for found, noun in sizes) + f", {_entering(drawn)}."
    if drawn.invariants:
        yield f"Invariants: {tally(drawn.invariants)}."
    yield "\nComponents, nearest to an entrance first, with what they call (sites):"
    ranked = sorted(drawn.components, key=lambda each: (each.standing != "broken", -each.files))
    shown = set(_first(ranked, _COMPONENTS, whole))
    for component in filter(shown.__contains__, drawn.components):
        yield from _component(component, drawn, whole)
    yield from _left_out(drawn.components, _COMPONENTS, whole, "smaller component")
    if drawn.core:
        yield f"\nCore dependencies, which routes leave out: {listed(drawn.core, 12, whole)}"
    if drawn.routes:
        yield "\nRoutes:"
        yield from _routes(drawn.routes, drawn, whole)
    if any(route.gaps for route in drawn.routes):
        yield f"\n{_GAP_MEANING}"


def spine(drawn: Map, whole: bool) -> Iterator[str]:
    yield f"{_entering(drawn)}."
    levels = {level.name: level for level in drawn.trust_levels}
    marks = {mark.label: mark for mark in drawn.identifiers}
    for trust in dict.fromkeys([*(route.trust for route in drawn.routes), *levels]):
        level = levels.get(trust)
        meaning = level.meaning if level else "no trust is declared, so it counts as outside"
        side = " (outside)" if level and level.outside else ""
        yield f"\n{one_line(trust)}{side}: {one_line(meaning)}"
        for crossing in (each for each in drawn.crossings if each.entering == trust):
            mark = marks[crossing.identifier]
            rule = f"{mark.label} {one_line(mark.invariant)} ({mark.standing})"
            yield f"  crosses into {one_line(crossing.reached)} at {rule}"
        yield from _routes([route for route in drawn.routes if route.trust == trust], drawn, whole)
    met = Counter(each.identifier for entrance in drawn.entrances for each in entrance.controls)
    if met:
        yield "\nControls:"
    for label, count in met.most_common():
        rule = f"{one_line(marks[label].invariant)} ({marks[label].standing})"
        yield f"  {label} {rule}: {counted(count, 'entrance')}"
    if any(route.gaps for route in drawn.routes):
        yield f"\n{_GAP_MEANING}"
    if drawn.entrances:
        yield "`coherence query spine NAME` shows an entrance's whole route."


def entrances(chosen: Sequence[Entrance], whole: bool) -> Iterator[str]:
    for entrance in _first(chosen, _ROUTES, whole):
        place = one_line(f"{entrance.handler} {entrance.file}:{entrance.line}")
        yield f"{one_line(entrance.name)} [{one_line(entrance.trust)}]"
        yield f"  handler: {place}"
        if entrance.before:
            yield f"  runs first: {listed(entrance.before, 8, whole)}"
        if callers := [f"{site.file}:{site.line}" for site in entrance.callers]:
            yield f"  fetched at: {listed(callers, _NAMES, whole)}"
        yield f"  reaches: {listed(entrance.route, 12, whole)}"
        hops = sorted(entrance.hops, key=lambda hop: (entrance.route.index(hop.source), -hop.sites))
        for hop in _first(hops, _ROUTES, whole):
            yield f"    {_path((hop.source, hop.target))} ({counted(hop.sites, 'site')})"
        yield from (f"  {line}" for line in _left_out(hops, _ROUTES, whole, "interface"))
        for control in entrance.controls:
            how = control.kind + ("" if control.verified else ", not verified")
            yield f"  control: {control.identifier} {one_line(control.invariant)} ({how})"
            yield from [f"    {_path(control.through)}"] if control.through else ()
        if entrance.waiver:
            yield f"  needs no control: {one_line(entrance.waiver)}"
        if entrance.gap:
            yield f"  {entrance.gap}" + ", in the baseline" * entrance.baselined
    yield from _left_out(chosen, _ROUTES, whole, "entrance")


def sites(source: str, target: str, found: Sequence[Site], whole: bool) -> Iterator[str]:
    yield f"{_path((source, target))}: {counted(len(found), 'site')}"
    for site in _first(found, _SITES, whole):
        taken = one_line(" in ".join(filter(None, (site.symbol, site.target))))
        yield f"  {one_line(site.file)}:{site.line}: {taken}" + " (provisional)" * (
            not site.resolved
        )
    yield from _left_out(found, _SITES, whole, "site")


def caveats(drawn: Map) -> Iterator[str]:
    if drawn.progress.doing:
        left = counted(drawn.progress.total - drawn.progress.done, "file")
        yield (
            f"Provisional (~): {left} not confirmed by a language server, so routes miss some "
            "method calls. --confirm or `coherence scope` does that."
        )
    yield from drawn.notes


def _entering(drawn: Map) -> str:
    if not drawn.entrances:
        return "no entrance found or declared"
    gaps = sum(route.gaps for route in drawn.routes)
    said = f"{counted(len(drawn.entrances), 'entrance')} on {counted(len(drawn.routes), 'route')}"
    if accepted := sum(each.baselined for each in drawn.entrances):
        return f"{said}, {gaps} with {NO_TRACED_CONTROL} beyond the {accepted} in the baseline"
    return f"{said}, {gaps} with {NO_TRACED_CONTROL}" if gaps else said


def _component(component: Component, drawn: Map, whole: bool) -> Iterator[str]:
    marks = [mark for mark in drawn.identifiers if mark.component == component.folder]
    facts = [counted(component.files, "file")]
    facts += [f"{component.inside} inside"] if component.inside else []
    facts += ["core"] if component.core else []
    facts += ["BROKEN"] if component.standing == "broken" else []
    facts += _first([f"{mark.label} {mark.standing}" for mark in marks], _CALLEES, whole)
    yield f"  {one_line(component.folder)}  ({', '.join(facts)})"
    called = sorted(
        (each for each in drawn.interfaces if each.source == component.folder),
        key=lambda each: (each.target in drawn.core, -each.sites),
    )
    names = [
        f"{i.target} ({'~' * (not i.resolved)}{i.sites}{' by fetch' * (i.kind == 'fetch')})"
        for i in called
    ]
    yield from [f"    -> {listed(names, _CALLEES, whole)}"] if names else ()


def _routes(routes: Sequence[Route], drawn: Map, whole: bool) -> Iterator[str]:
    by_id = {each.id: each for each in drawn.entrances}
    for route in _first(routes, _ROUTES, whole):
        members = [by_id[id] for id in route.entrances]
        yield f"  [{one_line(route.trust)}] {_path(route.stops)}"
        verdicts: dict[str, list[str]] = {}
        for entrance in members:
            verdicts.setdefault(_verdict(entrance), []).append(entrance.name)
        for verdict, names in _first(list(verdicts.items()), _NAMES, whole):
            yield f"    {verdict}{listed(names, _NAMES, whole)}"
        if hidden := 0 if whole else sum(map(len, list(verdicts.values())[_NAMES:])):
            yield f"    and {hidden} with other controls"
    rest = routes[_ROUTES:]
    for line in _left_out(routes, _ROUTES, whole, "route"):
        entering, gaps = sum(len(r.entrances) for r in rest), sum(r.gaps for r in rest)
        yield f"{line}: {counted(entering, 'entrance')}, {gaps} with {NO_TRACED_CONTROL}"


def _verdict(entrance: Entrance) -> str:
    met = ", ".join(sorted(each.identifier for each in entrance.controls if each.verified))
    gap = "in the gap baseline" if entrance.baselined else entrance.gap
    verdict = gap or (met and f"meets {met}") or (entrance.waiver and "needs no control")
    return f"{verdict}: " if verdict else ""


def _path(stops: Iterable[str]) -> str:
    return " -> ".join(map(one_line, stops))


def _first(items: Sequence[T], most: int, whole: bool) -> Sequence[T]:
    return items if whole else items[:most]


def listed(names: Sequence[str], most: int, whole: bool) -> str:
    shown = _first(names, most, whole)
    rest = len(names) - len(shown)
    return ", ".join(map(one_line, shown)) + (f" and {rest} more" if rest else "")


def _left_out(items: Sequence[object], most: int, whole: bool, noun: str) -> Iterator[str]:
    if len(items) > most and not whole:
        yield f"  --all shows {counted(len(items) - most, f'more {noun}')}"
