"""What a name may hold where it is used, as far as its own file shows."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from coherence.code.document import find_word, is_field, parts
from coherence.code.language import Language
from coherence.code.model import DEFAULT
from coherence.code.python.statements import binding, statements
from coherence.code.typescript.bindings import loaded_module, stated_imports

FUNCTIONS = frozenset(
    {"function_definition", "lambda", "function_declaration", "function_expression"}
    | {"arrow_function", "method_definition", "generator_function_declaration"}
)
_DEFINITIONS = ("function_definition", "class_definition", "function_declaration")
_PARAMETER_LISTS = ("parameters", "lambda_parameters", "formal_parameters")
_PARAMETERS = frozenset(
    {"typed_parameter", "default_parameter", "typed_default_parameter"}
    | {"required_parameter", "optional_parameter"}
)
_PATTERNS = frozenset(
    {"pattern_list", "tuple_pattern", "list_splat_pattern", "dictionary_splat_pattern"}
    | {"object_pattern", "array_pattern", "rest_pattern", "as_pattern_target"}
)
_ASSIGNMENTS = {  # The fields of the target and of the value.
    "assignment": ("left", "right"),
    "assignment_expression": ("left", "right"),
    "augmented_assignment": ("left", "right"),
    "augmented_assignment_expression": ("left", "right"),
    "variable_declarator": ("name", "value"),
    "named_expression": ("name", "value"),
    "for_statement": ("left", "right"),
    "for_in_statement": ("left", "right"),
    "for_in_clause": ("left", "right"),
}
_GROWS = re.compile(rb"\.(?:append|extend|insert|push|unshift)\(")
_BEFORE_BINDING = re.compile(rb"(?:\b(?:def|class|for|as|global) |(?:\A|\n)[ \t]*)\Z")
# The grammar takes quadratic time over a run of comment lines.
_MANY_COMMENTS, _COMMENTED_OUT = 500, rb"""(?:\n[ \t]*#(?!.*(?:"{3}|'{3})).*){20,}"""
_NESTED = re.compile(rb"\n    [@dac]")


class Binding(NamedTuple):
    at: Node  # The assignment, parameter or definition.
    value: Node | None = None
    member: str = ""  # The part of the value that a pattern takes.
    adds: bool = False  # It keeps what the name held.
    is_parameter: bool = False


class Bindings:
    def __init__(
        self, language: Language, path: str, text: bytes, offsets: Collection[int]
    ) -> None:
        """Of Python, only the definitions around `offsets` are parsed."""
        self.is_python = language.name == "python"
        self._language = language
        if self.is_python and text.count(b"#") > _MANY_COMMENTS:
            text = re.sub(_COMMENTED_OUT, lambda run: re.sub(rb".", b" ", run[0]), text)
        around = _with_outer_functions(text, offsets) if self.is_python else offsets
        self.document = language.parse_around(path, text, around)
        self._scopes: dict[Node, Node] = {}
        self._found: dict[tuple[str, int], list[Binding]] = {}

    @cached_property
    def imports(self) -> dict[str, str]:
        """The dotted name behind each imported one. A wildcard is its own key: `os.*`."""
        document = self.document
        if self.is_python:
            pairs = map(binding, statements(document.text))
            return {full if bound == "*" else bound: full for bound, full in pairs}
        return {
            each.bound: module_name(each.module)
            + ("" if each.name in ("", DEFAULT) else f".{each.name}")
            for statement in parts(document.root)
            if statement.type == "import_statement"
            for each in stated_imports(document, statement)
        }

    def required(self, call: Node) -> str:
        return "" if self.is_python else module_name(loaded_module(self.document, call))

    def scope_of(self, node: Node) -> Node:
        """The function or module around it. Each `parent` is a search from the root."""
        passed = []
        while node not in self._scopes and (parent := node.parent):
            passed.append(node)
            if parent.type in FUNCTIONS:
                self._scopes[node] = parent
                break
            node = parent
        scope = self._scopes.get(node, node)
        self._scopes.update(dict.fromkeys(passed, scope))
        return scope

    def reaching(self, use: Node) -> list[Binding]:
        """In order. Empty for an imported or built-in name."""
        name, scope = self.document.source(use), self.scope_of(use)
        own = scope
        while True:
            found = [each for each in self._within(scope, name) if self._is_visible(each, use)]
            if found and scope == own and (before := _before(found, use)):
                return before
            if found and scope != own:
                return found
            if scope.parent is None:
                return []
            scope = self.scope_of(scope)

    def _is_visible(self, found: Binding, use: Node) -> bool:
        if found.at.type == "for_in_clause":
            return _holds(found.at.parent, use) and not _holds(found.value, use)
        stated = found.at.parent if found.at.type == "variable_declarator" else None
        is_in_block = stated is not None and stated.type == "lexical_declaration"
        return _holds(stated.parent, use) if stated and is_in_block else True

    def _within(self, scope: Node, name: str) -> list[Binding]:
        key = name, -1 if scope.parent is None else scope.start_byte
        if key not in self._found:
            self._found[key] = list(self._search(scope, name.encode()))
        return self._found[key]

    def _search(self, scope: Node, word: bytes) -> Iterator[Binding]:
        text, is_top = self.document.text, scope.parent is None
        start, end = (0, len(text)) if is_top else scope.byte_range
        offsets = [start + at for at in find_word(text[start:end], word)]
        if is_top and self.is_python:
            offsets = [n for n in offsets if _BEFORE_BINDING.search(text[max(n - 40, 0) : n])]
            if not offsets:
                return
            scope = self._language.parse_around(self.document.path, text, offsets).root
        for offset in offsets:
            node = scope.descendant_for_byte_range(offset, offset + len(word))
            if node and node.byte_range == (offset, offset + len(word)) and node.parent:
                if node.parent.type == "global_statement":
                    yield Binding(node, adds=True)
                elif (held := self._bound_at(node, node.parent)) and self._is_of(held, scope):
                    yield held

    def _is_of(self, found: Binding, scope: Node) -> bool:
        # In JavaScript an inner function assigns to the outer name.
        is_outward = not self.is_python and "assignment" in found.at.type
        return self.scope_of(found.at) == scope or is_outward

    def _bound_at(self, node: Node, parent: Node) -> Binding | None:
        if "identifier" not in node.type:
            return None
        if parent.type in _DEFINITIONS and is_field(parent, "name", node):
            return Binding(parent)
        if _GROWS.match(self.document.text, node.end_byte) and (call := parent.parent):
            given = parts(call.child_by_field_name("arguments"))
            is_own = given and is_field(parent, "object", node)
            return Binding(call, given[-1], adds=True) if is_own else None
        member = self.document.source(node) if node.type.startswith("shorthand") else ""
        while parent.parent and _is_pattern_around(parent, node):
            if parent.type == "pair_pattern":
                member = self.document.source(parts(parent)[0])
            member = member or ("[]" if parent.type != "as_pattern_target" else "")
            node, parent = parent, parent.parent
        if parent.type in _PARAMETERS and parts(parent)[0] == node:
            return Binding(parent, is_parameter=True)
        if parent.type in _PARAMETER_LISTS or is_field(parent, "parameter", node):
            return Binding(node, is_parameter=True)
        if node.type == "as_pattern_target":
            return Binding(parent, parts(parent)[0])
        target, value = _ASSIGNMENTS.get(parent.type, ("", ""))
        if not target or not is_field(parent, target, node):
            return None
        given_value = parent.child_by_field_name(value)
        is_added = parent.type.startswith("augmented")
        return Binding(parent, given_value, member, is_added) if given_value else None


def module_name(specifier: str) -> str:
    return specifier.removeprefix("node:").removesuffix("/promises")


def _is_pattern_around(parent: Node, node: Node) -> bool:
    if parent.type == "pair_pattern":
        return is_field(parent, "value", node)
    if parent.type in ("object_assignment_pattern", "assignment_pattern"):
        return is_field(parent, "left", node)
    return parent.type in _PATTERNS


def _before(found: list[Binding], use: Node) -> list[Binding]:
    """An assignment that must run before the use replaces the earlier ones."""
    kept: list[Binding] = []
    for each in reversed(found):
        if each.at.type == "for_in_clause":
            return [each]
        end = each.value.end_byte if each.value else each.at.start_byte
        if end <= use.start_byte or each.at.type == "function_declaration":
            kept.append(each)
            is_loop = each.at.type.startswith("for_")
            block = each.at if is_loop else each.at.parent and each.at.parent.parent
            if not each.adds and _holds(block, use):
                break
    return kept[::-1]


def _holds(outer: Node | None, inner: Node) -> bool:
    return outer is not None and (
        outer.parent is None or outer.start_byte <= inner.start_byte < outer.end_byte
    )


def _with_outer_functions(text: bytes, offsets: Collection[int]) -> set[int]:
    """An excerpt leaves out a function's earlier inner definitions, and what lies between them."""
    found = set(offsets)
    for offset in offsets:
        top = max(text.rfind(b"\ndef ", 0, offset), text.rfind(b"\nasync def ", 0, offset), 0)
        if text.rfind(b"\nclass ", 0, offset) < top:
            found.update(each.end() for each in _NESTED.finditer(text, top, offset))
    return found
