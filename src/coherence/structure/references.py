"""What each file takes from the others: by its imports at first, then as a server confirms it."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable

from msgspec import Struct
from msgspec.structs import replace

from coherence.code.codebase import Codebase, is_code
from coherence.code.confirming import Confirmation, Inquiry, Taking, takings_of
from coherence.code.file_cache import FileCache, digest
from coherence.code.languages import language_of
from coherence.code.lsp import ServerError
from coherence.code.symbols import Symbols
from coherence.model.problems import UnavailableError
from coherence.workspace.root import CONFIG_NAME

_IN_FLIGHT = 400  # Questions.
_FORGIVEN = 3  # Deaths of a server, before its language is given up until the next edit.


class _Reading(Struct, frozen=True, gc=False, array_like=True):
    """A file's imports, resolved."""

    layout: bytes  # They hold for as long as no file comes or goes.
    imported: frozenset[str]
    takings: tuple[Taking, ...]


class References:
    def __init__(self, symbols: Symbols, code: Codebase, is_polite: bool) -> None:
        self._symbols, self._code, self._is_polite = symbols, code, is_polite
        self._tree = symbols.graph.tree
        self._confirmed = FileCache(self._tree, "references", Confirmation)
        self._readings = FileCache(self._tree, "takings", _Reading)
        self._layout = b""
        self._read: dict[str, _Reading] = {}
        self._recalled: set[str] = set()  # The graph has not seen these.
        self.waiting: dict[str, None] = {}  # For a server, in order.
        self.unreadable: dict[str, str] = {}  # Path -> why.
        self.failures: dict[str, str] = {}  # Language -> why its server gave no answer.
        self.refused: dict[str, str] = {}  # Path -> how the server died while it was asked about.
        self._deaths: Counter[str] = Counter()

    def takings(self, path: str) -> tuple[Taking, ...]:
        return (self._confirmed.get(path) or self._read[path]).takings

    def is_confirmed(self, path: str) -> bool:
        return self._confirmed.get(path) is not None

    def calls(self, path: str) -> dict[int, tuple[str, str]]:
        confirmed = self._confirmed.get(path)
        return confirmed.calls if confirmed else {}

    def read_layout(self) -> set[str]:
        """Call it when files came or went. Returns those to `read` again, beyond the graph's."""
        before = self._layout
        self._layout = digest(self._tree, lambda path: not language_of(path) and is_code(path))
        return set(self._recalled) if before != self._layout else set()

    def read(self, path: str) -> bool:
        """Takes in a file's imports. True if they name other files than was known."""
        self.unreadable.pop(path, None)
        confirmed = self._confirmed.get(path)
        before = confirmed or self._read.get(path)
        reading = self._read[path] = self._reading(path)
        differs = before is not None and before.imported != reading.imported
        if differs:
            self._confirmed.drop(path)
        if path not in self.unreadable and (differs or not confirmed or confirmed.is_stale):
            self.waiting[path] = None
        return differs

    def forget(self, path: str) -> None:
        self._confirmed.drop(path)
        self._readings.drop(path)
        self._recalled.discard(path)
        for known in (self._read, self.waiting, self.unreadable, self.refused):
            known.pop(path, None)

    def changed_while_away(self) -> list[str]:
        mark = self._confirmed.mark
        changed = self._tree.changed_since(mark) if mark else ()
        return [path for path in changed if is_code(path) or path == CONFIG_NAME]

    def doubt(self, changed: Collection[str]) -> set[str]:
        """Has whatever may depend on these asked again, keeping its answers until then."""
        self.failures.clear()
        self._deaths.clear()
        is_steered = any(not language_of(path) for path in changed)
        affected = set(self._read) if is_steered else self.importers(changed)
        for path in affected:
            if confirmed := self._confirmed.get(path):
                self._confirmed.put(path, replace(confirmed, is_stale=True))
                self.waiting[path] = None
        return affected

    def askable(self, paths: Iterable[str]) -> Iterable[str]:
        return (p for p in paths if p in self.waiting and _language(p) not in self.failures)

    def confirm(self, paths: Iterable[str], deadline: float) -> set[str]:
        """Confirms one at least, and more until the deadline. Returns those it did."""
        done: set[str] = set()
        asked: deque[Inquiry] = deque()
        path = ""

        def finish() -> None:
            nonlocal path
            path = asked[0].path
            self._confirmed.put(path, asked.popleft().finish())
            self.refused.pop(path, None)
            done.add(path)

        try:
            for path in paths:
                if inquiry := self._ask(path):
                    asked.append(inquiry)
                else:
                    done.add(path)
                while asked and self._deaths:  # One at a time shows which is to blame.
                    finish()
                while len(asked) > 1 and sum(each.size for each in asked) > _IN_FLIGHT:
                    finish()
                if time.monotonic() > deadline:
                    break
            while asked:
                finish()
        except (UnavailableError, OSError) as error:
            self._code.close()  # The others' answers would never be collected.
            self._deaths[language := _language(path)] += 1
            if not isinstance(error, ServerError) or self._deaths[language] > _FORGIVEN:
                self.failures[language] = str(error)
            elif not asked:  # One odd file may have killed it, which should not cost the others.
                self.refused[path] = str(error)
                done.add(path)
        for each in done:
            del self.waiting[each]
        return done

    def save(self) -> None:
        self._confirmed.save()
        self._readings.save()

    def _reading(self, path: str) -> _Reading:
        known = self._readings.get(path)
        if known and known.layout == self._layout and path not in self._read:
            self._recalled.add(path)
            return known
        self._recalled.discard(path)
        try:
            imports = self._symbols.graph.imports_of(path)
        except OSError as error:
            self.unreadable[path] = error.strerror or str(error)
            return _Reading(self._layout, frozenset(), ())
        sites = ((i.target, i.name, False, i.written.name_line) for i in imports)
        imported = frozenset(each.target for each in imports)
        return self._readings.put(path, _Reading(self._layout, imported, takings_of(sites)))

    def _ask(self, path: str) -> Inquiry | None:
        corpus = self._code.of_file(path).corpus
        corpus.servers.is_polite = self._is_polite
        source = corpus.sources.get(path)
        try:
            # The file may have changed since the last refresh, and the next will find it.
            if source and source.text == self._symbols.graph.text_of(path):
                return Inquiry(source, self._symbols, corpus)
        except FileNotFoundError:
            pass
        return None

    def importers(self, paths: Collection[str]) -> set[str]:
        """These, and every file that imports one, directly or through others."""
        importers = defaultdict(list)
        for path, reading in self._read.items() if paths else ():
            for target in reading.imported:
                importers[target].append(path)
        found, frontier = set(paths), set(paths)
        while frontier := {p for each in frontier for p in importers.get(each, ())} - found:
            found |= frontier
        return found


def _language(path: str) -> str:
    language = language_of(path)
    return language.name if language else ""
