"""Follows an expression to the literal that it stands for, across files."""

from collections.abc import Mapping
from typing import NamedTuple

from tree_sitter import Node

from coherence.code.document import Document, parts
from coherence.code.typescript.dynamic import only_value
from coherence.edits.app.graph import Graph, Span
from coherence.edits.app.scripts import parse
from coherence.edits.app.source import Use
from coherence.edits.app.sources import text_of
from coherence.edits.app.syntax import arguments, callee, entries, field, parameters, unwrapped
from coherence.edits.app.top_level import TopLevel

_DEEPEST = 24


class Value(NamedTuple):
    document: Document
    node: Node
    scope: "Mapping[str, Value | None]"  # Parameters. None: the argument has no such key.

    def at(self, node: Node) -> "Value":
        return Value(self.document, unwrapped(node), self.scope)

    @property
    def text(self) -> str:
        return self.document.source(self.node)

    @property
    def span(self) -> Span:
        return Span(self.document.path, self.node.start_byte, self.node.end_byte)

    @property
    def where(self) -> str:
        return f"{self.document.path}:{self.document.line_of(self.node.start_byte)}"


class Values:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._documents: dict[str, Document] = {}

    def document(self, path: str) -> Document:
        if path not in self._documents:
            self._documents[path] = parse(path, text_of(self._graph.sources.root, path))
        return self._documents[path]

    def resolve(self, value: Value, depth: int = 0) -> Value | None:
        """As far as it can be followed. None for a key that an object surely lacks."""
        node = value.node
        if depth > _DEEPEST:
            return value
        if node.type in ("identifier", "shorthand_property_identifier"):
            found = self._named(value, value.text)
        elif node.type == "member_expression" and (owner := field(node, "object")):
            key = value.document.source(field(node, "property"))
            table = self.resolve(value.at(owner), depth + 1)
            if table and table.node.type in ("object", "enum_declaration"):
                found = self.keys(table, depth + 1).get(key)
            elif owner.type == "identifier":
                found = self._named(value, value.document.source(owner), key)
            else:
                found = value
        elif arguments(node) and callee(value.document, node) == "freeze":
            found = value.at(arguments(node)[0])
        else:
            found = value
        return found if found is None or found is value else self.resolve(found, depth + 1)

    def keys(self, table: Value, depth: int = 0) -> dict[str, Value]:
        """Of an object, an enum or an element, with what is spread into it."""
        found: dict[str, Value] = {}
        for part in parts(field(table.node, "open_tag") or field(table.node, "body") or table.node):
            if (spread := unwrapped(part)).type == "spread_element" and depth < _DEEPEST:
                inner = self.resolve(table.at(parts(spread)[0]), depth + 1)
                if inner and inner.node.type == "object":
                    found |= self.keys(inner, depth + 1)
            elif part.type == "enum_assignment":
                found[table.document.source(parts(part)[0])] = table.at(parts(part)[-1])
        own = entries(table.document, table.node)
        return found | {key: table.at(node) for key, node in own.items()}

    def string(self, given: Value | None, depth: int = 0) -> str | None:
        value = given and self.resolve(given)
        if value is None or depth > _DEEPEST:
            return None
        kind = value.node.type
        if kind == "string_fragment":
            return value.text
        is_sum = kind == "binary_expression" and value.document.source(value.node.child(1)) == "+"
        if is_sum or kind in ("string", "template_string", "template_substitution"):
            pieces = [self.string(value.at(part), depth + 1) for part in parts(value.node)]
            return None if None in pieces else "".join(filter(None, pieces))
        return None

    def called(self, function: Value, given: list[Value]) -> Value:
        """The function, with its parameters standing for the arguments."""
        scope, source = dict(function.scope), function.document.source
        for parameter, argument in zip(parameters(function.node), given, strict=False):
            pattern = field(parameter, "pattern") or parameter
            if pattern.type != "object_pattern":
                scope[source(pattern)] = argument
            elif (table := self.resolve(argument)) and table.node.type == "object":
                keys = self.keys(table)
                for part in parts(pattern):
                    key = source((parts(part) or [part])[0])
                    bound = source(field(part, "value")) or key
                    scope[bound] = table if part.type == "rest_pattern" else keys.get(key)
        return Value(function.document, function.node, scope)

    def _named(self, value: Value, name: str, member: str = "") -> Value | None:
        """With `member`, the name is that of a namespace import."""
        document, graph = value.document, self._graph
        if name in value.scope:
            return value if member else value.scope[name]
        targets = graph.targets(document.path, Use(name, 0, member))
        if member and [target.name for target in targets] != [member]:
            return value
        if origin := next(filter(None, map(graph.origin, targets)), None):
            home = self.document(origin.file)
            binding = home.derived(TopLevel).bindings.get(origin.name)
            return Value(home, binding.value, {}) if binding else value
        local = only_value(document, name)
        return value.at(local) if local else value
