"""The transit map as coordinates. Start here."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from coherence.model.quoting import counted
from coherence.scope.transit.cards import SLIM, Card, card_of, usual_parent
from coherence.scope.transit.columns import ranks_of, spurs_of, stations_of
from coherence.scope.transit.layout import INSET, Box, Link, Point, lay_out
from coherence.scope.transit.lines import Leg, Line, lines_of
from coherence.structure.model import Component, Map

_GATE = 256, 48
_STRAND = 5  # From one line to the next beside it.
_GAP, _SECTION, _LABEL = 8, 46, 28
_NARROWEST, _SHELF_ROOM = 720, 120


class Gate(Struct):
    """Where a line begins."""

    line: Line
    x: float
    y: float
    width: float = _GATE[0]
    height: float = _GATE[1]


class Track(Struct):
    source: str | None  # None: a gate.
    target: str
    lines: Sequence[str]  # Side by side. None makes it a thin one.
    points: Sequence[Point]


class Label(Struct):
    text: str
    x: float
    y: float
    width: float


class Drawing(Struct):
    gates: list[Gate]
    cards: list[Card]
    tracks: list[Track]
    labels: list[Label]
    width: float
    height: float
    strand: float = _STRAND


def draw(found: Map) -> Drawing:
    lines = lines_of(found)
    stations = stations_of(found, lines)
    usual = usual_parent([*stations, *found.core] or [each.folder for each in found.components])
    drawing = _network(
        found, lines, stations, [card_of(found, c, usual) for c in stations.values()]
    )
    rest = [each for each in found.components if each.folder not in stations]
    rest.sort(key=lambda each: (not each.core, each.standing == "none", -each.files))
    others = "Other components" if stations else "Components"
    if len(rest) > _SHELF_ROOM:
        others = (
            f"The {_SHELF_ROOM} largest of {len(rest):,} more components. Search finds the rest"
        )
    rest = sorted(rest[:_SHELF_ROOM], key=lambda each: (each.standing == "none", each.folder))
    cards = {each.folder: card_of(found, each, usual) for each in rest}
    if shelf_area := sum(cards[each.folder].width * SLIM for each in rest):
        drawing.width = max(drawing.width, _NARROWEST, (2 * shelf_area) ** 0.5)
    sections = (
        ("rail", "Core dependencies: called from nearly everywhere", [e for e in rest if e.core]),
        ("shelved", others, [e for e in rest if not e.core]),
    )
    for role, heading, components in sections:
        if components:
            _append(drawing, role, heading, [cards[each.folder] for each in components])
    return drawing


def _network(
    found: Map, lines: Sequence[Line], stations: Mapping[str, Component], cards: list[Card]
) -> Drawing:
    legs: dict[Leg, list[str]] = {}
    for line in lines:
        for leg in line.legs:
            legs.setdefault(leg, []).append(line.id)
    legs |= {spur: [] for spur in spurs_of(found, stations, legs)}
    ranks = ranks_of(stations, sorted(legs, key=lambda leg: -len(legs[leg])))
    index = {folder: number for number, folder in enumerate(stations, len(lines))}
    tracks, links = [], []
    for number, line in enumerate(lines):
        for start in line.starts:
            tracks.append(Track(None, start, [line.id], ()))
            links.append(Link(number, index[start], _STRAND, 4))
    for (source, target), ids in legs.items():
        tracks.append(Track(source, target, ids, ()))
        links.append(Link(index[source], index[target], len(ids) * _STRAND or 1, 1 + len(ids)))
    _make_room(cards, links, len(lines))
    for card in cards:
        card.width = max(each.width for each in cards if ranks[each.folder] == ranks[card.folder])
    boxes = [Box(0, *_GATE) for _ in lines]
    boxes += [Box(ranks[card.folder] + bool(lines), card.width, card.height) for card in cards]
    corners, paths, size = lay_out(tuple(boxes), tuple(links))
    for card, corner in zip(cards, corners[len(lines) :], strict=True):
        card.x, card.y = corner
    for track, path in zip(tracks, paths, strict=True):
        track.points = path
    gates = [Gate(line, *corner) for line, corner in zip(lines, corners, strict=False)]
    labels = [Label("Entrances", 0, -_LABEL, _GATE[0]), *_headings(stations, cards)]
    return Drawing(gates, cards, tracks, labels if gates else [], *size)


def _headings(stations: Mapping[str, Component], cards: Sequence[Card]) -> Iterator[Label]:
    for column in sorted({each.column for each in stations.values() if each.reached}):
        own = [card for card in cards if stations[card.folder].column == column]
        left, right = min(card.x for card in own), max(card.x + card.width for card in own)
        text = f"{counted(column, 'step')} further in" if column else "Handled in"
        yield Label(text, left, -_LABEL, right - left)


def _make_room(cards: Sequence[Card], links: Sequence[Link], first: int) -> None:
    """A card grows until the lines that meet one of its sides fit there."""
    arriving, leaving = Counter[int](), Counter[int]()
    for link in links:
        arriving[link.target] += round(link.thickness) + _STRAND
        leaving[link.source] += round(link.thickness) + _STRAND
    for number, card in enumerate(cards, first):
        card.height = max(card.height, max(arriving[number], leaving[number]) + 2 * INSET + _GAP)


def _append(drawing: Drawing, role: str, heading: str, cards: Sequence[Card]) -> None:
    """Below all that is drawn, in rows. A rail has a row to itself."""
    x, y = 0.0, drawing.height + _SECTION * bool(drawing.cards)
    drawing.labels.append(Label(heading, 0, y - _LABEL, drawing.width))
    for card in cards:
        card.role, card.height = role, card.height if card.rows else SLIM
        if role == "rail":
            card.width = max(each.width for each in cards)
        if x and (role == "rail" or x + card.width > drawing.width):
            x, y = 0, drawing.height + _GAP
        card.x, card.y = x, y
        x, drawing.height = x + card.width + _GAP, max(drawing.height, y + card.height)
    drawing.cards += cards
