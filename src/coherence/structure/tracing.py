"""Follows what a piece of code reaches, symbol by symbol."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from coherence.code.outline import MODULE, Definition, Role, Use
from coherence.code.symbols import Found, Symbols
from coherence.structure.detect.model import Symbol
from coherence.structure.references import References

Node = tuple[str, str]  # A file and a definition in it.
CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "constructor")
_IMPLIED = ("__call__", "__enter__", "__exit__", "__aenter__", "__aexit__")


class Step(NamedTuple):
    via: tuple[str, ...]  # The files that the name passes through.
    node: Node | None  # None: there is nothing to follow, as with a module.
    role: Role = "value"


class Trace(NamedTuple):
    parents: dict[Node, Node | None]  # Nearest first. None for where it starts.
    links: Counter[tuple[str, str]]  # How many sites lead from one file to another.
    files: set[str]
    decorators: set[Node]  # Those of where it starts.
    called: set[Node]

    def path_to(self, node: Node | None) -> list[Node]:
        path = []
        while node:
            path.append(node)
            node = self.parents[node]
        return path[::-1]


class Tracer:
    def __init__(self, symbols: Symbols, references: References) -> None:
        self._symbols, self._references = symbols, references
        self._steps: dict[str, dict[str, list[Step]]] = defaultdict(dict)
        self.traces: dict[Symbol, Trace] = {}
        self.stale: set[Symbol] = set()  # Their traces stand until they are followed again.

    def doubt(self, files: Collection[str]) -> None:
        for path in files:
            self._steps.pop(path, None)
        self.stale.update(s for s, t in self.traces.items() if not t.files.isdisjoint(files))

    def keep_only(self, symbols: Collection[Symbol]) -> None:
        self.traces = {s: trace for s, trace in self.traces.items() if s in symbols}
        self.stale &= self.traces.keys()

    def trace(self, symbol: Symbol) -> Trace:
        trace = Trace({}, Counter(), {symbol.file}, set(), set())
        waiting: deque[tuple[Node, list[Step]]] = deque()
        for node, steps in self._starts(symbol):
            trace.parents[node] = None
            trace.decorators.update(s.node for s in steps if s.node and s.role == "decorator")
            waiting.append((node, steps))
        while waiting:
            node, steps = waiting.popleft()
            for via, reached, role in steps:
                if reached and role != "value":
                    trace.called.add(reached)
                if len(via) > 1:
                    trace.links.update(pairwise(via))
                if reached and reached not in trace.parents:
                    trace.parents[reached] = node
                    waiting.append((reached, self._steps_from(reached)))
        trace.files.update(path for link in trace.links for path in link)
        self.traces[symbol] = trace
        self.stale.discard(symbol)
        return trace

    def definition(self, node: Node) -> Definition | None:
        return self._definitions(node[0]).get(node[1])

    def _definitions(self, path: str) -> dict[str, Definition]:
        try:
            return self._symbols.outline(path).definitions
        except OSError:
            return {}

    def _starts(self, symbol: Symbol) -> Iterator[tuple[Node, list[Step]]]:
        path, definitions = symbol.file, self._definitions(symbol.file)
        found = self._symbols.find(path, symbol.name) if symbol.name and definitions else None
        if found and not found.rest:
            own = self._steps_from((path, symbol.name)) if len(found.via) == 1 else []
            yield (path, symbol.name), [*own, *self._whole(found, set())]
        elif symbol.end_line:  # An inline function.
            uses = (use for each in definitions.values() for use in each.uses)
            inside = (use for use in uses if symbol.line <= use.line <= symbol.end_line)
            yield (path, f"line {symbol.line}"), list(self._follow(path, inside))
        elif found:
            yield (path, symbol.name), list(self._whole(found, set()))
        else:  # Running a file runs its statements, with the values of its variables.
            for each in definitions.values():
                if each.name == MODULE or (each.is_top_level and each.kind == "variable"):
                    yield (path, each.name), self._steps_from((path, each.name))

    def _whole(self, found: Found, seen: set[Node]) -> Iterator[Step]:
        """A framework may call any member of a class that it is given, inherited ones too."""
        node = found.path, found.name
        definition = self.definition(node)
        if node in seen or definition is None or found.name == MODULE:
            return
        seen.add(node)
        yield Step(found.via, node)
        if definition.kind in ("class", "variable"):
            yield from self._members(node)
            for base in definition.bases:
                if above := self._symbols.find(found.path, base, definition.line):
                    yield from self._whole(above, seen)

    def _members(self, node: Node) -> Iterator[Step]:
        path, prefix = node[0], f"{node[1]}."
        return (Step((), (path, n)) for n in self._definitions(path) if n.startswith(prefix))

    def _steps_from(self, node: Node) -> list[Step]:
        path, name = node
        if name not in self._steps[path]:
            definition = self.definition(node)
            steps = list(self._follow(path, definition.uses if definition else ()))
            if definition and definition.kind == "function":
                steps += self._members(node)  # The functions that it defines for its own use.
            self._steps[path][name] = steps
        return self._steps[path][name]

    def _follow(self, path: str, uses: Iterable[Use]) -> Iterator[Step]:
        calls = self._references.calls(path)
        for use in uses:
            if called := calls.get(use.offset):
                via = () if called[0] == path else (path, called[0])
                yield Step(via, None if called[1] == MODULE else called, "call")
            if found := self._symbols.find(path, use.chain, use.line):
                yield from self._reach(found, use)

    def _reach(self, found: Found, use: Use) -> Iterator[Step]:
        node = found.path, found.name
        definition = self.definition(node)
        kind = definition.kind if definition else "module"
        if use.role == "type":
            # An alias such as `Annotated[User, Depends(signed_in)]` runs what it calls.
            if definition and kind == "variable" and any(u.role == "call" for u in definition.uses):
                yield Step(found.via, node)
            return
        if kind == "type" or (use.role == "decorator" and kind == "variable" and found.rest):
            return  # `@app.get` registers a handler, and does not lead to the rest of `app`.
        role = "value" if found.rest else use.role
        yield Step(found.via, None if kind == "module" else node, role)
        if kind in ("class", "variable") and not found.rest:
            if kind == "variable":
                yield from self._members(node)
            for name in (*CONSTRUCTORS, *_IMPLIED):
                member = self._symbols.find(found.path, f"{found.name}.{name}")
                if member and not member.rest:
                    yield Step(member.via, (member.path, member.name))
