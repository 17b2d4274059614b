"""Whatever the graph, the picture shows each thing once and nothing on top of another."""

from itertools import combinations, pairwise

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from coherence.scope.transit.drawing import draw
from coherence.scope.transit.lines import MOST_LINES
from coherence.structure.model import Component, Entrance, Identifier, Interface, Map
from coherence.structure.routing import routes_of


@st.composite
def maps(draw):
    random = draw(st.randoms(use_true_random=True))
    folders = [f"pkg/{'n' * random.randint(1, 30)}{n}" for n in range(draw(st.integers(1, 40)))]
    entrances = []
    for number in range(draw(st.sampled_from([0, 1, 7, 30, 280]))):
        stops = tuple(random.sample(folders, random.randint(1, min(4, len(folders)))))
        trust = random.choice(["public", "user", "operator"])
        place = {"file": "a.py", "line": 1, "handler": "", "component": stops[0], "stops": stops}
        named = {"id": str(number), "name": f"GET /a/{number}", "kind": "route"}
        entrances.append(Entrance(**named, **place, trust=trust, untrusted=trust != "operator"))
    pairs = {leg for each in entrances for leg in pairwise(each.stops)}
    pairs |= {(a, b) for a in folders for b in folders if a != b and random.random() < 0.2}
    return Map(
        components=tuple(
            Component(folder=f, title=f, column=random.randint(0, 3), core=random.random() < 0.1)
            for f in folders
        ),
        interfaces=tuple(
            Interface(source=a, target=b, sites=random.randint(1, 9), resolved=True)
            for a, b in sorted(pairs)
        ),
        entrances=tuple(entrances),
        routes=tuple(routes_of(entrances)),
        identifiers=tuple(
            Identifier(label=f"C{n}", invariant="", component=folders[0], standing="verified")
            for n in range(draw(st.integers(0, 25)))
        ),
    )


@settings(max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(maps())
def test_dense_and_cyclic_graphs(found):
    drawing = draw(found)

    assert sorted(c.folder for c in drawing.cards) == sorted(c.folder for c in found.components)
    on_lines = [id for gate in drawing.gates for id in gate.line.entrances]
    assert sorted(on_lines) == sorted(each.id for each in found.entrances)
    assert len(drawing.gates) <= MOST_LINES + 2
    colours = [gate.line.colour for gate in drawing.gates if gate.line.colour]
    assert len(colours) == len(set(colours))

    marks = [m for c in drawing.cards for m in (*(row.identifier for row in c.rows), *c.chips)]
    assert len(marks) == len(set(marks))
    assert len(marks) + sum(card.hidden for card in drawing.cards) == len(found.identifiers)

    real = {(each.source, each.target) for each in found.interfaces}
    assert {(track.source, track.target) for track in drawing.tracks if track.source} <= real
    columns = {each.folder: each.column for each in found.components}
    stations = sorted((c for c in drawing.cards if c.role == "station"), key=lambda card: card.x)
    assert all(columns[a.folder] <= columns[b.folder] for a, b in pairwise(stations))
    for a, b in combinations([*drawing.cards, *drawing.gates], 2):
        is_beside = a.x + a.width <= b.x or b.x + b.width <= a.x
        assert is_beside or a.y + a.height <= b.y or b.y + b.height <= a.y


@settings(max_examples=30, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(maps())
def test_no_path_runs_behind_a_box_where_it_does_not_stop(found):
    drawing = draw(found)

    for track in drawing.tracks:
        for card in (c for c in drawing.cards if c.folder not in (track.source, track.target)):
            for step in pairwise(track.points):
                (left, right), (top, bottom) = map(sorted, zip(*step, strict=True))
                is_beside = right <= card.x or card.x + card.width <= left
                assert is_beside or bottom <= card.y or card.y + card.height <= top
