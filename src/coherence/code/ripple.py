"""The files whose answers may be stale because something that they import has changed."""

from collections.abc import Callable
from itertools import islice

from coherence.code.corpus import Changes, Corpus
from coherence.code.impact import Names
from coherence.code.words import Search

_AT_ONCE = 8  # Importers that an edit's own check asks about again. More than that wait.
_QUICKLY_READ = 300  # Files that it may read to find them.


class Ripple:
    def __init__(self, corpus: Corpus, examined: Callable[[], set[str]]) -> None:
        self._corpus, self._examined = corpus, examined
        self._fresh: list[tuple[str, Names]] = []
        self._put_off: list[tuple[str, Names]] = []
        self._stale: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._fresh or self._put_off or self._stale)

    def add(self, changes: Changes) -> None:
        if changes.widely:
            self._stale |= self._examined()
        else:
            self._fresh += changes.reshaped.items()

    def take(self, most: int | None = None) -> set[str]:
        """Hands out stale files, each once."""
        if changed := self._fresh + self._put_off:
            examined = self._examined()
            self._stale |= examined and examined & self._affected_by(changed)
            self._fresh, self._put_off = [], []
        taken = set(sorted(self._stale)[:most])
        self._stale -= taken
        return taken

    def take_if_few(self) -> set[str]:
        """What an edit's own check has time for."""
        fresh, self._fresh = self._fresh, []
        if fresh and (examined := self._examined()):
            if self._is_quick(fresh):
                self._stale |= examined & self._affected_by(fresh)
            else:
                self._put_off += fresh
        if len(self._stale) > _AT_ONCE:
            return set()
        taken, self._stale = self._stale, set()
        return taken

    def _is_quick(self, changed: list[tuple[str, Names]]) -> bool:
        graph = self._corpus.graph
        if graph.backlog > _QUICKLY_READ:
            return False
        importers = graph.importers(path for path, _ in changed)
        return next(islice(importers, _QUICKLY_READ, None), None) is None

    def _affected_by(self, changed: list[tuple[str, Names]]) -> set[str]:
        """A changed name acts only through files that spell it, and those that import them."""
        graph, sources = self._corpus.graph, self._corpus.sources
        whole = {path for path, names in changed if names is None}
        spelling: set[str] = set()
        if named := {name for path, names in changed if path not in whole for name in names or ()}:
            search = Search(list(named))
            partly = {path for path, _ in changed} - whole
            for path in filter(sources.__contains__, graph.importers(partly)):
                words = search.words_in(sources[path])
                # A cycle of imports leads back to a changed file, which spells its own names.
                if words and any(p != path and words & (names or words) for p, names in changed):
                    spelling.add(path)
        return spelling.union(graph.importers(whole | spelling))
