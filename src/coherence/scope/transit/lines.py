"""Chooses the lines to draw, so that hundreds of entrances stay a dozen."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from coherence.model.quoting import counted
from coherence.structure.model import Map, Route

MOST_LINES = 11
_COLOURS = 8
_MOST_LEGS = 4  # Of a line that branches. The rest show when one of its entrances is selected.

Leg = tuple[str, str]


class Line(Struct, frozen=True, kw_only=True):
    """One route or, on a crowded map, all that begin in one component at one trust."""

    id: str
    number: int
    colour: int  # From 1. 0 is grey.
    title: str
    trust: str
    untrusted: bool
    entrances: tuple[str, ...]
    gaps: int
    starts: tuple[str, ...]
    legs: tuple[Leg, ...]


def lines_of(found: Map) -> list[Line]:
    routes = [route for route in found.routes if route.stops]
    groups = [[route] for route in routes]
    if len(groups) > MOST_LINES:
        groups = _grouped(routes)
    kinds = {entrance.id: entrance.kind for entrance in found.entrances}
    return [_line(number, group, kinds) for number, group in enumerate(groups, 1)]


def _grouped(routes: Sequence[Route]) -> list[list[Route]]:
    by_start: dict[tuple[str, str], list[Route]] = {}
    for route in routes:
        by_start.setdefault((route.stops[0], route.trust), []).append(route)
    groups = sorted(by_start.values(), key=_urgency, reverse=True)
    if len(groups) <= MOST_LINES:
        return groups
    rest = [route for group in groups[MOST_LINES - 1 :] for route in group]
    by_trust = ([route for route in rest if route.untrusted is side] for side in (True, False))
    return [*groups[: MOST_LINES - 1], *filter(None, by_trust)]


def _urgency(group: Sequence[Route]) -> tuple[int, int]:
    return sum(route.gaps for route in group), sum(len(route.entrances) for route in group)


def _line(number: int, group: Sequence[Route], kinds: dict[str, str]) -> Line:
    starts, legs = Counter[str](), Counter[Leg]()
    for route in group:
        starts[route.stops[0]] += len(route.entrances)
        legs.update(dict.fromkeys(pairwise(route.stops), len(route.entrances)))
    entrances = tuple(id for route in group for id in route.entrances)
    trusts = sorted({route.trust for route in group})
    first, is_rest = group[0], len(starts) > 1
    id, title = first.id, first.title
    if is_rest:
        id, title = f"rest {first.untrusted}", f"{len(entrances)} more, in {len(starts)} components"
    elif len(group) > 1:
        own = {kinds[id] for id in entrances}
        noun = f"{own.pop()} entrance" if len(own) == 1 else "entrance"
        id, title = f"{first.stops[0]} as {first.trust}", counted(len(entrances), noun)
    return Line(
        id=id,
        number=number,
        colour=0 if is_rest else (number - 1) % _COLOURS + 1,
        title=title,
        trust=", ".join(trusts),
        untrusted=first.untrusted,
        entrances=entrances,
        gaps=sum(route.gaps for route in group),
        starts=tuple(start for start, _ in starts.most_common(3)),
        legs=() if is_rest else tuple(legs) if len(group) == 1 else _busiest(first.stops[0], legs),
    )


def _busiest(start: str, legs: Counter[Leg]) -> tuple[Leg, ...]:
    """A tree that grows from the start, so that no piece of a line hangs in the air."""
    reached, chosen = {start}, []
    for _ in range(_MOST_LEGS):
        onward = [
            leg for leg, _ in legs.most_common() if leg[0] in reached and leg[1] not in reached
        ]
        if onward:
            chosen.append(onward[0])
            reached.add(onward[0][1])
    return tuple(chosen)
