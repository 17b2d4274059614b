"""Design tokens, and the components that use each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from coherence.edits.app.graph import Graph, Place
from coherence.edits.app.model import Token
from coherence.edits.app.roles import STYLES
from coherence.edits.app.source import LOOSE, Property, Use
from coherence.edits.app.utilities import theme_names

_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)")
_ALIAS = re.compile(r"(?:(?:hsl|rgb|oklch)a?\()?var\(\s*(--[\w-]+)\s*\)(?:\s*/[^)]*)?\)?")


class Theme:
    def __init__(self, graph: Graph, sheets: Iterable[str]) -> None:
        self._graph = graph
        self._all = [
            (f, each) for f in sheets for each in graph.sources[f].properties if each.place
        ]
        self._refers: dict[str, set[str]] = defaultdict(set)
        for _, each in self._all:
            self._refers[each.name].update(_VARIABLE.findall(each.value))
        # What utility classes can name.
        self.entries = {p.name: p.value for _, p in self._all if p.place in ("theme", "config")}

    def tokens(self, components: Iterable[tuple[str, list[Place]]]) -> Iterator[Token]:
        users: dict[str, set[str]] = defaultdict(set)
        for name, places in components if self._all else ():
            for used in self._properties_behind(self._words(places)):
                users[used].add(name)
        dark = {each.name: each.value for _, each in self._all if each.place == "dark"}
        found: dict[str, tuple[str, Property]] = {}
        for file, each in self._all:
            is_alias = each.place == "theme" and _ALIAS.fullmatch(each.value)
            if each.place == "dark":
                found.setdefault(each.name, (file, each))
            elif each.place != "config" and not is_alias:
                found[each.name] = file, each
        for name, (file, each) in found.items():
            used_by = tuple(sorted(users[name]))
            yield Token(name, each.value, dark.get(name), file, each.line, used_by)

    def _words(self, places: list[Place]) -> set[str]:
        """Those of the definitions, of their helpers in the file and of its stylesheets."""
        graph, words = self._graph, set[str]()
        file = places[0].file
        seen, waiting = set(places), list(places)
        for use in graph.sources[file].definitions[LOOSE].uses:
            waiting += (p for p in graph.targets(file, use) if p.file.endswith(STYLES))
        while waiting:
            place = waiting.pop()
            is_sheet = place.file.endswith(STYLES)
            source = graph.sources[place.file]
            if definition := source.definitions.get(LOOSE if is_sheet else place.name):
                words.update(definition.words)
                for use in () if is_sheet else definition.uses:
                    fresh = {p for p in self._helpers(file, place.file, use) if p not in seen}
                    seen |= fresh
                    waiting += fresh
        return words

    def _helpers(self, home: str, file: str, use: Use) -> Iterator[Place]:
        """Stylesheets, and definitions such as `buttonVariants` that are no other component."""
        for target in self._graph.targets(file, use):
            if target.file.endswith(STYLES):
                yield target
            elif (origin := self._graph.origin(target)) and (
                origin.file == home or not origin.name[:1].isupper() or origin.name.isupper()
            ):
                yield origin

    def _properties_behind(self, words: set[str]) -> set[str]:
        found = {word for word in words if word.startswith("--")}
        found |= {name for word in words for name in theme_names(word) if name in self.entries}
        waiting = list(found)
        while waiting:
            fresh = self._refers.get(waiting.pop(), set()) - found
            found |= fresh
            waiting += fresh
        return found


def colour_class(theme: Mapping[str, str], token: str) -> str | None:
    """The `primary` of `bg-primary`, if a colour of the theme is this token."""
    for name, value in theme.items():
        alias = _ALIAS.fullmatch(value)
        if name.startswith("--color-") and token in (name, alias and alias[1]):
            return name.removeprefix("--color-")
    return None
