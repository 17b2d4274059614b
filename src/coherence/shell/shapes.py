"""How a statement's commands nest, by tree-sitter's grammar of bash."""

from bisect import bisect_right
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate

import tree_sitter_bash
from msgspec import Struct
from tree_sitter import Language, Node, Parser

from coherence.shell.budget import MAX_DEPTH

_BASH = Language(tree_sitter_bash.language())
_MOST_TOKENS = 4000  # The parser is quadratic on long pipelines and on runs of errors.
# The grammar takes a keyword that is out of place for a word.
_OPENINGS = {
    "command": ("c",),
    "for_statement": ("for", "c"),
    "function_definition": ("c ( )",),
    "case_statement": ("case c in",),
    "case_item": ("c )",),
}


class _Unreadable(Exception):
    pass


class Shape(Struct, frozen=True):
    kind: str  # The grammar's name for the node.
    first: int  # Of the statement's tokens.
    last: int
    children: "tuple[Shape, ...]" = ()


@lru_cache(maxsize=256)
def shape_of(tokens: tuple[str, ...]) -> Shape:
    """Of kind `ERROR`, with the commands in a row, if it is not bash or is too large."""
    if len(tokens) <= _MOST_TOKENS:
        root = Parser(_BASH).parse(" ".join(tokens).encode() + b"\n").root_node
        if not root.has_error:
            starts = list(accumulate((len(token) + 1 for token in tokens[:-1]), initial=0))
            with suppress(_Unreadable):
                return _shape(root.children[0] if tokens[-1] == ";" else root, tokens, starts, 0)
    commands = tuple(Shape("command", at, at) for at, token in enumerate(tokens) if token == "c")
    return Shape("ERROR", 0, len(tokens) - 1, commands)


def _shape(node: Node, tokens: tuple[str, ...], starts: list[int], depth: int) -> Shape:
    kind = node.type
    first, last = (bisect_right(starts, at) - 1 for at in (node.start_byte, node.end_byte - 1))
    opening = _OPENINGS.get(kind, ())
    if depth > MAX_DEPTH // 2 or tokens[first : first + len(opening)] != opening:
        raise _Unreadable
    if kind == "command" and first != last:
        raise _Unreadable
    children = () if kind == "command" else _children(node)
    return Shape(kind, first, last, tuple(_shape(c, tokens, starts, depth + 1) for c in children))


def _children(node: Node) -> list[Node]:
    """Chains of `&&` and of `|` come flat."""
    found, waiting = [], node.children[::-1]
    while waiting:
        child = waiting.pop()
        if child.type == node.type and child.type in ("list", "pipeline"):
            waiting += child.children[::-1]
        elif child.is_named or child.type in ("||", "&", "then"):
            found.append(child)
    return found
