"""What each definition leads to. Imports are followed name by name, so a barrel joins nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from coherence.code.model import DEFAULT
from coherence.edits.app.source import EVERYTHING, LOOSE, Use
from coherence.edits.app.sources import Sources


class Place(NamedTuple):
    file: str
    name: str
    is_export: bool = False  # Otherwise a definition.


class Span(NamedTuple):
    file: str
    start: int
    end: int

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end


def whole(file: str) -> Place:
    return Place(file, EVERYTHING, True)


class Graph:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._claimed: dict[str, list[Span]] = defaultdict(list)
        self._edges: dict[Place, tuple[Place, ...]] = {}
        self._origins: dict[Place, Place | None] = {}

    def claim(self, span: Span) -> None:
        """What a route's declaration uses is that route's, not the router's."""
        self._claimed[span.file].append(span)
        self._edges.clear()

    def uses_in(self, span: Span) -> list[Use]:
        """Without those of other claims within it."""
        inner = [c for c in self._claimed[span.file] if c != span and span.holds(c.start)]
        return [
            use
            for definition in self.sources[span.file].definitions.values()
            for use in definition.uses
            if span.holds(use.offset) and not any(each.holds(use.offset) for each in inner)
        ]

    def reached(self, starts: Iterable[Place]) -> set[Place]:
        found = set(starts)
        waiting = list(found)
        while waiting:
            if (place := waiting.pop()) not in self._edges:
                self._edges[place] = tuple(set(self._next(place)))
            for target in self._edges[place]:
                if target not in found:
                    found.add(target)
                    waiting.append(target)
        return found

    def targets(self, file: str, use: Use) -> list[Place]:
        source = self.sources[file]
        if use.module:
            module, name = use.module, use.name
        elif use.name in source.imports:
            module, name = source.imports[use.name]
            name = use.member if name == EVERYTHING and use.member else name
        else:
            return [Place(file, use.name)] if use.name in source.definitions else []
        return [Place(each, name, name != LOOSE) for each in self.sources.resolve(file, module)]

    def origin(self, place: Place) -> Place | None:
        """The definition behind an export."""
        if not place.is_export:
            return place
        if place not in self._origins:
            self._origins[place] = None  # Barrels may form a cycle.
            found = map(self.origin, self._behind(place))
            self._origins[place] = next(filter(None, found), None)
        return self._origins[place]

    def _next(self, place: Place) -> Iterator[Place]:
        file, source = place.file, self.sources[place.file]
        if source.is_generated:
            return
        yield Place(file, LOOSE)
        if not place.is_export:
            claimed, definition = self._claimed[file], source.definitions.get(place.name)
            for use in definition.uses if definition else ():
                if not any(span.holds(use.offset) for span in claimed):
                    yield from self.targets(file, use)
        elif place.name == EVERYTHING:
            yield from (Place(file, name, True) for name in source.exports)
            yield from map(whole, self._starred(file))
        else:
            yield from self._behind(place)

    def _behind(self, export: Place) -> list[Place]:
        file, exports = export.file, self.sources[export.file].exports
        if export.name in exports:
            return self.targets(file, Use(exports[export.name], 0))
        if export.name in (DEFAULT, EVERYTHING):
            return []
        offering = (each for each in self._starred(file) if self._offers(each, export.name, {file}))
        return [Place(each, export.name, True) for each in offering]

    def _offers(self, file: str, name: str, seen: set[str]) -> bool:
        seen.add(file)
        return name in self.sources[file].exports or any(
            self._offers(each, name, seen) for each in self._starred(file) if each not in seen
        )

    def _starred(self, file: str) -> list[str]:
        resolve = self.sources.resolve
        return [each for module in self.sources[file].stars for each in resolve(file, module)]
