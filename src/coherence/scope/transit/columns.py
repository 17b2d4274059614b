"""Which components become stations, what joins them, and in which column each stands."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from graphlib import TopologicalSorter

from coherence.scope.transit.lines import Leg, Line
from coherence.structure.model import Component, Map

_FEW = 10  # So few components, or interfaces, are all drawn.
_COLUMN_ROOM = 10
_FARTHEST = 3  # Columns beyond the lines' last, for what is on none of them.


def stations_of(found: Map, lines: Collection[Line]) -> dict[str, Component]:
    """Those on a line or broken, then the busiest that fit. The others are rails, or shelved."""
    on_a_line = {stop for line in lines for leg in (line.starts, *line.legs) for stop in leg}
    chosen = {
        each.folder: each
        for each in found.components
        if each.folder in on_a_line or (each.standing == "broken" and not each.core)
    }
    traffic, callers = Counter[str](), defaultdict(list)
    for interface in found.interfaces:
        callers[interface.target].append(interface.source)
        traffic.update({interface.source: interface.sites, interface.target: interface.sites})
    filled = Counter(each.column for each in chosen.values())
    last = max(filled) + 1 if lines else _FARTHEST + 1
    for each in sorted(found.components, key=lambda each: (each.column, -traffic[each.folder])):
        has_room = filled[each.column] < _COLUMN_ROOM and each.column <= last
        is_called = any(
            c in chosen and chosen[c].column < each.column for c in callers[each.folder]
        )
        is_joined = is_called or (not lines and each.column == 0 and traffic[each.folder] > 0)
        is_wanted = (has_room and is_joined) or len(found.components) <= _FEW
        if is_wanted and not each.core and each.folder not in chosen:
            chosen[each.folder] = each
            filled[each.column] += 1
    return {each.folder: each for each in found.components if each.folder in chosen}


def spurs_of(found: Map, stations: Mapping[str, Component], legs: Collection[Leg]) -> list[Leg]:
    """Interfaces that are on no line, and are drawn thin: each loose station's heaviest caller."""
    among = [each for each in found.interfaces if {each.source, each.target} <= stations.keys()]
    among.sort(key=lambda each: -each.sites)
    pairs = [(each.source, each.target) for each in among]
    if len(pairs) <= _FEW:
        return [pair for pair in pairs if pair not in legs]
    joined, spurs = {target for _, target in legs}, []
    for source, target in pairs:
        if target not in joined and stations[source].column < stations[target].column:
            joined.add(target)
            spurs.append((source, target))
    return spurs


def ranks_of(stations: Mapping[str, Component], legs: Iterable[Leg]) -> dict[str, int]:
    """By distance. Where a leg stays at one distance, that column is split, and it runs on."""
    before: dict[str, set[str]] = {folder: set() for folder in stations}
    for source, target in legs:
        is_level = stations[source].column == stations[target].column
        if is_level and not _follows(source, target, before):
            before[target].add(source)
    depth: dict[str, int] = {}
    for folder in TopologicalSorter(before).static_order():
        depth[folder] = max((depth[earlier] + 1 for earlier in before[folder]), default=0)
    places = {folder: (stations[folder].column, depth[folder]) for folder in stations}
    order = sorted(set(places.values()))
    return {folder: order.index(place) for folder, place in places.items()}


def _follows(later: str, earlier: str, before: Mapping[str, set[str]]) -> bool:
    seen, waiting = set[str](), [later]
    while waiting:
        fresh = before[waiting.pop()] - seen
        seen |= fresh
        waiting += fresh
    return earlier in seen
