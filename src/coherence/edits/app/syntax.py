"""Small questions about the syntax of TypeScript and JSX."""

from collections.abc import Iterator

from tree_sitter import Node

from coherence.code.document import Document, parts
from coherence.code.typescript.dynamic import CASTS, TRANSPARENT, operand

FUNCTIONS = ("arrow_function", "function_expression", "function_declaration", "method_definition")
ELEMENTS = ("jsx_element", "jsx_self_closing_element")


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def unwrapped(node: Node) -> Node:
    while node.type in (*CASTS, *TRANSPARENT, "jsx_expression") and parts(node):
        node = operand(node)
    return node


def arguments(call: Node | None) -> list[Node]:
    return parts(field(call, "arguments"))


def callee(document: Document, call: Node) -> str:
    """Its last name: `memo` for `React.memo(...)`."""
    function = field(call, "function")
    return document.source(field(function, "property") or function)


def entries(document: Document, table: Node | None) -> dict[str, Node]:
    """What an object literal or a JSX element gives each key. A bare key gives itself."""
    found = {}
    for part in parts(field(table, "open_tag") or table):
        if part.type in ("pair", "jsx_attribute"):
            found[document.source(parts(part)[0]).strip("\"'")] = parts(part)[-1]
        elif part.type in ("shorthand_property_identifier", "method_definition"):
            found[document.source(field(part, "name") or part)] = part
    return found


def tag(element: Node) -> Node | None:
    return field(field(element, "open_tag") or element, "name")


def content(element: Node) -> list[Node]:
    """The elements and expressions between its tags."""
    inner = parts(element) if element.type == "jsx_element" else []
    return [part for part in inner if part.type in (*ELEMENTS, "jsx_expression") and parts(part)]


def descendants(node: Node, skipped: tuple[str, ...] = ()) -> Iterator[Node]:
    """In the order written. Those of a `skipped` type come without what is in them."""
    waiting = [node]
    while waiting:
        yield (each := waiting.pop())
        if each.type not in skipped:
            waiting += reversed(each.named_children)


def results(function: Node) -> list[Node]:
    body = field(function, "body")
    if body is None or body.type != "statement_block":
        return [body] if body else []
    returns = (each for each in descendants(body, FUNCTIONS) if each.type == "return_statement")
    return [value for each in returns for value in parts(each)]


def parameters(function: Node) -> list[Node]:
    only = field(function, "parameter")
    return [only] if only else parts(field(function, "parameters"))
