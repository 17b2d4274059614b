"""The one call to the layout engine."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import graphlay

Point = tuple[float, float]

INSET = 8  # The engine is given boxes this much lower at each end, to keep paths off the corners.
_GAP = 9 + 2 * INSET
_OPTIONS = {
    "spacing": {
        "layer_gap": 56,
        "node_gap": _GAP,
        "isolated_gap": _GAP,
        "dummy_gap": 14 + INSET,
        "port_gap": 6,
        "port_stroke_clear": 4,
        "stub": 14,
    },
    "routing": {"port_sides": "facing_only", "lane_gap": 5},
    "coords": {"branch_bands": False, "branch_style": "free"},
    # Straightening a path afterwards can put it behind a box that it does not stop at.
    "tuning": {"routing": {"step_flatten": 0, "endpoint_snap": 0, "port_relax_rounds": 0}},
}


class Box(NamedTuple):
    rank: int
    width: float
    height: float


class Link(NamedTuple):
    """Joins two boxes, by their index. Their ranks must differ."""

    source: int
    target: int
    thickness: float
    weight: float


class Placed(NamedTuple):
    corners: Sequence[Point]  # The top left of each box.
    paths: Sequence[Sequence[Point]]
    size: Point


@lru_cache(16)  # Most edits move nothing.
def lay_out(boxes: tuple[Box, ...], links: tuple[Link, ...]) -> Placed:
    """Left to right, from the origin, with right-angled paths."""
    if not boxes:
        return Placed((), (), (0, 0))
    graph = graphlay.Graph()
    for box in boxes:
        graph.node(width=box.width, height=box.height - 2 * INSET, rank={"fixed": box.rank})
    for link in links:
        graph.edge(link.source, link.target, weight=link.weight, thickness=link.thickness)
    found = graphlay.layout(graph, options=_OPTIONS)

    def moved(point: dict[str, float], left: float = 0, up: float = 0) -> Point:
        x, y = (point[axis] - found.bounds["min"][axis] for axis in "xy")
        return round(x - left, 1), round(y - up + INSET, 1)

    nodes = zip(found.nodes, boxes, strict=True)
    return Placed(
        [moved(node["center"], box.width / 2, box.height / 2) for node, box in nodes],
        [[moved(point) for point in edge["points"]] for edge in found.edges],
        moved(found.bounds["max"], up=-INSET),
    )
