"""Chooses the lines to draw, so that hundreds of entrances stay a handful."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from coherence.model.quoting import counted
from coherence.structure.model import Entrance, Map, Route

MOST_LINES = 8  # One for each colour. What is left over shares a grey one.
_MOST_LEGS = 3  # Of a line that branches. The rest show when one of its entrances is selected.
_NOTABLE = 0.03  # The share of all entrances for which a route leaves its group.

Leg = tuple[str, str]
Group = list[Route]


class Line(Struct, frozen=True, kw_only=True):
    """One route or, on a crowded map, several that begin in one component at one trust."""

    id: str
    colour: int  # From 1. 0 is grey.
    title: str
    examples: str  # What its entrances are called, if it has several.
    untrusted: bool
    entrances: tuple[str, ...]
    gaps: int
    starts: tuple[str, ...]
    legs: tuple[Leg, ...]


def lines_of(found: Map) -> list[Line]:
    # Not by their gaps, or an edit that breaks a rule would also move and recolour the lines.
    routes = sorted((r for r in found.routes if r.stops), key=lambda r: (-_size([r]), r.id))
    if _size(routes) <= MOST_LINES:
        routes = [_alone(route, id, found) for route in routes for id in sorted(route.entrances)]
    groups = _grouped(routes) if len(routes) > MOST_LINES else [[route] for route in routes]
    groups.sort(key=lambda group: (not group[0].untrusted, -_size(group)))
    entrances = {entrance.id: entrance for entrance in found.entrances}
    lines = [_line(n, group, entrances) for n, group in enumerate(groups[:MOST_LINES], 1)]
    for is_untrusted in (True, False):
        rest = [r for group in groups[MOST_LINES:] for r in group if r.untrusted is is_untrusted]
        lines += [_line(0, rest, entrances)] if rest else []
    return lines


def _alone(route: Route, id: str, found: Map) -> Route:
    gaps = sum(each.id == id and each.has_new_gap for each in found.entrances)
    return replace(route, id=id, entrances=(id,), gaps=gaps)


def _grouped(routes: Sequence[Route]) -> list[Group]:
    """Colours that are left over go to the largest routes."""
    by_start: dict[tuple[str, str], Group] = {}
    for route in routes:
        by_start.setdefault((route.stops[0], route.trust), []).append(route)
    groups, total = list(by_start.values()), _size(routes)
    for route in routes:
        group = by_start[route.stops[0], route.trust]
        if len(groups) < MOST_LINES and len(group) > 1 and _size([route]) >= _NOTABLE * total:
            group.remove(route)
            groups.append([route])
    return groups


def _size(routes: Sequence[Route]) -> int:
    return sum(len(route.entrances) for route in routes)


def _line(colour: int, group: Group, known: Mapping[str, Entrance]) -> Line:
    starts, legs = Counter[str](), Counter[Leg]()
    for route in group:
        starts[route.stops[0]] += len(route.entrances)
        legs.update(dict.fromkeys(pairwise(route.stops), len(route.entrances)))
    first, entrances = group[0], [known[id] for route in group for id in route.entrances]
    kinds = {each.kind for each in entrances} - {"declared"}
    noun = ("" if colour else "more ") + (kinds.pop() if len(kinds) == 1 else "entrance")
    id, drawn = first.id, tuple(legs)
    if len(group) > 1:
        id = f"{first.trust} in {first.stops[0]}" if colour else f"rest {first.untrusted}"
        drawn = _busiest(first.stops[0], legs) if len(starts) == 1 else ()
    is_one = len(entrances) == 1
    return Line(
        id=id,
        colour=colour,
        title=entrances[0].name if is_one else counted(len(entrances), noun),
        examples="" if is_one else _examples([each.name for each in entrances]),
        untrusted=first.untrusted,
        entrances=tuple(each.id for each in entrances),
        gaps=sum(route.gaps for route in group),
        starts=tuple(start for start, _ in starts.most_common(3)),
        legs=drawn,
    )


def _examples(names: Sequence[str]) -> str:
    """The commonest beginnings of their URLs, one part past what most of them share."""
    urls = [url.split("/") for name in names if (url := name.rpartition(" ")[2]).startswith("/")]
    if not urls:
        return ", ".join(names[:3])
    for depth in range(2, 5):
        beginnings = Counter("/".join(url[:depth]) for url in urls).most_common(3)
        if beginnings[0][1] < 0.8 * len(urls):
            break
    return ", ".join(beginning for beginning, _ in beginnings)


def _busiest(start: str, legs: Counter[Leg]) -> tuple[Leg, ...]:
    """A tree that grows from the start, so that no piece of a line hangs in the air."""
    reached, chosen = {start}, []
    for _ in range(_MOST_LEGS):
        onward = [(a, b) for (a, b), _ in legs.most_common() if a in reached and b not in reached]
        if onward:
            chosen.append(onward[0])
            reached.add(onward[0][1])
    return tuple(chosen)
