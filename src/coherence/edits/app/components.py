"""The application's components: what kind each is, who uses it and where it shows."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from coherence.edits.app.declared import is_primitive, name_after
from coherence.edits.app.graph import Graph, Place
from coherence.edits.app.model import Component
from coherence.edits.app.source import EVERYTHING, Declared


def components_in(
    graph: Graph, files: Iterable[str], users: Collection[str], shown: Mapping[Place, set[str]]
) -> Iterator[tuple[Component, list[Place]]]:
    """Each with its definitions. `users` are the files that count as usage."""
    used_by = _users(graph, users)
    for file in files:
        groups = list(_groups(file, graph.sources[file].components))
        for main, *parts in groups:
            places = [Place(file, each.definition) for each in (main, *parts)]
            routes = sorted({pattern for place in places for pattern in shown.get(place, ())})
            ids = (each.id for each in (main, *parts) if each.id)
            is_main = len(groups) == 1 or main.name.lower() == name_after(file).lower()
            component = Component(
                name=main.name,
                file=file,
                line=main.line,
                id=next(ids, None),
                kind="primitive" if is_primitive(file) else "shared" if routes[1:] else "block",
                parts=tuple(each.name for each in parts),
                props=main.props,
                variants=main.variants,
                used_by=tuple(sorted({u for place in places for u in used_by[place]} - {file})),
                routes=tuple(routes),
                preview=_preview(graph.sources.files, file, main.name, is_main),
                is_default=main.is_default,
            )
            yield component, places


def _groups(file: str, declared: tuple[Declared, ...]) -> Iterator[list[Declared]]:
    """A primitive's file is one component, named after the file if it can be."""
    if declared and is_primitive(file):
        name = name_after(file).lower()
        yield sorted(declared, key=lambda each: each.name.lower() != name)
    else:
        yield from ([each] for each in declared)


def _users(graph: Graph, files: Collection[str]) -> dict[Place, set[str]]:
    found = defaultdict(set)
    for file in files:
        definitions = graph.sources[file].definitions.values()
        for target in graph.all_targets(file, (use for each in definitions for use in each.uses)):
            names = graph.sources[target.file].exports if target.name == EVERYTHING else ()
            for each in [target._replace(name=name) for name in names] or [target]:
                if origin := graph.origin(each):
                    found[origin].add(file)
                    for inner in _wrapped(graph, origin):
                        found[inner].add(file)
    return found


def _wrapped(graph: Graph, place: Place) -> list[Place]:
    """The `Card` of `export default memo(Card)`."""
    declared = graph.sources[place.file].components if place.name == "default" else ()
    return [Place(place.file, each.definition) for each in declared if each.is_default]


def _preview(files: Collection[str], file: str, name: str, is_main: bool) -> str | None:
    stems = [posixpath.join(posixpath.dirname(file), name)]
    stems += [posixpath.splitext(file)[0]] if is_main else []
    paths = (f"{stem}.preview.{suffix}" for stem in stems for suffix in ("tsx", "jsx"))
    return next((path for path in paths if path in files), None)
