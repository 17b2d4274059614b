"""Who may import whom. It errs toward too many edges, since it only picks what to ask again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from sys import intern

from coherence.code.language import Layout
from coherence.code.sources import Source


class ImportGraph:
    def __init__(self, sources: Mapping[str, Source], layout: Layout) -> None:
        self._sources, self.layout = sources, layout
        self._importers: dict[str, list[str]] = defaultdict(list)
        self._unread = set(sources)
        for source in sources.values():
            source.imports = None
            source.names_module.clear()

    @property
    def backlog(self) -> int:
        return len(self._unread)

    def imports_of(self, source: Source) -> frozenset[str]:
        if source.imports is None:
            source.imports = frozenset(self._keys_in(source))
        return source.imports

    def replaced(self, path: str) -> None:
        """Old edges stay: an extra one costs a question, never an answer."""
        self._unread.add(path)

    def read_some(self, limit: int) -> bool:
        """Takes in that many more files. True while others remain."""
        for _ in range(min(limit, len(self._unread))):
            if source := self._sources.get(path := self._unread.pop()):
                for key in self._keys_in(source):
                    if (importers := self._importers[key])[-1:] != [path]:
                        importers.append(path)
        return bool(self._unread)

    def importers(self, paths: Iterable[str]) -> Iterator[str]:
        """Every file that imports one of these, directly or through others; nearest first."""
        self.read_some(len(self._unread))
        found: set[str] = set()
        frontier = set(paths)
        while frontier:
            keys = {key for path in frontier for key in self.layout.keys_of(path)}
            frontier = set().union(*(self._importers.get(key, ()) for key in keys)) - found
            found |= frontier
            yield from frontier

    def imported_by(self, paths: Iterable[str]) -> set[str]:
        """The files that these import directly."""
        keys = set().union(*map(self.imports_of, filter(None, map(self._sources.get, paths))))
        return {path for path in self._sources if not keys.isdisjoint(self.layout.keys_of(path))}

    def _keys_in(self, source: Source) -> Iterable[str]:
        for specifier in source.language.specifiers(source.text):
            yield from map(intern, self.layout.keys_named(source.path, specifier))
