"""Outlines a TypeScript or JavaScript file. What it exports under another name is an alias."""

from tree_sitter import Node

from coherence.code.document import Document, parts
from coherence.code.model import DEFAULT
from coherence.code.outline import Imported, Kind, Outline, Role
from coherence.code.outlining import Outliner, Scope, Visit
from coherence.code.typescript.bindings import loaded_module, pattern_names, stated_imports
from coherence.code.typescript.dynamic import CASTS, TRANSPARENT

_NAMES = ("identifier", "shorthand_property_identifier", "type_identifier", "this")
_DOTTED = ("member_expression", "nested_type_identifier", "nested_identifier")
_DECLARED = ("function_declaration", "generator_function_declaration", "function_signature")
_UNNAMED = ("arrow_function", "function_expression", "generator_function")
_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_CLASSES = ("class_declaration", "abstract_class_declaration", "class")
_TYPES = ("interface_declaration", "type_alias_declaration", "enum_declaration")
_ANNOTATIONS = ("type_annotation", "type_arguments", "type_parameters", "implements_clause")
_BLOCKS = ("statement_block", "for_statement", "for_in_statement", "catch_clause")
_EXPORTS = (["exports"], ["module", "exports"])


def outline(document: Document, shallow: bool) -> Outline:
    return _Walk(document, shallow).outline()


def _bare(node: Node | None) -> Node | None:
    while node and node.type in (*TRANSPARENT, *CASTS) and (inside := parts(node)):
        node = inside[-1 if node.type == "type_assertion" else 0]
    return node


class _Walk(Outliner):
    def outline(self) -> Outline:
        visits: dict[str, Visit] = {
            **dict.fromkeys((*_NAMES, *_DOTTED), self._chain),
            **dict.fromkeys(("call_expression", "new_expression"), self._call),
            **dict.fromkeys(("jsx_opening_element", "jsx_self_closing_element"), self._call),
            **dict.fromkeys((*_DECLARED, *_CLASSES, *_TYPES, "internal_module"), self._declaration),
            **dict.fromkeys((*_UNNAMED, "method_definition"), self._function),
            **dict.fromkeys(_ANNOTATIONS, lambda n, scope, _: self.push(parts(n), scope, "type")),
            **dict.fromkeys(_BLOCKS, self._block),
            **dict.fromkeys(("comment", "string", "jsx_closing_element"), lambda *_: None),
            "decorator": lambda node, scope, _: self.push(parts(node), scope, "decorator"),
            "import_statement": self._import,
            "export_statement": self._export,
            "variable_declarator": self._variable,
            "assignment_expression": self._assignment,
        }
        return self.walk(visits)

    def _names(self, node: Node) -> tuple[list[str], Node]:
        """The names of `a.b.c`, and what stands at its start."""
        names = []
        while node.type in _DOTTED and len(inside := parts(node)) > 1:
            names.append(self.document.source(inside[-1]))
            node = _bare(inside[0]) or inside[0]
        names.append(self.document.source(node) if node.type in _NAMES else "")
        return names[::-1], node

    def _spelled(self, node: Node | None) -> str:
        names = self._names(node)[0] if node else [""]
        return ".".join(names) if names[0] else ""

    def _chain(self, node: Node, scope: Scope, role: Role) -> None:
        names, start = self._names(node)
        if module := not names[0] and loaded_module(self.document, start):
            names[0] = f"import@{start.start_byte}"
            self.imports.append(Imported(names[0], module, "", self._line(start)))
        elif not names[0] and start != node:
            self.push([start], scope)
        role = "type" if node.type.endswith("type_identifier") else role
        self.use(names, parts(node)[-1] if len(names) > 1 else node, scope, role)

    def _call(self, node: Node, scope: Scope, role: Role) -> None:
        if module := loaded_module(self.document, node):  # As in `lazy(() => import("./Page"))`.
            self.imports.append(Imported(f"import@{node.start_byte}", module, "", self._line(node)))
            self.use([f"import@{node.start_byte}", DEFAULT], node, scope, "value")
        elif inside := parts(node):
            self.push(inside[1:], scope)
            is_tag = node.type.startswith("jsx") and self.document.source(inside[0]).islower()
            if not is_tag or inside[0].type in _DOTTED:
                self.push(inside[:1], scope, "decorator" if role == "decorator" else "call")

    def _block(self, node: Node, scope: Scope, _: Role) -> None:
        inner = Scope(scope.owner, scope, is_local=True)
        bound = node.child_by_field_name("parameter") or node.child_by_field_name("left")
        self._bind(bound, inner)
        self.push((part for part in node.named_children if part != bound), inner)

    def _bind(self, pattern: Node | None, scope: Scope) -> list[str]:
        names, others = pattern_names(self.document, pattern)
        self.push(others, scope)
        for name in names if scope.is_local else ():
            scope.names.setdefault(name, None)
        return names

    def _declaration(self, node: Node, scope: Scope, _: Role) -> None:
        if word := self.document.source(node.child_by_field_name("name")):
            self._named(word, node, node, scope)
        else:
            self._class(node, scope)

    def _named(self, word: str, whole: Node, given: Node | None, scope: Scope) -> None:
        """Defines the name by the kind of its value. `scope` is where the name is visible."""
        name = scope.dotted(word)
        if scope.is_local or scope.owner:
            scope.names[word] = name
        self._member(name, whole, given, scope)

    def _member(self, name: str, whole: Node, given: Node | None, scope: Scope) -> None:
        value, own = _bare(given), scope.as_owner(name)
        kind: Kind = "variable"
        bases: list[str] = []
        if value is None:
            pass
        elif value.type in (*_DECLARED, *_UNNAMED, *_METHODS):
            kind = "function"
            self._function(value, own, "value")
        elif value.type in _CLASSES:
            kind, bases = "class", self._class(value, own)
        elif value.type in _TYPES:
            kind = "variable" if value.type == "enum_declaration" else "type"
            self.push(parts(value)[1:], own, "type")
        elif value.type == "internal_module":
            self.push(parts(value.child_by_field_name("body")), Scope(name, scope, is_local=False))
        elif value.type == "object" and not scope.is_local:
            self._object(value, own)
        else:
            made = value.child_by_field_name("constructor")
            bases = [self._spelled(made or value)]
            self.push([given], own)
        self.define(name, kind, whole, bases, scope.is_local)

    def _function(self, node: Node, scope: Scope, _: Role) -> None:
        inner, field = Scope(scope.owner, scope, is_local=True), node.child_by_field_name
        self.push([field("body"), field("return_type")], inner)
        for parameter in (field("parameter"), *parts(field("parameters"))):
            self._bind(parameter, inner)

    def _class(self, node: Node, own: Scope) -> list[str]:
        """Returns its bases."""
        inner = Scope(own.owner, own, is_local=False)
        is_named = node.type != "class" or not own.is_local
        inner.names["this"] = own.owner if is_named else None
        decorators: list[Node] = []
        for member in parts(node.child_by_field_name("body")):
            word = self.document.source(member.child_by_field_name("name"))
            if member.type == "decorator":
                decorators.append(member)
            elif word and is_named:
                value = member if member.type in _METHODS else member.child_by_field_name("value")
                self._member(name := inner.dotted(word), member, value, inner)
                self.push([*decorators, member.child_by_field_name("type")], inner.as_owner(name))
                decorators = []
            else:
                self.push([member], inner)
        clauses = [c for part in parts(node) if part.type == "class_heritage" for c in parts(part)]
        self.push(clauses, own, "type")
        self.push((part for part in parts(node) if part.type == "decorator"), own)
        return [self._spelled(clause.child_by_field_name("value")) for clause in clauses]

    def _object(self, node: Node, own: Scope) -> None:
        inner = Scope(own.owner, own, is_local=False)
        inner.names["this"] = own.owner or None
        for member in parts(node):
            is_short = member.type == "shorthand_property_identifier"
            key = member.child_by_field_name("name") or member.child_by_field_name("key")
            word = self.document.source(member if is_short else key).strip("\"'")
            value = member.child_by_field_name("value") or member
            if not word.replace("$", "_").isidentifier() or own.owner.count(".") > 3:
                self.push([member], inner)
            elif own.owner or self._spelled(value) != word:
                self._member(inner.dotted(word), member, value, inner)

    def _variable(self, node: Node, scope: Scope, _: Role) -> None:
        pattern, annotation, given = map(node.child_by_field_name, ("name", "type", "value"))
        value = _bare(given)
        if pattern and value and (taken := stated_imports(self.document, node, value)):
            self.imports += taken
        elif pattern and pattern.type == "identifier" and self._is_definition(value, scope):
            self._named(word := self.document.source(pattern), node, given, scope)
            self.push([annotation], scope.as_owner(scope.dotted(word)))
        elif (words := self._bind(pattern, scope)) and not scope.is_local:
            for word in words:
                self.define(scope.dotted(word), "variable", node)
                self.push([given], scope.as_owner(scope.dotted(word)))
        else:
            self.push([annotation, given], scope)

    def _is_definition(self, value: Node | None, scope: Scope) -> bool:
        return not scope.is_local or (value is not None and value.type in _UNNAMED)

    def _assignment(self, node: Node, scope: Scope, _: Role) -> None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        names = self._names(left)[0] if left and not scope.is_local and not scope.owner else []
        if names in _EXPORTS and right and right.type == "object":
            self._object(right, scope)
        elif names in _EXPORTS and right:
            self._exported(DEFAULT, node, right, scope)
        elif names[:-1] in _EXPORTS and right:
            self._exported(names[-1], node, right, scope)
        else:
            self.push([left, right], scope)

    def _exported(self, word: str, whole: Node, value: Node, scope: Scope) -> None:
        if (chain := self._spelled(_bare(value))) and chain != word:
            self.define(word, "alias", whole, [chain])
        elif not chain:
            self._member(word, whole, value, scope)

    def _import(self, node: Node, scope: Scope, _: Role) -> None:
        self.imports += stated_imports(self.document, node)

    def _export(self, node: Node, scope: Scope, _: Role) -> None:
        if node.child_by_field_name("source"):
            self.imports += stated_imports(self.document, node)
            return
        is_default = any(child.type in ("default", "=") for child in node.children)
        for part in parts(node):
            word = self.document.source(part.child_by_field_name("name"))
            if part.type == "export_clause":
                for name, *alias in filter(None, map(parts, parts(part))):
                    self._exported(self.document.source((alias or [name])[0]), node, name, scope)
            elif is_default and word and part.type in (*_DECLARED, *_CLASSES, *_TYPES):
                self._named(word, node, part, scope)
                self.define(DEFAULT, "alias", node, [word])
            elif is_default and part.type != "decorator":
                self._exported(DEFAULT, node, part, scope)
            else:
                declared = node.child_by_field_name("declaration") or node
                owner = self.document.source(declared.child_by_field_name("name"))
                is_decorator = part.type == "decorator" and owner
                self.push([part], scope.as_owner(scope.dotted(owner)) if is_decorator else scope)

    def _line(self, node: Node) -> int:
        return self.document.line_of(node.start_byte)
