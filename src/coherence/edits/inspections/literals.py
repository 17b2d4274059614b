"""The pieces of a file that can hold classes, styles or words for people."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from tree_sitter import Node

from coherence.code.document import Document, is_field
from coherence.edits.app.css import statements
from coherence.edits.app.roles import MARKUP, SCRIPTS, STYLES
from coherence.edits.app.scripts import parse
from coherence.edits.app.syntax import FUNCTIONS, callee, descendants, field
from coherence.edits.inspections.additions import Spot

# "classes" surely lists classes, and "style" is surely a CSS value.
Kind = Literal["classes", "style", "prose", "string"]
_JOINERS = ("cn", "clsx", "cx", "classNames", "classnames", "twMerge", "twJoin")
_RECIPES = ("cva", "tv")
_HOLDS_CLASSES = re.compile(r"class|className|\w+ClassName")
_ATTRIBUTE = re.compile(r"""(?<![\w:.@-])(class|className|style)\s*=\s*(["'])(.*?)\2""", re.DOTALL)
_TEXTS = ("string_fragment", "jsx_text")
_PASSES_ON = (
    *("string", "template_string", "template_substitution", "jsx_expression", "array"),
    *("parenthesized_expression", "as_expression", "arguments", "object"),
)


class Piece(NamedTuple):
    text: str
    line: int
    kind: Kind
    key: str = ""  # The property, attribute or variable that it is given to.

    def spot(self, path: str, offset: int, found: str) -> Spot:
        return Spot(path, self.line + self.text.count("\n", 0, offset), found)


@lru_cache(maxsize=64)  # Each inspection asks for the same files.
def pieces(path: str, text: str) -> tuple[Piece, ...]:
    if path.endswith(SCRIPTS):
        return tuple(_of_script(parse(path, text.encode(errors="replace"))))
    if path.lower().endswith(STYLES):
        return tuple(_of_stylesheet(text))
    return tuple(_of_markup(text)) if path.lower().endswith(MARKUP) else ()


def _of_stylesheet(text: str) -> Iterator[Piece]:
    line, counted = 1, 0
    for each in statements(text):
        line, counted = line + text.count("\n", counted, each.offset), each.offset
        if each.text.startswith("@apply"):
            yield Piece(each.text.removeprefix("@apply"), line, "classes")
        elif not each.opens and not each.text.startswith("@"):
            name, _, value = each.text.partition(":")
            yield Piece(value, line, "style", name.strip())


def _of_markup(text: str) -> Iterator[Piece]:
    for match in _ATTRIBUTE.finditer(text):
        line = text.count("\n", 0, match.start(3)) + 1
        if match[1] != "style":
            yield Piece(match[3], line, "classes")
        for declaration in match[3].split(";") if match[1] == "style" else ():
            name, _, value = declaration.partition(":")
            yield Piece(value, line, "style", name.strip())


def _of_script(document: Document) -> Iterator[Piece]:
    for node in descendants(document.root, ("import_statement", "type_annotation")):
        if node.type not in (*_TEXTS, "number") or not (text := document.source(node)).strip():
            continue
        line = document.text.count(b"\n", 0, node.start_byte) + 1
        if node.type == "jsx_text":
            yield Piece(text, line, "prose")
            continue
        lineage = document.lineage(node)
        key, kind = _key(document, lineage), _kind(document, lineage)
        if node.type != "number":
            # A word that runs into a `${}` is only part of a class.
            before = "$" * (document.text[node.start_byte - 1] == ord("}"))
            after = "$" * document.text.startswith(b"${", node.end_byte)
            yield Piece(before + text + after, line, kind, key)
        elif kind == "style" and lineage[1].type == "pair":
            yield Piece(f"{text}px", line, kind, key)


def _key(document: Document, lineage: list[Node]) -> str:
    for node in lineage[1:]:
        if node.type in ("pair", "jsx_attribute", "variable_declarator", "assignment_expression"):
            return document.source(node.named_children[0]).strip("\"'")
        if node.type == "call_expression":
            return callee(document, node)
        if node.type in FUNCTIONS:
            break
    return ""


def _kind(document: Document, lineage: list[Node]) -> Kind:
    """Goes up for as long as the string is the value that is handed on."""
    keys: list[str] = []
    is_key = False
    for child, node in pairwise(lineage):
        if node.type == "jsx_attribute":
            name = document.source(node.named_children[0])
            if name == "style" and not is_key:
                return "style"
            return "classes" if _HOLDS_CLASSES.fullmatch(name) and not keys else "string"
        if node.type == "call_expression":
            name = callee(document, node)
            if name in _JOINERS and (not keys or (is_key and len(keys) == 1)):
                return "classes"
            is_variant = keys[-1:] in ([], ["variants"], ["base"]) or keys[0] in (
                "class",
                "className",
            )
            return "classes" if name in _RECIPES and is_variant and not is_key else "string"
        if node.type == "pair":
            is_key |= is_field(node, "key", child)
            keys.append(document.source(field(node, "key")).strip("\"'"))
        elif not _hands_on(document, node, child):
            break
    return "string"


def _hands_on(document: Document, node: Node, child: Node) -> bool:
    if node.type == "ternary_expression":
        return not is_field(node, "condition", child)
    if node.type == "binary_expression":
        operator = document.source(field(node, "operator"))
        return operator in ("||", "??") or (operator == "&&" and is_field(node, "right", child))
    return node.type in _PASSES_ON
