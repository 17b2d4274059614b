"""The transit map, and the sites of one interface."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from coherence.scope.sources import Sources
from coherence.scope.transit.drawing import draw
from coherence.scope.view import Query, View
from coherence.scope.views.invariants import described
from coherence.structure.model import Map
from coherence.structure.model import View as Folding
from coherence.workspace.registry import is_within

_SEPARATOR = "//"  # Between folders. No path holds it.
_CROWD, _ENOUGH_ELSE = 25, 8  # Components.


def read(sources: Sources, query: Query) -> dict[str, object]:
    opened, folded = ({*query.get(key, "").split(_SEPARATOR)} - {""} for key in ("open", "fold"))
    folded |= {each for each in _crowded(sources) if not any(is_within(o, each) for o in opened)}
    folding = Folding(frozenset(opened), frozenset(folded))
    if "from" in query:
        return {"sites": sources.atlas.sites(query["from"], query.get("to", ""), folding)}
    found = _without_shells(sources.map(folding))
    return {
        "map": replace(found, invariants=()),
        "invariants": [described(sources, each) for each in sources.statuses],
        "drawing": draw(found),
    }


def _crowded(sources: Sources) -> list[str]:
    """Folders of many plain packages, such as one for each plug-in, in a map with more to it."""
    folders = sources.atlas.components().folders
    plain = {*folders} - {each.folder for each in sources.project.specs.components}
    siblings = Counter(folder.rpartition("/")[0] for folder in plain if "/" in folder)
    return [p for p, count in siblings.items() if _CROWD <= count <= len(folders) - _ENOUGH_ELSE]


def _without_shells(found: Map) -> Map:
    """A folder that holds only a spec with no rule, as the root often does, says nothing here."""
    used = {stop for entrance in found.entrances for stop in entrance.route}
    used |= {identifier.component for identifier in found.identifiers}
    kept = (c for c in found.components if c.files or c.invariants or c.folder in used)
    return replace(found, components=tuple(kept))


def further(answer: Any) -> Iterator[Query]:
    for interface in answer["map"]["interfaces"]:
        yield {"from": interface["from"], "to": interface["to"]}
    for component in answer["map"]["components"]:
        if component["inside"]:
            yield {"open": component["folder"]}


VIEW = View("structure", "Structure", read, further)
