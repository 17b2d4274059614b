"""A file's functions, nested ones too, and which of them a runner's coverage says were called."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from msgspec import Struct
from tree_sitter import Language as Grammar
from tree_sitter import Node, Query, QueryCursor

from coherence.code.document import Document, parts

_KINDS = (
    *("function_definition", "function_declaration", "generator_function_declaration"),
    *("function_expression", "generator_function", "arrow_function", "method_definition"),
)
_CLASSES = ("class_definition", "class_declaration", "abstract_class_declaration", "class")
_NAMED = (*_CLASSES, "variable_declarator", "public_field_definition", *_KINDS)


class Function(Struct, frozen=True, order=True, array_like=True):
    first: int
    last: int
    body: int  # The line on which its body begins.
    name: str  # With the names around it: `Cart.total`.


def functions_of(document: Document) -> list[Function]:
    """Outer ones first. Coverage counts by line, so those that begin on one line are one."""
    nodes = QueryCursor(_query(document.grammar)).captures(document.root).get("function", [])
    found: dict[int, Function] = {}
    for node in sorted(nodes, key=lambda node: node.start_byte):
        first, body = document.line_of(node.start_byte), node.child_by_field_name("body") or node
        begins = (parts(body) or [body])[0] if body.type == "block" else body
        last = document.line_of(node.end_byte - 1)
        function = Function(first, last, document.line_of(begins.start_byte), _name(document, node))
        found.setdefault(first, function)
    return list(found.values())


def around(functions: Sequence[Function], line: int) -> Function | None:
    """The innermost one whose body holds the line."""
    return next((each for each in reversed(functions) if each.body <= line <= each.last), None)


def running(functions: Sequence[Function], lines: Collection[int]) -> set[Function]:
    """Given the lines that ran. Loading a module runs the `def` of a one-line function too."""
    owners = {line: each for each in functions for line in range(each.body, each.last + 1)}
    was_loaded = any(line not in owners for line in lines)
    found = {owners[line] for line in lines if line in owners}
    return {each for each in found if each.body > each.first or not was_loaded}


def beginning(functions: Sequence[Function], lines: Collection[int]) -> set[Function]:
    """Given a line of the heading of each that was called."""
    headed = {line: each for each in functions for line in range(each.first, each.body + 1)}
    return {headed[line] for line in lines if line in headed}


def _name(document: Document, node: Node) -> str:
    holders = (each for each in reversed(document.lineage(node)) if each.type in _NAMED)
    names = (document.source(each.child_by_field_name("name")) for each in holders)
    return ".".join(filter(None, names))


@lru_cache(maxsize=8)
def _query(grammar: Grammar) -> Query:
    kinds = " ".join(f"({kind})" for kind in _KINDS if grammar.id_for_node_kind(kind, True))
    return Query(grammar, f"[{kinds}] @function")
