"""JavaScript's ways of naming a thing in a string, and of hiding its type."""

import re
from typing import NamedTuple

from tree_sitter import Node

from coherence.code.document import Document, Lineage, is_field, parts

_LOADERS = re.compile(rb"\b(?:require|import)\s*\(")
_MADE_REQUIRE = re.compile(rb"(\w+)\s*=\s*(?:\w+\.)?createRequire\(")
_TAKES_OBJECT_AND_KEY = re.compile(
    r"Reflect\.(?:get|set|has|deleteProperty)|Object\.(?:defineProperty|getOwnPropertyDescriptor)"
    r"|(?:jest|vi)\.spyOn"
)
TRANSPARENT = ("parenthesized_expression", "non_null_expression", "await_expression")
CASTS = ("as_expression", "satisfies_expression", "type_assertion")


class Load(NamedTuple):
    """A call of `require` or `import` on a constant."""

    lineage: Lineage  # The call's.
    argument: Node
    specifier: str


def operand(node: Node) -> Node:
    """What a cast, an `await` or a pair of brackets holds."""
    return parts(node)[-1 if node.type == "type_assertion" else 0]


def constant(document: Document, node: Node | None, depth: int = 0) -> str | None:
    """The string that an expression always yields."""
    if node is None or depth > 8:
        return None
    if node.type == "identifier":
        return constant(document, only_value(document, document.source(node)), depth + 1)
    if node.type == "string_fragment":
        return document.source(node)
    if node.type in (*CASTS, "parenthesized_expression") and parts(node):
        return constant(document, operand(node), depth + 1)
    is_sum = node.type == "binary_expression" and document.source(node.child(1)) == "+"
    if is_sum or node.type in ("string", "template_string", "template_substitution"):
        pieces = [constant(document, part, depth + 1) for part in parts(node)]
        return None if None in pieces else "".join(filter(None, pieces))
    return None


def only_value(document: Document, name: str) -> Node | None:
    """What a name is initialised with, if nothing else in the file can bind it."""
    values = []
    for _, (node, parent, *_) in document.occurrences(name):
        if parent.type == "variable_declarator" and is_field(parent, "name", node):
            values.append(parent.child_by_field_name("value"))
        elif _rebinds(parent, node):
            return None
    return values[0] if len(values) == 1 else None


def _rebinds(parent: Node, name: Node) -> bool:
    is_assigned = is_field(parent, "left", name) and parent.type != "binary_expression"
    is_parameter = is_field(parent, "parameter", name) or "parameter" in parent.type
    return is_assigned or is_parameter or "pattern" in parent.type


def keyed_receiver(document: Document, key: Lineage) -> Node | None:
    """The `x` of `x[key]` or `Reflect.get(x, key)`."""
    node, parent, above = key[:3]
    if parent.type == "subscript_expression" and is_field(parent, "index", node):
        return parent.child_by_field_name("object")
    function = document.source(above.child_by_field_name("function"))
    if parent.type == "arguments" and _TAKES_OBJECT_AND_KEY.fullmatch(function):
        given = parts(parent)
        return given[0] if given[1:2] == [node] else None
    return None


def outermost(lineage: Lineage) -> Lineage:
    """Skips the brackets and casts around an expression."""
    while lineage[1].type in (*TRANSPARENT, *CASTS) and operand(lineage[1]) == lineage[0]:
        lineage = lineage[1:]
    return lineage


def is_cast(node: Node | None) -> bool:
    while node is not None and node.type in TRANSPARENT and parts(node):
        node = operand(node)
    return node is not None and node.type in CASTS


def loads(document: Document) -> list[Load]:
    callers = list(document.matches(_LOADERS))
    if b"createRequire" in document.text:
        for name in {made.decode() for made in _MADE_REQUIRE.findall(document.text)} - {"require"}:
            callers += [lineage for _, lineage in document.occurrences(name)]
    found = []
    for lineage in callers:
        call = next((i for i in (1, 2) if lineage[i].type == "call_expression"), None)
        if call is None or document.source(lineage[call].child(0)) != document.source(lineage[0]):
            continue
        given = parts(lineage[call].child_by_field_name("arguments"))
        if given and (specifier := constant(document, given[0])):
            found.append(Load(lineage[call:], given[0], specifier))
    return found
