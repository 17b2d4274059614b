"""The tests in a TypeScript or JavaScript file, as vitest, jest and node:test see them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import pyjson5
from tree_sitter import Node

from coherence.code.document import Document
from coherence.oracles.syntax import Written, text_of, walk, with_helpers

_OPENER = re.compile(r"([xf]?)(?:describe|suite|test|it)")
_MARKS = {"skip": "skip", "skipIf": "skip", "runIf": "skip", "todo": "todo"}
_MARKS |= {"fails": "xfail", "failing": "xfail", "expectFailure": "xfail"}
_MODIFIERS = {*_MARKS, "only", "each", "for", "concurrent", "sequential", "shuffle"}
_MODIFIERS |= {"describe", "suite", "test", "it"}
_FUNCTIONS = ("arrow_function", "function_expression")
_DECLARATIONS = ("variable_declarator", "function_declaration", "class_declaration")
_SETUP = ("before", "beforeAll", "beforeEach")
_SPECIFIER = re.compile(r"(\w+)\s*(?:\sas\s|:)\s*(\w+)")


class _Call(NamedTuple):
    node: Node
    title: str
    parts: list[Node]
    mark: str
    is_only: bool
    around: "tuple[_Call, ...]"


def written_tests(document: Document, wanted: Callable[[tuple[str, ...]], bool]) -> list[Written]:
    calls = _calls(document)
    focused = [call for call in calls if call.is_only]
    found: list[Written] = []
    for call in calls:
        chain = (*call.around, call)
        titles = tuple(each.title for each in chain)
        if not wanted(titles) or any(wanted(titles[:end]) for end in range(1, len(titles))):
            continue
        inner = [each for each in calls if call in each.around]
        marks = [each.mark for each in (*chain, *inner) if each.mark]
        if focused and not any(each.is_only for each in chain):
            marks.append("skip")
        helpers, implicit = _surroundings(document, call.node)
        parts = with_helpers(document, [*call.parts, *implicit], helpers)
        line = document.line_of(call.node.start_byte)
        found.append(Written(titles, line, parts, max(marks, default="")))
    return found


def _calls(document: Document) -> list[_Call]:
    found = []
    pending: list[tuple[Node, tuple[_Call, ...]]] = [(document.root, ())]
    while pending:
        node, around = pending.pop()
        if node.type == "call_expression" and (call := _read(document, node, around)):
            found.append(call)
            pending += [(part, (*around, call)) for part in call.parts[:0:-1]]
        else:
            pending += [(child, around) for child in node.named_children[::-1]]
    return found


def _read(document: Document, node: Node, around: tuple[_Call, ...]) -> _Call | None:
    callee, listed = map(node.child_by_field_name, ("function", "arguments"))
    arguments = _arguments(listed)
    if not callee or not arguments:
        return None
    first, *modifiers = _chain(document, callee)
    opener = _OPENER.fullmatch(document.derived(_aliases).get(first, first))
    has_body = any(argument.type in _FUNCTIONS for argument in arguments)
    is_subtest = bool(around) and modifiers == ["test"] and has_body
    if not is_subtest and not (opener and _MODIFIERS.issuperset(modifiers)):
        return None
    words = [*modifiers, *(w for each in arguments[1:] for w in _requests(document, each))]
    words += {"x": ["skip"], "f": ["only"]}.get(opener[1] if opener else "", [])
    words += ["todo"] if len(arguments) == 1 else []
    mark = max((_MARKS[word] for word in words if word in _MARKS), default="")
    title = _title(document, arguments[0])
    return _Call(node, title, [callee, *arguments[1:]], mark, "only" in words, around)


def _arguments(listed: Node | None) -> list[Node]:
    is_list = listed and listed.type == "arguments"
    return [n for n in listed.named_children if n.type != "comment"] if listed and is_list else []


def _chain(document: Document, callee: Node) -> list[str]:
    """`test.skipIf(a).each(b)` gives test, skipIf, each."""
    names: list[str] = []
    while inner := callee.child_by_field_name("object") or callee.child_by_field_name("function"):
        if name := callee.child_by_field_name("property"):
            names.append(document.source(name))
        callee = inner
    return [document.source(callee), *names[::-1]]


def _requests(document: Document, argument: Node) -> Iterator[str]:
    """The options that are set, and what the body calls on its context: `t.skip()`."""
    if argument.type == "object":
        for pair in argument.named_children:
            if document.source(pair.child_by_field_name("value")) != "false":
                yield document.source(pair.child_by_field_name("key") or pair).strip("\"'")
    elif argument.type in _FUNCTIONS:
        head = argument.child_by_field_name("parameters") or argument.child_by_field_name(
            "parameter"
        )
        given = re.findall(r"[\w$]+", document.source(head))
        for node in walk([argument]) if given else ():
            if node.type == "call_expression":
                called = document.source(node.child_by_field_name("function"))
                word = called.removeprefix(f"{given[0]}.")
                if word in ("skip", "todo") and (word != called or word in given):
                    yield word


def _title(document: Document, node: Node) -> str:
    text = text_of(document, node)
    if node.type == "binary_expression":
        return "".join(_title(document, side) for side in node.named_children)
    if node.type == "template_string":
        return re.sub(r"\\([`$\\])", r"\1", text[1:-1])
    with suppress(pyjson5.Json5Exception):
        return str(pyjson5.decode(text))
    return text


def _surroundings(document: Document, node: Node) -> tuple[dict[str, list[Node]], list[Node]]:
    """What a test can name, and what shapes it unnamed: setup hooks, and the cases it runs over."""
    helpers, implicit = defaultdict(list), []
    while parent := node.parent:
        if parent.type == "for_in_statement":
            implicit += parent.children_by_field_name("right")
        elif parent.type == "call_expression":
            implicit += parent.children_by_field_name("function")
        for statement in (
            parent.named_children if parent.type.endswith(("block", "program")) else ()
        ):
            statement = statement.child_by_field_name("declaration") or statement
            for each in (statement, *statement.named_children):
                if each.type in _DECLARATIONS and not _is_require(document, each):
                    helpers[document.source(each.child_by_field_name("name"))].append(each)
                elif document.source(each.child_by_field_name("function")) in _SETUP:
                    implicit.append(each)
        node = parent
    return helpers, implicit


def _is_require(document: Document, declaration: Node) -> bool:
    return document.source(declaration.child_by_field_name("value")).startswith("require(")


def _aliases(document: Document) -> dict[str, str]:
    """Other names for `test` and its kin: `import { test as check }`, `test.extend(...)`."""
    found = {}
    for node in walk([document.root]):
        if node.type in ("import_specifier", "pair_pattern"):
            if renamed := _SPECIFIER.fullmatch(text_of(document, node)):
                found[renamed[2]] = renamed[1]
        elif node.type == "variable_declarator":
            value = document.source(node.child_by_field_name("value"))
            if re.match(r"\w+\.extend\b", value):
                found[document.source(node.child_by_field_name("name"))] = "test"
    return {alias: name for alias, name in found.items() if _OPENER.fullmatch(name)}
