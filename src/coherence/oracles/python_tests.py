"""The tests in a Python file, as pytest and unittest see them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from tree_sitter import Node

from coherence.code.document import Document
from coherence.oracles.syntax import Written, text_of, walk, with_helpers

_MARKS = {
    "xfail": re.compile(r"pytest\.(mark\.)?xfail|unittest\.expectedFailure"),
    "skip": re.compile(
        r"pytest\.(mark\.)?(skip|skipif|importorskip)|(self|cls)\.skipTest"
        r"|unittest\.(case\.)?(skip|skipIf|skipUnless|SkipTest)"
    ),
}
_DEFINITIONS = ("function_definition", "class_definition")
# What bears on every test in its scope without being named by it.
_IMPLICIT = re.compile(r"pytestmark|__test__|setUp\w*|asyncSetUp|setup(_\w+)?")


def written_tests(document: Document, wanted: Callable[[tuple[str, ...]], bool]) -> list[Written]:
    return list(_File(document).tests_in(document.root, (), [], {}, wanted))


class _File:
    def __init__(self, document: Document) -> None:
        self._document = document

    def tests_in(
        self,
        scope: Node,
        around: tuple[str, ...],
        inherited: list[Node],
        outer: dict[str, list[Node]],
        wanted: Callable[[tuple[str, ...]], bool],
    ) -> Iterator[Written]:
        statements = list(_statements(scope))
        own = self._bound(statements)
        helpers = outer | {name: [*outer.get(name, ()), *nodes] for name, nodes in own.items()}
        inherited = [*inherited, *self._implicit(statements, own)]
        for name, nodes in own.items():
            statement, titles = nodes[-1], (*around, name)  # A later definition hides an earlier.
            definition = _undecorated(statement)
            if definition.type not in _DEFINITIONS:
                continue
            decorators = [node for node in statement.children if node.type == "decorator"]
            title, body = map(definition.child_by_field_name, ("name", "body"))
            if wanted(titles):
                parts = [*decorators, *(n for n in definition.children if n != title), *inherited]
                parts = with_helpers(self._document, parts, helpers)
                line = self._document.line_of(definition.start_byte)
                yield Written(titles, line, parts, self._mark(parts))
            elif definition.type == "class_definition" and body:
                yield from self.tests_in(body, titles, [*inherited, *decorators], helpers, wanted)

    def _bound(self, statements: Iterable[Node]) -> dict[str, list[Node]]:
        bound = defaultdict(list)
        for statement in statements:
            inner = _undecorated(statement)
            if inner.type in _DEFINITIONS:
                name = inner.child_by_field_name("name")
            else:
                name = inner.named_children[0].child_by_field_name("left")
            if name:
                bound[self._document.source(name)].append(statement)
        return bound

    def _implicit(self, statements: list[Node], own: dict[str, list[Node]]) -> Iterator[Node]:
        yield from (node for name in own if _IMPLICIT.fullmatch(name) for node in own[name])
        for statement in statements:
            if statement.type == "decorated_definition":
                decorators = (node for node in statement.children if node.type == "decorator")
                if any("autouse" in text_of(self._document, node) for node in decorators):
                    yield statement
            elif statement.type not in _DEFINITIONS and self._marks_in([statement], "call"):
                is_alias = ".mark." in text_of(self._document, statement)  # It counts where used.
                yield from () if is_alias else [statement]

    def _mark(self, parts: list[Node]) -> str:
        hidden = r"__test__\s*=\s*False"
        if any(re.match(hidden, text_of(self._document, node)) for node in walk(parts)):
            return "skip"
        return min(self._marks_in(parts, "attribute", "identifier"), default="")

    def _marks_in(self, parts: list[Node], *types: str) -> set[str]:
        imported = self._document.derived(_imported)
        dotted = set()
        for node in walk(parts):
            if node.type in types:
                named = node.child_by_field_name("function") or node
                first, dot, rest = text_of(self._document, named).partition(".")
                dotted.add(imported.get(first, first) + dot + rest)
        return {mark for mark, form in _MARKS.items() if any(map(form.fullmatch, dotted))}


def _statements(scope: Node) -> Iterator[Node]:
    """A scope's definitions, expressions and raises, also those under `if`, `try` and `with`."""
    for node in scope.named_children:
        if node.type in (*_DEFINITIONS, "decorated_definition"):
            yield node
        elif node.type in ("expression_statement", "raise_statement"):
            yield from [node] if node.named_children else ()
        elif node.type.endswith(("_statement", "_clause", "block", "ERROR")):
            yield from _statements(node)


def _undecorated(statement: Node) -> Node:
    return statement.child_by_field_name("definition") or statement


def _imported(document: Document) -> dict[str, str]:
    """Each imported name, and what it stands for."""
    found = {}
    for node in walk([document.root]):
        if node.type in ("import_statement", "import_from_statement"):
            module = document.source(node.child_by_field_name("module_name"))
            for each in node.children_by_field_name("name"):
                name = document.source(each.child_by_field_name("name") or each)
                alias = document.source(each.child_by_field_name("alias")) or name
                found[alias] = f"{module}.{name}" if module else name
    return found
