"""What a script imports, declares and exports, leaving types aside."""

from typing import NamedTuple

from tree_sitter import Node

from coherence.code.document import Document, parts
from coherence.code.model import DEFAULT
from coherence.code.typescript.bindings import pattern_names, stated_imports
from coherence.edits.app.source import EVERYTHING
from coherence.edits.app.syntax import field, unwrapped

_TYPES = ("interface_declaration", "type_alias_declaration")
_IDLE = ("function_signature", "ambient_declaration", "empty_statement")


class Binding(NamedTuple):
    statement: Node
    node: Node  # The declarator, or the declaration itself.

    @property
    def value(self) -> Node:
        is_variable = self.node.type == "variable_declarator"
        return unwrapped((is_variable and field(self.node, "value")) or self.node)


class TopLevel:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.bindings: dict[str, Binding] = {}
        self.types: dict[str, Node] = {}
        self.imports: dict[str, tuple[str, str]] = {}
        self.exports: dict[str, str] = {}
        self.stars: list[str] = []
        self.bare_imports: list[tuple[str, int]] = []
        self.loose: list[Node] = []
        for statement in parts(document.root):
            if field(statement, "source") or statement.type == "import_statement":
                self._import(statement)
            elif statement.type == "export_statement":
                self._export(statement)
            elif self._declare(statement, statement) is None:
                self.loose.append(statement)

    def _import(self, statement: Node) -> None:
        document = self._document
        if any(child.type == "type" for child in statement.children):
            return
        stated = stated_imports(document, statement)
        module = document.source(field(statement, "source"))[1:-1]
        if not stated and module:
            self.bare_imports.append((module, statement.start_byte))
        types = _type_names(document, statement)
        for each in stated:
            target = each.module, each.name or EVERYTHING
            if each.bound == "*":
                self.stars.append(each.module)
            elif each.bound in types:
                continue
            elif statement.type == "import_statement":
                self.imports[each.bound] = target
            else:
                key = self.exports[each.bound] = f"export {each.bound}"  # It binds no name here.
                self.imports[key] = target

    def _export(self, statement: Node) -> None:
        source = self._document.source
        is_default = any(child.type == "default" for child in statement.children)
        given = field(statement, "declaration") or field(statement, "value")
        if given is None:
            listed = (each for part in parts(statement) for each in parts(part))
            for each in listed:
                if name := source(field(each, "name")):
                    self.exports[source(field(each, "alias")) or name] = name
        elif (value := unwrapped(given)).type == "identifier":
            self.exports[DEFAULT] = source(value)
        elif (names := self._declare(statement, given)) is not None:
            self.exports |= {DEFAULT if is_default else name: name for name in names}
        else:
            self.bindings[DEFAULT], self.exports[DEFAULT] = Binding(statement, given), DEFAULT

    def _declare(self, statement: Node, node: Node) -> list[str] | None:
        """The values that it names. None if it is no declaration."""
        name = self._document.source(field(node, "name"))
        if node.type in _TYPES:
            self.types[name] = node
        if node.type in (*_TYPES, *_IDLE):
            return []
        if node.type in ("lexical_declaration", "variable_declaration"):
            found = {
                bound: Binding(statement, declarator)
                for declarator in parts(node)
                for bound in pattern_names(self._document, field(declarator, "name"))[0]
            }
        elif name and node.type.endswith("_declaration"):
            found = {name: Binding(statement, node)}
        else:
            return None
        self.bindings |= found
        return list(found)


def _type_names(document: Document, statement: Node) -> set[str]:
    """The `A` of `import { type A, b }`."""
    if b"type" not in document.text[statement.start_byte : statement.end_byte]:
        return set()
    clauses = [*parts(statement), *(inner for part in parts(statement) for inner in parts(part))]
    return {
        document.source(field(each, "alias") or field(each, "name"))
        for clause in clauses
        for each in parts(clause)
        if each.type.endswith("_specifier") and each.children[0].type == "type"
    }
