"""Outlines a TypeScript or JavaScript file."""

from tree_sitter import Node

from coherence.code.document import Document, parts
from coherence.code.import_model import Written
from coherence.code.model import DEFAULT
from coherence.code.typescript.dynamic import CASTS, TRANSPARENT, operand
from coherence.structure.detect import outline as o
from coherence.structure.detect.reader import Reader

_DECLARED_FUNCTIONS = ("function_declaration", "generator_function_declaration")
_FUNCTIONS = (*_DECLARED_FUNCTIONS, "arrow_function", "function_expression", "method_definition")
_CLASSES = ("class_declaration", "abstract_class_declaration", "class")
_NAMES = ("identifier", "shorthand_property_identifier", "type_identifier")
_LOOPS = ("forEach", "map")
_TRANSPARENT = (*TRANSPARENT, *CASTS, "template_substitution", "type_annotation")


def outline_script(document: Document) -> o.Module:
    return _Reader(document).module


class _Reader(Reader):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._links: dict[int, o.Expression] = {}
        self._body(document.root, self.module)

    def _body(self, node: Node, scope: o.Scope) -> None:
        for child in parts(node):
            if child.type == "import_statement":
                self._import(child)
            elif child.type == "export_statement":
                self._export(child)
            elif child.type == "expression_statement" and _is_directive(child):
                scope.directive = self._document.source(parts(child)[0])[1:-1]
            else:
                self._read(child, scope)

    def _import(self, node: Node) -> None:
        for clause in parts(node):
            if clause.type == "import_require_clause":
                self.module.bindings[self._first(clause)] = self._imported(clause, "")
            for part in parts(clause) if clause.type == "import_clause" else ():
                if part.type == "named_imports":
                    for name, alias in self._specifiers(part):
                        self.module.bindings[alias] = self._imported(node, name)
                else:
                    name = DEFAULT if part.type == "identifier" else ""
                    self.module.bindings[self._first(part)] = self._imported(node, name)

    def _export(self, node: Node) -> None:
        module, has_source = self.module, bool(node.child_by_field_name("source"))
        is_default = any(child.type == DEFAULT for child in node.children)
        for part in parts(node):
            if part.type == "export_clause":
                for name, alias in self._specifiers(part):
                    own = o.Name(name, module)
                    module.exports[alias] = self._imported(node, name) if has_source else own
            elif part.type == "namespace_export":
                module.exports[self._first(part)] = self._imported(node, "")
            elif is_default:
                module.exports[DEFAULT] = self._read(part, module)
            elif not has_source:
                earlier = set(module.bindings)
                self._read(part, module)
                module.exports |= {n: v for n, v in module.bindings.items() if n not in earlier}
        if any(child.type == "*" for child in node.children):
            module.wildcards.append(self._imported(node, ""))

    def _specifiers(self, node: Node) -> list[tuple[str, str]]:
        names = ((self._spelled(p, "name"), self._spelled(p, "alias")) for p in parts(node))
        return [(name, alias or name) for name, alias in names]

    def _imported(self, node: Node, name: str) -> o.Imported:
        module = self._spelled(node, "source")[1:-1]
        return o.Imported(self.module.file, Written(module, name, 0, 0, node.start_byte))

    def _read(self, node: Node, scope: o.Scope, name: str = "") -> o.Expression:
        """`name` is what the value is being assigned to."""
        kind = node.type
        if kind in _NAMES:
            return o.read_name(self._document.source(node), scope)
        if kind == "member_expression":
            return o.Member(self._field(node, "object", scope), self._spelled(node, "property"))
        if kind in ("call_expression", "new_expression"):
            return self._chain(node, scope)
        if kind in ("string_fragment", "escape_sequence"):
            return o.Text(self._document.source(node).removeprefix("\\"))
        if kind in ("string", "template_string"):
            return o.Joined([self._read(part, scope) for part in parts(node)])
        if kind in _FUNCTIONS or kind in _CLASSES:
            return self._define(node, scope, name)
        if kind in _TRANSPARENT and parts(node):
            return self._read(operand(node), scope, name)
        if kind == "object":
            return o.Table(dict(self._entry(part, scope, name) for part in parts(node)))
        if kind == "array":
            return o.Joined([self._listed(part, scope) for part in parts(node)] or [o.Items([])])
        if kind == "this":
            return o.Name("this", scope)
        if kind in ("binary_expression", "ternary_expression") and len(parts(node)) > 1:
            *_, left, right = (self._read(part, scope) for part in parts(node))
            is_sum = self._spelled(node, "operator") == "+"
            return o.joined(left, right) if is_sum else o.Either([left, right])
        self._statement(node, scope)
        return o.UNKNOWN

    def _statement(self, node: Node, scope: o.Scope) -> None:
        kind = node.type
        if kind in ("variable_declarator", "public_field_definition"):
            self._declare(node, scope)
        elif kind == "assignment_expression":
            self._assign(node, scope)
        elif kind == "return_statement" and isinstance(scope, o.Function):
            scope.returns += [self._read(part, scope) for part in parts(node)]
        elif kind == "for_in_statement":
            looped = o.Each(self._field(node, "right", scope))
            scope.bindings |= self._unpacked(node.child_by_field_name("left"), looped)
            self._field(node, "body", scope)
        elif self._document.text.find(b"(", node.start_byte, node.end_byte) >= 0 or (
            kind.endswith(("_declaration", "_statement", "_body", "_block"))
        ):
            for part in parts(node):
                self._read(part, scope)

    def _declare(self, node: Node, scope: o.Scope) -> None:
        target = node.child_by_field_name("name")
        name = "" if parts(target) else self._document.source(target)
        for bound, held in self._unpacked(target, self._field(node, "value", scope, name)).items():
            o.assign(o.Variable(bound, held, scope, *self._lines(node)), False)

    def _unpacked(self, target: Node | None, value: o.Expression) -> dict[str, o.Expression]:
        """The names that a pattern binds, each with its part of the value."""
        if target is None or not target.type.endswith("_pattern"):
            return {self._document.source(target): value}
        found: dict[str, o.Expression] = {}
        for position, part in enumerate(parts(target)):
            key = str(position) if target.type == "array_pattern" else self._first(part)
            found[self._spelled(part, "value") or self._first(part)] = o.Member(value, key)
        return found

    def _assign(self, node: Node, scope: o.Scope) -> None:
        target = self._spelled(node, "left")
        owner, _, name = target.rpartition(".")
        is_default = target == "module.exports"
        value = self._field(node, "right", scope, "" if is_default else name)
        if is_default:
            self.module.exports[DEFAULT] = value
        elif owner in ("exports", "module.exports"):
            self.module.exports[name] = o.Variable(name, value, self.module, *self._lines(node))
        elif owner == "this" and isinstance(scope.parent, o.Class):
            o.assign(o.Variable(name, value, scope.parent, *self._lines(node)), True)
        elif not owner:
            o.assign(o.Variable(name, value, scope, *self._lines(node)), True)

    def _define(
        self, node: Node, scope: o.Scope, name: str, looped: o.Each | None = None
    ) -> o.Scope:
        """`looped` is what a callback of `forEach` is given."""
        own = self._spelled(node, "name")
        if node.type == "function_expression" and scope is not self.module:
            own = ""
        make = o.Class if node.type in _CLASSES else o.Function
        made = make(scope.file, scope.dotted(name or own), scope, *self._lines(node))
        if own and not name:
            scope.bindings[own] = made
        body = node.child_by_field_name("body")
        if isinstance(made, o.Class):
            made.bindings["this"] = made
        else:
            self.module.functions.append(made)
            self._parameters(node, made, looped)
            if body and body.type != "statement_block":
                made.returns.append(self._read(body, made))
                return made
        if body:
            self._body(body, made)
        return made

    def _parameters(self, node: Node, function: o.Function, looped: o.Each | None) -> None:
        alone = node.child_by_field_name("parameter")
        for part in [alone] if alone else parts(node.child_by_field_name("parameters")):
            pattern = part.child_by_field_name("pattern") or part
            annotation = self._field(part, "type", function)
            parameter = o.Parameter(self._document.source(pattern), annotation)
            given = looped if looped and not function.parameters else parameter
            function.bindings |= self._unpacked(pattern, given)
            function.parameters.append(parameter)

    def _entry(self, node: Node, scope: o.Scope, owner: str) -> tuple[str, o.Expression]:
        key = self._spelled(node, "name") or self._first(node).strip("\"'")
        name = f"{owner}.{key}" if owner else key
        value = self._read(node.child_by_field_name("value") or node, scope, name)
        is_named = owner and isinstance(value, o.Call)
        return key, o.Variable(name, value, scope, *self._lines(node)) if is_named else value

    def _listed(self, node: Node, scope: o.Scope) -> o.Expression:
        if node.type == "spread_element" and parts(node):
            return self._read(parts(node)[0], scope)
        return o.Items([self._read(node, scope)])

    def _chain(self, node: Node, scope: o.Scope) -> o.Expression:
        """From the inside out, since `app.get(a).get(b)...` may nest deeper than a stack allows."""
        links: list[Node] = []
        link: Node | None = node
        while link and link.id not in self._links and (not links or link.type == "call_expression"):
            links.append(link)
            called = link.child_by_field_name("function")
            link = called.child_by_field_name("object") if called else None
        for each in reversed(links):
            self._links[each.id] = self._call(each, scope)
        return self._links[node.id]

    def _call(self, node: Node, scope: o.Scope) -> o.Expression:
        called = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        if called is None:
            return o.UNKNOWN
        callee, given = self._read(called, scope), parts(node.child_by_field_name("arguments"))
        is_load = called.type == "import" or getattr(callee, "name", "") == "require"
        if is_load and not isinstance(callee, o.Member) and given and given[0].type == "string":
            module = self._document.source(given[0])[1:-1]
            return o.Imported(scope.file, Written(module, "", 0, 0, node.start_byte))
        looped = (
            o.Each(callee.of) if isinstance(callee, o.Member) and callee.name in _LOOPS else None
        )
        arguments = [self._argument(part, scope, looped) for part in given]
        line = self._document.line_of(called.end_byte - 1)  # In a chain, the line of its own link.
        self.module.calls.append(call := o.Call(callee, arguments, {}, scope, line, node.end_byte))
        return call

    def _argument(self, node: Node, scope: o.Scope, looped: o.Each | None) -> o.Expression:
        if node.type in _FUNCTIONS:
            return self._define(node, scope, "", looped)
        return (
            self._listed(node, scope) if node.type == "spread_element" else self._read(node, scope)
        )

    def _field(self, node: Node, field: str, scope: o.Scope, name: str = "") -> o.Expression:
        child = node.child_by_field_name(field)
        return self._read(child, scope, name) if child else o.UNKNOWN

    def _first(self, node: Node) -> str:
        return self._document.source((parts(node) or [node])[0])


def _is_directive(statement: Node) -> bool:
    return [part.type for part in parts(statement)] == ["string"]
