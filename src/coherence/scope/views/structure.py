"""The transit map, and the sites of one interface."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from coherence.scope.sources import Sources
from coherence.scope.transit.drawing import draw
from coherence.scope.view import Query, View
from coherence.scope.views.invariants import described
from coherence.structure.model import View as Folding

_SEPARATOR = "//"  # Between folders. No path holds it.


def read(sources: Sources, query: Query) -> dict[str, object]:
    opened, folded = (
        filter(None, query.get(key, "").split(_SEPARATOR)) for key in ("open", "fold")
    )
    folding = Folding(frozenset(opened), frozenset(folded))
    if "from" in query:
        return {"sites": sources.atlas.sites(query["from"], query.get("to", ""), folding)}
    found = sources.map(folding)
    return {
        "map": replace(found, invariants=()),
        "invariants": [described(sources, each) for each in sources.statuses],
        "drawing": draw(found),
    }


def further(answer: Any) -> Iterator[Query]:
    for interface in answer["map"]["interfaces"]:
        yield {"from": interface["from"], "to": interface["to"]}
    for component in answer["map"]["components"]:
        if component["inside"]:
            yield {"open": component["folder"]}


VIEW = View("structure", "Structure", read, further)
