"""What the tests of both languages have in common, as syntax."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node

from coherence.code.document import Document

# A formatter adds and removes these.
_PUNCTUATION = frozenset({",", ";", "(", ")", "comment", "line_continuation", "empty_statement"})
_WRAPPERS = frozenset(
    {"parenthesized_expression", "formal_parameters", "required_parameter", "with_clause"}
)
_SAME = {"expression_list": "tuple", "pattern_list": "tuple_pattern"}
_NAMES = frozenset({"identifier", "shorthand_property_identifier"})
_STRING = re.compile(r"""(\w*)("{3}|'{3}|["'`])(.*)\2""", re.DOTALL)


class Written(NamedTuple):
    """A test, or a group of tests."""

    titles: tuple[str, ...]  # Outermost first.
    line: int
    parts: list[Node]  # Its text, without its own title.
    mark: str  # skip, xfail, todo, or empty.


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    pending = list(nodes)[::-1]
    while pending:
        yield (node := pending.pop())
        pending += node.named_children[::-1]


def with_helpers(
    document: Document, parts: Iterable[Node], helpers: Mapping[str, list[Node]]
) -> list[Node]:
    """The parts, then what they name in their own file, directly or not."""
    found, unseen = list(parts), dict(helpers)
    for part in found:
        for node in walk([part]):
            if node.type in _NAMES:
                found += unseen.pop(document.source(node), ())
    return found


def text_of(document: Document, node: Node) -> str:
    return document.text[node.start_byte : node.end_byte].decode(errors="replace")


def tokens(document: Document, parts: Iterable[Node]) -> Iterator[str]:
    """The same for two texts that differ only in layout, quotes, comments and docstrings."""
    pending: list[Node | str] = [*reversed(list(parts))]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
        elif node.type in _PUNCTUATION or _is_docstring(node):
            continue
        elif node.type == "string" or not node.children:
            yield _spelling(document, node)
        elif node.type in _WRAPPERS:
            pending += node.children[::-1]
        else:
            yield f"<{_SAME.get(node.type, node.type)}"
            pending += [">", *node.children[::-1]]


def _is_docstring(node: Node) -> bool:
    return node.type == "expression_statement" and [n.type for n in node.named_children] == [
        "string"
    ]


def _spelling(document: Document, node: Node) -> str:
    text = text_of(document, node).replace("\r\n", "\n")
    if node.type == "string" and (string := _STRING.fullmatch(text)):
        return string[1].lower().replace("u", "") + '"' + re.sub(r"""\\(["'])""", r"\1", string[3])
    if node.type == "property_identifier":  # `{a: 1}` is `{"a": 1}`.
        return f'"{text}'
    return text.lower() if node.type in ("integer", "float", "number") else text
