"""Finds the rules that an entrance's route meets."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from coherence.code.languages import language_of
from coherence.code.symbols import Symbols
from coherence.code.targets import Target
from coherence.structure.detect.model import Symbol
from coherence.structure.openings import Opening
from coherence.structure.rules import Rule
from coherence.structure.tracing import CONSTRUCTORS, Node, Trace, Tracer

_CALLS = ("call", "call_expression", "new_expression")


class Meeting(NamedTuple):
    rule: Rule
    path: tuple[Node, ...]  # From where the trace starts to the chokepoint.
    is_wrapper: bool


def meetings(trace: Trace, rules: Sequence[Rule], tracer: Tracer) -> Iterator[Meeting]:
    """Where a trace first enters each rule's chokepoint."""
    for rule in rules:
        doors = [d for d in rule.doors if any(map(d.holds_file, trace.files))]
        met = (n for door in doors for n in trace.parents if _enters(n, door, trace, tracer))
        if node := next(met, None):
            path = tuple(trace.path_to(node))
            yield Meeting(rule, path, not trace.decorators.isdisjoint(path))


def _enters(node: Node, door: Target, trace: Trace, tracer: Tracer) -> bool:
    if not door.holds(*node):
        return False
    if node[1] == door.name or trace.parents[node] is None:
        return True
    # A constant or an exception that lives beside the check is not the check.
    definition = tracer.definition(node)
    kind = definition.kind if definition else ""
    is_constructor = node[1].rpartition(".")[2] in CONSTRUCTORS
    return (kind == "function" and not is_constructor) or (
        kind == "variable" and node in trace.called
    )


def guard_meetings(
    opening: Opening, rules: Sequence[Rule], tracer: Tracer, symbols: Symbols, users: Iterable[str]
) -> Iterator[Meeting]:
    """A `guard:` counts if the handler is given to it, or is called by it."""
    guard, handler = opening.guard, opening.handler
    if guard is None or handler is None:
        return
    own = [rule for rule in rules if any(d.holds(guard.path, guard.name) for d in rule.doors)]
    node = handler.file, handler.name
    if own and (
        any(_is_given(path, node, guard, symbols) for path in users)
        or node in tracer.trace(Symbol(guard.name, guard.path)).parents
    ):
        yield from (Meeting(rule, ((guard.path, guard.name),), True) for rule in own)


def _is_given(path: str, handler: Node, guard: Target, symbols: Symbols) -> bool:
    """As in `guard(handler)` or `guard.get("/orders", handler)`."""
    language = language_of(path)
    try:
        uses = [(use.offset, (found.path, found.name)) for _, use, found in symbols.uses(path)]
        guards = [offset for offset, node in uses if guard.holds(*node)]
        if not guards or language is None:
            return False
        document = language.parse(path, symbols.graph.text_of(path))
    except OSError:
        return False
    callees = (
        around.named_children[0]
        for offset, node in uses
        if node == handler
        for around in document.at(offset)
        if around.type in _CALLS
    )
    return any(callee.start_byte <= at < callee.end_byte for callee in callees for at in guards)
