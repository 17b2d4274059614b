"""Outlines a Python file."""

from tree_sitter import Node

from coherence.code.document import Document, parts
from coherence.code.outline import Imported, Outline, Role
from coherence.code.outlining import Outliner, Scope, Visit
from coherence.code.python.statements import statements

_UNPACKED = (
    *("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "as_pattern_target"),
    *("list_splat_pattern", "dictionary_splat_pattern", "parenthesized_expression"),
)
_COMPREHENSIONS = (
    *("list_comprehension", "set_comprehension", "dictionary_comprehension"),
    "generator_expression",
)
_WITHOUT_USES = (
    *("import_statement", "import_from_statement", "future_import_statement", "comment"),
    *("string_content", "string_start", "string_end", "integer", "nonlocal_statement"),
)


def outline(document: Document, shallow: bool) -> Outline:
    return _Walk(document, shallow).outline()


class _Walk(Outliner):
    def outline(self) -> Outline:
        self.imports += [
            Imported(each.bound or each.module, each.module, each.name, each.name_line)
            for each in statements(self.document.text)
        ]
        self._classes: set[str] = set()
        visits: dict[str, Visit] = {
            "identifier": self._chain,
            "attribute": self._chain,
            "call": self._call,
            "decorator": lambda node, scope, _: self.push(parts(node), scope, "decorator"),
            "type": lambda node, scope, _: self.push(node.named_children, scope, "type"),
            "subscript": self._subscript,
            "keyword_argument": lambda node, scope, _: self.push(parts(node)[1:], scope),
            "decorated_definition": self._definition,
            "function_definition": self._definition,
            "class_definition": self._definition,
            "lambda": self._lambda,
            "assignment": self._assignment,
            "as_pattern_target": lambda node, scope, _: self._bind(node, scope),
            "global_statement": self._global,
            **dict.fromkeys(("for_statement", "for_in_clause", "named_expression"), self._binder),
            **dict.fromkeys(_COMPREHENSIONS, self._comprehension),
            **dict.fromkeys(_WITHOUT_USES, lambda *_: None),
        }
        return self.walk(visits)

    def _names(self, node: Node) -> tuple[list[str], Node]:
        """The names of `a.b.c`, and what stands at its start."""
        names = []
        while node.type == "attribute" and (receiver := node.child_by_field_name("object")):
            names.append(self.document.source(node.child_by_field_name("attribute")))
            node = receiver
        names.append(self.document.source(node) if node.type == "identifier" else "")
        return names[::-1], node

    def _chain(self, node: Node, scope: Scope, role: Role) -> None:
        names, start = self._names(node)
        self.use(names, node.child_by_field_name("attribute") or node, scope, role)
        if not names[0]:
            self.push([start], scope)

    def _spelled(self, node: Node | None) -> str:
        """The chain of `Base`, `Base[T]` or `Base(...)`."""
        while node and node.type in ("call", "subscript", "type", "generic_type"):
            node = node.named_child(0)
        names = self._names(node)[0] if node else [""]
        return ".".join(names) if names[0] else ""

    def _call(self, node: Node, scope: Scope, role: Role) -> None:
        self.push([node.child_by_field_name("arguments")], scope)
        callee = node.child_by_field_name("function")
        self.push([callee], scope, "decorator" if role == "decorator" else "call")

    def _subscript(self, node: Node, scope: Scope, role: Role) -> None:
        inside = parts(node)
        is_type = role == "type" or self.document.source(inside[0]).endswith("Annotated")
        self.push(inside, scope, "type" if is_type else "value")

    def _definition(self, whole: Node, scope: Scope, _: Role) -> None:
        node = whole.child_by_field_name("definition") or whole
        field = node.child_by_field_name
        word = self.document.source(field("name"))
        name = scope.dotted(word)
        if scope.is_local:
            scope.names[word] = name
        around = scope.as_owner(name)
        if node.type == "class_definition":
            bases = parts(field("superclasses"))
            self.define(name, "class", whole, map(self._spelled, bases))
            self._classes.add(name)
            self.push([field("body")], Scope(name, scope, is_local=False))
            self.push(bases, around, "type")
        else:
            self.define(name, "function", whole)
            is_method = scope.owner in self._classes and not scope.is_local
            # A method does not see the names of its class's body.
            inner = Scope(name, scope.outer if is_method else scope, is_local=True)
            self.push([field("body")], inner)
            self._parameters(field("parameters"), inner, around)
            self.push([field("return_type")], around)
            if is_method and (first := next(iter(inner.names), "")) in ("self", "cls"):
                inner.names[first] = scope.owner
        self.push((part for part in parts(whole) if part.type == "decorator"), around)

    def _parameters(self, node: Node | None, inner: Scope, around: Scope) -> None:
        for parameter in parts(node):
            name, *rest = parts(parameter) or [parameter]
            self._bind(name, inner)
            self.push(rest, around)

    def _lambda(self, node: Node, scope: Scope, _: Role) -> None:
        inner = Scope(scope.owner, scope, is_local=True)
        self._parameters(node.child_by_field_name("parameters"), inner, scope)
        self.push([node.child_by_field_name("body")], inner)

    def _comprehension(self, node: Node, scope: Scope, _: Role) -> None:
        self.push(node.named_children, Scope(scope.owner, scope, is_local=True))

    def _assignment(self, node: Node, scope: Scope, _: Role) -> None:
        left, annotation, right = map(node.child_by_field_name, ("left", "type", "right"))
        words = self._bind(left, scope) if left else []
        if scope.is_local or not words:
            self.push([annotation, right], scope)
            return
        is_typed = len(words) == 1 and right and right.type in ("call", "identifier", "attribute")
        bases = [self._spelled(annotation), self._spelled(right) if is_typed else ""]
        for word in words:
            self.define(name := scope.dotted(word), "variable", node, bases)
            if scope.owner in self._classes:
                scope.names[word] = name
            is_chained = right is not None and right.type == "assignment"
            self.push([annotation, None if is_chained else right], scope.as_owner(name))
            self.push([right if is_chained else None], scope)

    def _binder(self, node: Node, scope: Scope, _: Role) -> None:
        target, *rest = parts(node)
        self._bind(target, scope)
        self.push(rest, scope)

    def _bind(self, target: Node, scope: Scope) -> list[str]:
        words, waiting = [], [target]
        while waiting:
            node = waiting.pop()
            if node.type == "identifier":
                words.append(self.document.source(node))
            elif node.type in _UNPACKED:
                waiting += parts(node)
            else:
                self.push([node], scope)
        for word in words if scope.is_local else ():
            scope.names.setdefault(word, None)
        return words

    def _global(self, node: Node, scope: Scope, _: Role) -> None:
        scope.names.update((word, word) for word in map(self.document.source, parts(node)))
