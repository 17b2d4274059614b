"""Resolves the imports of TypeScript and JavaScript to the project's files."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from coherence.code.document import Document, parts
from coherence.code.import_model import Import, ImportReader, Written, is_aside
from coherence.code.language import Language, Setting
from coherence.code.model import DEFAULT
from coherence.code.typescript import dynamic
from coherence.code.typescript.layout import TypeScriptLayout

_OWN_REQUIRE = re.compile(rb"\bfunction\s+require\b|\brequire\s*=(?![^;\n]*createRequire)")
_LISTS = ("import_clause", "named_imports", "export_clause")


class TypeScriptImports:
    def __init__(self, language: Language, setting: Setting) -> None:
        self._language, self._layout = language, TypeScriptLayout(setting)

    def scan(self, path: str, text: bytes) -> Iterator[Written]:
        """`require` and `import()` are everyday ways to import here, so they are statements."""
        document = self._language.parse(path, text)
        for statement in parts(document.root):
            if statement.type in ("import_statement", "export_statement"):
                yield from _stated(document, statement)
        for (call, parent, *_), _, module in dynamic.loads(document):
            line = document.line_of(call.start_byte)
            for name in names_taken(document, parent):
                yield Written(module, name, line, line, call.start_byte)

    def scan_indirect(self, path: str, text: bytes, stated: Sequence[Written]) -> Iterable[Written]:
        return ()

    def resolve(self, path: str, written: Written) -> Import | None:
        if not (found := self._layout.file_named(path, written.module)):
            return None
        target, is_exact = found
        is_stand_in = written.module[0].isalpha() and is_aside(target) and not is_aside(path)
        return Import(target, written.name, written, is_exact and not is_stand_in)

    def follow(
        self, path: str, written: Written, names: Sequence[str]
    ) -> tuple[str | None, tuple[str, ...]]:
        found = self.resolve(path, written)
        return found.target if found else None, tuple(names)

    def point(self, text: bytes, found: Import) -> int:
        quoted = re.compile(rb"""["'`]%s""" % re.escape(found.written.module.encode()))
        match = quoted.search(text, found.written.offset)
        return match.start() + 1 if match else found.written.offset

    def weigh(self, document: Document, found: Import) -> bool | None:
        is_required = document.text.startswith(b"require", found.written.offset)
        return found.certain and not (is_required and _OWN_REQUIRE.search(document.text))

    def words_changed(self, before: ImportReader, paths: Iterable[str]) -> set[str] | None:
        return None  # An alias need not spell the file that it stands for.


def _stated(document: Document, statement: Node) -> Iterator[Written]:
    clause = next((p for p in parts(statement) if p.type == "import_require_clause"), statement)
    if (source := clause.child_by_field_name("source")) is None:
        return
    module, start = document.source(source)[1:-1], statement.start_byte
    is_wildcard = any(child.type == "*" for child in statement.children)
    names = list(_names(document, statement)) or [("*" if is_wildcard else "", statement)]
    for name, node in names if module else ():
        lines = document.line_of(start), document.line_of(node.start_byte)
        yield Written(module, name, *lines, start)


def _names(document: Document, node: Node) -> Iterator[tuple[str, Node]]:
    for part in parts(node):
        if part.type in _LISTS:
            yield from _names(document, part)
        elif part.type in ("import_specifier", "export_specifier"):
            yield document.source(part.child_by_field_name("name")).strip("\"'"), part
        elif part.type in ("identifier", "namespace_import"):
            yield DEFAULT if part.type == "identifier" else "", part


def names_taken(document: Document, user: Node) -> list[str]:
    """The `a` of `require("m").a` and of `const { a } = await import("m")`."""
    while user.type in dynamic.TRANSPARENT and user.parent:
        user = user.parent
    if user.type == "member_expression":
        name = document.source(user.child_by_field_name("property"))
        return ["" if name in ("then", "catch", "finally") else name]
    pattern = user.child_by_field_name("name") if user.type == "variable_declarator" else None
    if pattern is None or pattern.type != "object_pattern":
        return [""]
    keys = (
        "" if p.type == "rest_pattern" else document.source((parts(p) or [p])[0])
        for p in parts(pattern)
    )
    return [key.strip("\"'") for key in keys] or [""]
