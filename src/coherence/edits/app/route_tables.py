"""Reads React Router's tables, written as objects or as `<Route>` elements, into trees."""

from collections.abc import Iterator
from typing import NamedTuple

from coherence.code.document import parts
from coherence.edits.app.graph import Graph, Span
from coherence.edits.app.syntax import (
    ELEMENTS,
    FUNCTIONS,
    arguments,
    callee,
    content,
    field,
    results,
    tag,
)
from coherence.edits.app.values import Value, Values

_SHOWS = ("element", "Component", "component", "lazy", "render")
_SAME_ITEMS = ("filter", "flat", "slice", "sort", "toSorted", "reverse", "concat")
_PASSES_ON = ("createRoutesFromElements", "createRoutesFromChildren", "useMemo")
_NOTHING = ("null", "undefined", "false", "true")
_DEEPEST = 40
_MOST_STEPS = 20_000  # A helper that calls itself twice would otherwise take for ever.


class Branch(NamedTuple):
    path: str | None  # None for one that only wraps its children.
    spans: tuple[Span, ...]  # Where it is declared.
    shows: Value | None
    children: tuple["Branch", ...]
    text: str


class RouteTables:
    def __init__(self, graph: Graph) -> None:
        self._graph, self.values = graph, Values(graph)
        self.problems: list[str] = []
        self._steps = 0

    def table_at(self, path: str, offset: int) -> Value:
        """The call or the element that starts there."""
        document = self.values.document(path)
        kinds = ("call_expression", *ELEMENTS)
        lineage = document.at(offset)
        return Value(document, next((n for n in lineage if n.type in kinds), lineage[0]), {})

    def branches(self, table: Value) -> list[Branch]:
        given = arguments(table.node)[:1] or content(table.node)
        return self._branches([table.at(node) for node in given], 0)

    def _branches(self, lists: list[Value], depth: int) -> list[Branch]:
        found = []
        for item, origins in (pair for each in lists for pair in self._items(each, depth)):
            keys = self.values.keys(item)
            is_element = item.node.type in ELEMENTS
            name = item.document.source(tag(item.node))
            if is_element and not name.endswith("Route"):
                found += self._branches([item.at(n) for n in content(item.node)], depth + 1)
            elif branch := self._branch(item, keys, origins, depth):
                found.append(branch)
        return found

    def _branch(
        self, item: Value, keys: dict[str, Value], origins: tuple[Span, ...], depth: int
    ) -> Branch | None:
        values = self.values
        stated = {key: known for key in keys if (known := values.resolve(keys[key]))}
        path = values.string(stated.get("path"))
        if path is None and "path" in stated and stated["path"].text not in _NOTHING:
            self._give_up(keys["path"])
            return None
        if "index" in stated and stated["index"].text != "false":
            path = path or ""
        inner = [item.at(node) for node in content(item.node)]
        shows = next((keys[key] for key in _SHOWS if key in stated), None)
        if shows is None and len(inner) == 1 and "<Route" not in item.text[1:]:
            shows, inner = inner[0], []  # Before version 6, a route's child is its page.
        inner += [keys["children"]] if "children" in keys else []
        children = self._branches(inner, depth + 1)
        # What a loop's variable gives is declared elsewhere.
        if shows and item.scope:
            shows = self._through_scope(shows)
        return Branch(path, (item.span, *origins), shows, tuple(children), item.text)

    def _through_scope(self, shows: Value) -> Value:
        name = tag(shows.node) if shows.node.type in ELEMENTS else shows.node
        given = name and shows.at(name)
        if given is None or given.text.partition(".")[0] not in shows.scope:
            return shows
        head, _, key = given.text.partition(".")
        held = shows.scope[head]
        table = held and key and self.values.resolve(held)
        return (self.values.keys(table).get(key) if table else held) or shows

    def _items(self, given: Value, depth: int) -> Iterator[tuple[Value, tuple[Span, ...]]]:
        """Each object or element of a list, with the entries that a `map` made it from."""
        value = self.values.resolve(given)
        if value is None or value.text in _NOTHING or self._is_generated(value):
            return
        node, inner = value.node, None
        self._steps += 1
        if depth > _DEEPEST or self._steps > _MOST_STEPS:
            pass
        elif node.type in ("object", *ELEMENTS):
            yield value, ()
            return
        elif node.type in ("array", "spread_element"):
            inner = [value.at(part) for part in parts(node)]
        elif node.type == "ternary_expression":
            inner = [value.at(part) for part in parts(node)[1:]]
        elif node.type == "binary_expression":
            is_guard = value.document.source(field(node, "operator")) == "&&"
            inner = [value.at(part) for part in parts(node)[is_guard:]]
        elif node.type in FUNCTIONS:
            inner = [value.at(result) for result in results(node)]
        elif node.type == "call_expression":
            yield from self._returned(value, depth + 1)
            return
        if inner is None:
            self._give_up(given)
        for each in inner or ():
            yield from self._items(each, depth + 1)

    def _returned(self, call: Value, depth: int) -> Iterator[tuple[Value, tuple[Span, ...]]]:
        values, name = self.values, callee(call.document, call.node)
        given = [call.at(node) for node in arguments(call.node)]
        function = field(call.node, "function") or call.node
        owner = field(function, "object")
        if owner and name in ("map", "flatMap") and given:
            callback = values.resolve(given[0]) or given[0]
            for entry, origins in self._items(call.at(owner), depth):
                for item, more in self._items(values.called(callback, [entry]), depth):
                    yield item, (*more, entry.span, *origins)
            return
        if owner and name in _SAME_ITEMS:
            lists = [call.at(owner), *(given if name == "concat" else ())]
        elif name in _PASSES_ON:
            lists = given[:1]
        elif (target := values.resolve(call.at(function))) and target.node.type in FUNCTIONS:
            made = list(self._items(values.called(target, given), depth))
            # The arguments of a helper that makes one route are that route's.
            yield from ((item, more if made[1:] else (*more, call.span)) for item, more in made)
            return
        else:
            self._give_up(call)
            return
        for each in lists:
            yield from self._items(each, depth)

    def _is_generated(self, value: Value) -> bool:
        return self._graph.sources[value.document.path].is_generated

    def _give_up(self, value: Value) -> None:
        self.problems.append(
            f"{value.where}: these routes are only known at run time. List them in `ui.routes`."
        )
