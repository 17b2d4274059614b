"""The transit map as coordinates. Start here."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from coherence.scope.transit.cards import SLIM, WIDTH, Card, card_of
from coherence.scope.transit.columns import ranks_of, spurs_of, stations_of
from coherence.scope.transit.layout import Box, Link, Point, lay_out
from coherence.scope.transit.lines import Leg, Line, lines_of
from coherence.structure.model import Map

_GATE = 232, 52
_STRAND = 5  # From one line to the next beside it.
_GAP, _SECTION = 8, 44
_NARROWEST = 560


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


class Drawing(Struct):
    gates: list[Gate]
    cards: list[Card]
    tracks: list[Track]
    labels: list[Label]
    width: float
    height: float
    strand: float = _STRAND


def draw(found: Map) -> Drawing:
    drawing = _network(found, lines_of(found))
    placed = {card.folder for card in drawing.cards}
    rest = [each for each in found.components if each.folder not in placed]
    rest.sort(key=lambda each: (not each.invariants, each.folder))
    if rest:
        drawing.width = max(drawing.width, _NARROWEST, (len(rest) * WIDTH * SLIM * 2) ** 0.5)
    others = "Other components" if placed else "Components"
    sections = (
        ("rail", "Core dependencies: called from nearly everywhere", [e for e in rest if e.core]),
        ("shelved", f"{others}: select one for its lines", [e for e in rest if not e.core]),
    )
    for role, heading, components in sections:
        if components:
            _append(drawing, role, heading, [card_of(found, each.folder) for each in components])
    return drawing


def _network(found: Map, lines: Sequence[Line]) -> Drawing:
    stations = stations_of(found, lines)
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
    cards = [card_of(found, folder) for folder in stations]
    _make_room(cards, links, len(lines))
    boxes = [Box(0, *_GATE) for _ in lines]
    boxes += [Box(ranks[card.folder] + bool(lines), card.width, card.height) for card in cards]
    corners, paths, size = lay_out(tuple(boxes), tuple(links))
    for card, corner in zip(cards, corners[len(lines) :], strict=True):
        card.x, card.y = corner
    for track, path in zip(tracks, paths, strict=True):
        track.points = path
    gates = [Gate(line, *corner) for line, corner in zip(lines, corners, strict=False)]
    labels = [Label("Entrances", gates[0].x, -26)] if gates else []
    for column in sorted({each.column for each in stations.values()}) if gates else ():
        left = min(card.x for card in cards if stations[card.folder].column == column)
        if any(each.reached for each in stations.values() if each.column == column):
            steps = "1 step in" if column == 1 else f"{column} steps in"
            labels.append(Label(steps if column else "Handled in", left, -26))
    return Drawing(gates, cards, tracks, labels, *size)


def _make_room(cards: Sequence[Card], links: Sequence[Link], first: int) -> None:
    """A card grows until the lines that meet one of its sides fit there."""
    arriving, leaving = Counter[int](), Counter[int]()
    for link in links:
        arriving[link.target] += round(link.thickness) + _STRAND
        leaving[link.source] += round(link.thickness) + _STRAND
    for number, card in enumerate(cards, first):
        card.height = max(card.height, max(arriving[number], leaving[number]) + 2 * _GAP)


def _append(drawing: Drawing, role: str, heading: str, cards: Sequence[Card]) -> None:
    """Below all that is drawn, in rows. A rail has a row to itself."""
    x, y = 0.0, drawing.height + _SECTION * bool(drawing.cards)
    drawing.labels.append(Label(heading, 0, y - 26))
    for card in cards:
        card.role, card.height = role, card.height if card.rows else SLIM
        if role == "rail":
            card.width = max(card.width, _GATE[0])
        if x and (role == "rail" or x + card.width > drawing.width):
            x, y = 0, drawing.height + _GAP
        card.x, card.y = x, y
        x, drawing.height = x + card.width + _GAP, max(drawing.height, y + card.height)
    drawing.cards += cards
