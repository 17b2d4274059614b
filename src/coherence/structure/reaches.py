"""What each entrance reaches: from its handler, from what runs first, and through its fetches."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from coherence.code.symbols import Symbols
from coherence.structure.controls import Meeting, guard_meetings, meetings
from coherence.structure.detect.model import Fetch, Symbol
from coherence.structure.interfaces import Pair
from coherence.structure.model import Site
from coherence.structure.openings import Opening
from coherence.structure.references import References
from coherence.structure.routing import Reach
from coherence.structure.rules import Rule
from coherence.structure.tracing import Trace, Tracer


class Reaches:
    def __init__(self, symbols: Symbols, references: References) -> None:
        self._symbols, self._references = symbols, references
        self._tracer = Tracer(symbols, references)
        self.openings: Sequence[Opening] = ()
        self.rules: Sequence[Rule] = ()
        self.callers: dict[str, list[Site]] = {}  # By an opening's id.
        self.known: dict[str, Reach] = {}  # An old one stands until it is followed again.
        self.waiting: dict[str, Opening] = {}
        self._files: dict[str, set[str]] = {}
        self._fetches: dict[str, list[tuple[int, Opening]]] = {}
        self._meetings: dict[Symbol, list[Meeting]] = {}

    def take_in(
        self, openings: Sequence[Opening], rules: Sequence[Rule], fetches: Sequence[Fetch]
    ) -> None:
        answering = {each.name: opening for opening in openings for each in opening.detected}
        before = self._fetches
        self._fetches, self.callers = defaultdict(list), defaultdict(list)
        for fetch in fetches:
            if opening := answering.get(fetch.entrance):
                self._fetches[fetch.file].append((fetch.line, opening))
                site = Site(fetch.file, fetch.line, opening.file, fetch.entrance, resolved=True)
                self.callers[opening.id].append(site)
        if rules != self.rules:
            self._meetings.clear()
        same = {o.id: o for o in self.openings if rules == self.rules and before == self._fetches}
        self.openings, self.rules = openings, rules
        self.waiting = {o.id: o for o in openings if o.id in self.waiting or same.get(o.id) != o}
        self.known = {o.id: self.known[o.id] for o in openings if o.id in self.known}
        self._files = {id: self._files[id] for id in self.known}
        self._tracer.keep_only({symbol for opening in openings for symbol in opening.starts})

    def doubt(self, files: Collection[str]) -> None:
        self._tracer.doubt(files)
        for opening in self.openings:
            if opening.guard or not self._files.get(opening.id, set()).isdisjoint(files):
                self.waiting[opening.id] = opening

    def files(self) -> set[str]:
        """Those that some route passes through."""
        return set().union(*self._files.values())

    def traces_of(self, opening: Opening) -> list[Trace]:
        traces = self._tracer.traces
        return [traces[symbol] for symbol in opening.starts if symbol in traces]

    def follow_next(self) -> None:
        opening = next(iter(self.waiting.values()))
        links: Counter[Pair] = Counter()
        before: Counter[Pair] = Counter()
        met = list(self._guarded(opening))
        files: set[str] = set()
        entered = [opening]
        for each in entered:
            for symbol in each.starts:
                if symbol not in self._tracer.traces or symbol in self._tracer.stale:
                    self._tracer.trace(symbol)
                    self._meetings.pop(symbol, None)
                trace, is_handler = self._tracer.traces[symbol], symbol is each.handler
                (links if is_handler else before).update(trace.links)
                files |= trace.files
                if symbol not in self._meetings:
                    self._meetings[symbol] = list(meetings(trace, self.rules, self._tracer))
                is_wrapper = each is opening and not is_handler
                met += (
                    m._replace(is_wrapper=m.is_wrapper or is_wrapper)
                    for m in self._meetings[symbol]
                )
                for path, answering in self._fetched(symbol) if is_handler else ():
                    links[path, answering.file] += 1
                    entered += [] if answering in entered else [answering]
        met.sort(key=lambda meeting: not meeting.is_wrapper)
        self.known[opening.id], self._files[opening.id] = Reach(links, before, tuple(met)), files
        del self.waiting[opening.id]

    def _guarded(self, opening: Opening) -> Iterator[Meeting]:
        if opening.guard and opening.handler:
            users = sorted(self._references.importers([opening.handler.file]))
            yield from guard_meetings(opening, self.rules, self._tracer, self._symbols, users)

    def _fetched(self, symbol: Symbol) -> Iterator[tuple[str, Opening]]:
        trace = self._tracer.traces[symbol]
        for path in sorted(trace.files & self._fetches.keys()):
            for line, opening in self._fetches[path]:
                with suppress(OSError):
                    is_inline = path == symbol.file and symbol.line <= line <= symbol.end_line
                    if (
                        is_inline
                        or (path, self._symbols.outline(path).at(line).name) in trace.parents
                    ):
                        yield path, opening
