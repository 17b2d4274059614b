"""Asks a language server what one file takes from the others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from coherence.code.answers import Answers, Spot
from coherence.code.corpus import Corpus
from coherence.code.import_model import Import
from coherence.code.outline import Use
from coherence.code.sources import Source
from coherence.code.symbols import Symbols


class Taking(Struct, frozen=True, gc=False, array_like=True):
    """The sites in one file that take one symbol."""

    target: str
    symbol: str
    lines: tuple[int, ...]
    resolved: bool


class Confirmation(Struct, frozen=True, gc=False, array_like=True):
    imported: frozenset[str]  # The files that its imports named when the server was asked.
    takings: tuple[Taking, ...]
    calls: dict[int, tuple[str, str]]  # By a use's offset: the file and definition that it calls.
    is_stale: bool = False  # Something that it imports has changed since.


def takings_of(sites: Iterable[tuple[str, str, bool, int]]) -> tuple[Taking, ...]:
    lines = defaultdict(set)
    for target, symbol, resolved, line in sites:
        lines[target, symbol, resolved].add(line)
    return tuple(Taking(t, s, tuple(sorted(at)), sure) for (t, s, sure), at in lines.items())


class Inquiry:
    """Asks when it is made, so that the server works while the next file is parsed."""

    def __init__(self, source: Source, symbols: Symbols, corpus: Corpus) -> None:
        self._source, self._symbols, self._answers = source, symbols, Answers(corpus)
        self.path = path = source.path
        reader = symbols.graph.reader(path)
        self._imports = [(i, reader.point(source.text, i)) for i in symbols.graph.imports_of(path)]
        self._uses = [u for each in symbols.outline(path).definitions.values() for u in each.uses]
        self._open = list(filter(self._is_open, self._uses))
        offsets = [*(at for _, at in self._imports), *(use.offset for use in self._open)]
        self._answers.ask(source, offsets)
        self.size = len(offsets)

    def finish(self) -> Confirmation:
        """Raises ServerError."""
        sites: list[tuple[str, str, bool, int]] = []
        verdicts: dict[str, tuple[str, bool] | None] = {}
        for found, offset in self._imports:
            if verdict := verdicts.setdefault(found.target, self._verdict(found, offset)):
                sites.append((verdict[0], found.name, verdict[1], found.written.name_line))
        sites += self._imported_uses(verdicts)
        calls = {}
        for use in self._open:
            spots = self._answers.at(self._source, use.offset)
            if spot := next((each for each in spots if each.path and each.source), None):
                target, holder, symbol = self._definition_at(spot)
                calls[use.offset] = target, holder
                sites.append((target, symbol, True, use.line))
        own = takings_of(site for site in sites if site[0] != self.path)
        return Confirmation(frozenset(verdicts), own, calls)

    def _is_open(self, use: Use) -> bool:
        """Whether it calls a member of a value whose type the text alone does not give."""
        if use.role != "call" or "." not in use.chain:
            return False
        if use.chain.startswith("."):
            return True
        found = self._symbols.find(self.path, use.chain, use.line)
        return bool(found and found.rest)

    def _verdict(self, found: Import, offset: int) -> tuple[str, bool] | None:
        """The file that it comes from and whether that is sure. None: it is a library's."""
        spots = self._answers.at(self._source, offset)
        places = [spot.path for spot in spots if spot.path]
        if not spots:
            return found.target, False
        # With no module's name to ask at, the answer is where the name itself is defined.
        if found.target in places or found.written.module.startswith("."):
            return found.target, True
        return (places[0], True) if places else None

    def _imported_uses(
        self, verdicts: dict[str, tuple[str, bool] | None]
    ) -> Iterator[tuple[str, str, bool, int]]:
        for use in self._uses:
            taken = self._symbols.taken(self.path, use.chain, use.line)
            if not taken or not taken.target:
                continue
            # `app.billing.charge` is as sure as the `import app` that it begins with.
            start = self._symbols.taken(self.path, taken.imported.bound, use.line)
            named = start.target if start and start.target else taken.target
            if verdict := verdicts.get(named, (named, False)):
                target = verdict[0] if named == taken.target else taken.target
                yield target, next(iter(taken.names), ""), verdict[1], use.line

    def _definition_at(self, spot: Spot) -> tuple[str, str, str]:
        """Its file, the definition that is or holds it, and its name as shown."""
        assert spot.path and spot.source
        outline = self._symbols.outline(spot.path)
        word = spot.name or ""
        if spot.source.path == spot.path:
            holder = outline.at(spot.source.lines.point(spot.offset)[0] + 1).name
        else:  # A stub or a built file, whose lines are not the source's.
            alike = [name for name in outline.definitions if name.rpartition(".")[2] == word]
            holder = alike[0] if len(alike) == 1 else ""
        is_itself = holder.rpartition(".")[2] == word
        shown = holder if is_itself else f"{holder.partition('.')[0]}.{word}".strip(".")
        return spot.path, holder, shown
