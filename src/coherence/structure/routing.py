"""Turns what the entrances reach into the entrances and routes of one view."""

import hashlib
import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from coherence.spec.model import TrustLevel
from coherence.structure.controls import Meeting
from coherence.structure.folders import Components, above
from coherence.structure.interfaces import Pair
from coherence.structure.model import (
    NO_TRACED_CONTROL,
    Control,
    ControlKind,
    Entrance,
    Hop,
    Route,
    Site,
    Standing,
)
from coherence.structure.openings import Opening
from coherence.structure.rules import Rule
from coherence.structure.tracing import Node

UNKNOWN = "unknown"
_FAINT = 10  # A line ends before a hop that is this many times lighter than an earlier one.


class Reach(NamedTuple):
    """What one entrance reaches, in files. It is the same in every view."""

    links: Counter[Pair]  # The handler's.
    before: Counter[Pair]  # Those of what the framework runs first.
    meetings: tuple[Meeting, ...]


class Setting(NamedTuple):
    components: Components
    core: Collection[str]
    rules: Sequence[Rule]
    standings: Mapping[str, Standing]
    levels: Mapping[str, TrustLevel]


def trust_of(opening: Opening) -> str:
    return (opening.declared or opening.detected[0]).trust or UNKNOWN


def entrance_of(
    opening: Opening, reach: Reach | None, callers: Iterable[Site], setting: Setting
) -> Entrance:
    components, declared = setting.components, opening.declared
    handled = components.of_file(opening.file)
    # The spec above a handler only describes it, and is no stop on its way.
    is_elsewhere = declared and declared.component not in above(opening.file)
    home = components.of_folder(declared.component) if declared and is_elsewhere else handled
    own = _hops(reach.links, components) if reach else Counter()
    hops = own + _hops(reach.before, components) if reach else own
    first = [components.of_file(symbol.file) for symbol in opening.before if symbol.file]
    controls = tuple(_controls(opening, reach.meetings if reach else (), setting))
    trust = trust_of(opening)
    untrusted = trust not in setting.levels or setting.levels[trust].outside
    waiver = declared.uncontrolled if declared else ""
    is_gap = reach and untrusted and not waiver and not any(each.verified for each in controls)
    return Entrance(
        id=opening.id,
        name=opening.name,
        kind=opening.detected[0].kind if opening.detected else "declared",
        file=opening.file,
        line=opening.line,
        handler=opening.handler.name if opening.handler else "",
        component=home,
        declared=declared.address if declared else None,
        trust=trust,
        untrusted=untrusted,
        before=tuple(_shown((symbol.file, symbol.name)) for symbol in opening.before),
        route=_nearest_first([home, *first, handled], hops),
        stops=_heaviest_path([home, handled], own, setting.core),
        hops=tuple(Hop(source=a, target=b, sites=n) for (a, b), n in sorted(hops.items())),
        traced=reach is not None,
        controls=controls,
        waiver=waiver,
        gap=NO_TRACED_CONTROL if is_gap else None,
        callers=tuple(callers),
    )


def _hops(links: Counter[Pair], components: Components) -> Counter[Pair]:
    hops: Counter[Pair] = Counter()
    owners = components.owners
    for (source, target), count in links.items():
        if source in owners and target in owners and owners[source] != owners[target]:
            hops[owners[source], owners[target]] += count
    return hops


def _onward(folder: str, hops: Counter[Pair]) -> list[str]:
    found = sorted((-count, to) for (source, to), count in hops.items() if source == folder)
    return [to for _, to in found]


def _nearest_first(starts: list[str], hops: Counter[Pair]) -> tuple[str, ...]:
    found = list(dict.fromkeys(starts))
    for folder in found:
        found += [to for to in _onward(folder, hops) if to not in found]
    return tuple(found)


def _heaviest_path(
    starts: list[str], hops: Counter[Pair], core: Collection[str]
) -> tuple[str, ...]:
    """It passes over core dependencies, and never turns back toward the handler."""
    stops = list(dict.fromkeys(starts))
    distances, reached = {stops[-1]: 0}, [stops[-1]]
    for folder in reached:
        for to in _onward(folder, hops):
            if to not in distances and to not in core:
                distances[to] = distances[folder] + 1
                reached.append(to)
    weights = []
    while onward := [
        to
        for to in _onward(stops[-1], hops)
        if to not in stops and distances.get(to, -1) >= distances[stops[-1]]
    ]:
        weights.append(hops[stops[-1], onward[0]])
        if weights[-1] * _FAINT < max(weights):
            break
        stops.append(onward[0])
    return tuple(stops)


def _controls(opening: Opening, meetings: Iterable[Meeting], setting: Setting) -> Iterator[Control]:
    found: dict[str, tuple[Rule, ControlKind, tuple[Node, ...]]] = {}
    for rule, path, is_wrapper in meetings:
        sides = {setting.components.of_file(file) for file, _ in path[-2:]}
        kind: ControlKind = "wrapper" if is_wrapper else "interface" if len(sides) > 1 else "inside"
        found.setdefault(rule.label, (rule, kind, path))
    for rule in setting.rules if opening.declared else ():
        if opening.id in (rule.invariant.entrances or ()):
            found.setdefault(rule.label, (rule, "totality", ()))
    for rule, kind, path in found.values():
        address = rule.invariant.address
        yield Control(
            kind=kind,
            invariant=address,
            identifier=rule.label,
            verified=setting.standings[address] == "verified",
            through=tuple(dict.fromkeys(map(_shown, path))),
        )


def _shown(node: Node) -> str:
    return " in ".join(filter(None, node[::-1]))


def routes_of(entrances: Iterable[Entrance]) -> list[Route]:
    groups: dict[tuple[str, ...], list[Entrance]] = defaultdict(list)
    for entrance in entrances:
        groups[entrance.trust, *entrance.stops].append(entrance)
    routes = [
        Route(
            id=hashlib.sha256(ascii(key).encode()).hexdigest()[:8],
            title=_title(members),
            trust=members[0].trust,
            untrusted=members[0].untrusted,
            stops=members[0].stops,
            entrances=tuple(e.id for e in sorted(members, key=lambda e: (not e.gap, e.baselined))),
            gaps=sum(each.has_new_gap for each in members),
        )
        for key, members in groups.items()
    ]
    return sorted(routes, key=lambda r: (-r.gaps, not r.untrusted, -len(r.entrances), r.title))


def _title(members: list[Entrance]) -> str:
    """The one name, else the path that their URLs share, else the first of them."""
    if len(members) == 1:
        return members[0].name
    urls = [each.name.rpartition(" ")[2] for each in members]
    if all(url.startswith("/") for url in urls) and (shared := posixpath.commonpath(urls)) != "/":
        return shared if len(set(urls)) == 1 else f"{shared}/…"
    return f"{members[0].name}, …"
