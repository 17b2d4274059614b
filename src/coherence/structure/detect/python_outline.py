"""Outlines a Python file."""

from collections import defaultdict

from msgspec.structs import replace
from tree_sitter import Node

from coherence.code.document import Document, parts
from coherence.code.import_model import Written
from coherence.code.python.statements import statements
from coherence.structure.detect import outline as o
from coherence.structure.detect.reader import Reader

_BRANCHES = ("if_statement", "try_statement", "for_statement", "while_statement", "match_statement")
_HOLDERS = ("block", "with_statement", "ERROR", "expression_statement")
_TRANSPARENT = ("parenthesized_expression", "await", "type", "interpolation", "list_splat")
_LISTS = ("list", "tuple", "set", "expression_list")


def outline_python(document: Document) -> o.Module:
    return _Reader(document).module


class _Reader(Reader):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._imports: dict[int, list[Written]] = defaultdict(list)
        for written in statements(document.text):
            self._imports[written.offset].append(written)
        self._block(document.root, self.module, False)

    def _block(self, node: Node | None, scope: o.Scope, is_conditional: bool) -> None:
        for child in parts(node):
            self._statement(child, scope, is_conditional)

    def _statement(self, node: Node, scope: o.Scope, is_conditional: bool) -> None:
        kind = node.type
        if kind in ("import_statement", "import_from_statement"):
            self._import(node, scope)
        elif kind in ("function_definition", "class_definition", "decorated_definition"):
            self._define(node, scope)
        elif kind in ("assignment", "augmented_assignment"):
            self._assign(node, scope, is_conditional)
        elif kind in ("call", "await"):
            self._extend_list(self._read(node, scope), node, scope)
        elif kind == "return_statement" and isinstance(scope, o.Function):
            scope.returns += [self._read(part, scope) for part in parts(node)]
        elif kind in _BRANCHES or kind.endswith("_clause"):
            if kind == "for_statement":
                self._loop(node, scope)
            self._block(node, scope, True)
        elif kind in _HOLDERS:
            self._block(node, scope, is_conditional)

    def _loop(self, node: Node, scope: o.Scope) -> o.Each:
        looped = o.Each(self._field(node, "right", scope))
        unpacked = parts(node.child_by_field_name("left"))
        for position, part in enumerate(unpacked):
            scope.bindings[self._document.source(part)] = o.Member(looped, str(position))
        if not unpacked:
            scope.bindings[self._spelled(node, "left")] = looped
        return looped

    def _import(self, node: Node, scope: o.Scope) -> None:
        for written in self._imports[node.start_byte]:
            if written.name == "*":
                self.module.wildcards.append(o.Imported(scope.file, replace(written, name="")))
                continue
            if not written.bound:  # `import a.b` binds `a`.
                top = written.module.partition(".")[0]
                written = replace(written, module=top, bound=top)
            imported = o.Imported(scope.file, written)
            earlier = scope.bindings.get(written.bound)
            scope.bindings[written.bound] = o.Either([earlier, imported]) if earlier else imported

    def _define(self, node: Node, scope: o.Scope) -> None:
        decorators = [self._read(parts(d)[0], scope) for d in parts(node) if _is_decorator(d)]
        definition = node.child_by_field_name("definition") or node
        name = self._spelled(definition, "name")
        make = o.Class if definition.type == "class_definition" else o.Function
        made = make(scope.file, scope.dotted(name), scope, *self._lines(definition))
        made.decorators = decorators
        if isinstance(made, o.Class):
            bases = parts(definition.child_by_field_name("superclasses"))
            made.bases = [self._read(b, scope) for b in bases if b.type != "keyword_argument"]
        else:
            self._parameters(definition, made, scope)
            self.module.functions.append(made)
        self._block(definition.child_by_field_name("body"), made, False)
        scope.bindings[name] = made

    def _parameters(self, node: Node, function: o.Function, outer: o.Scope) -> None:
        for part in parts(node.child_by_field_name("parameters")):
            name = self._document.source((parts(part) or [part])[0])
            annotation, default = (self._field(part, field, outer) for field in ("type", "value"))
            is_rest = self._document.source(part)[:2].count("*") == 1
            function.parameters.append(parameter := o.Parameter(name, annotation, default, is_rest))
            is_own = name in ("self", "cls") and isinstance(outer, o.Class)
            function.bindings[name] = outer if is_own else parameter

    def _assign(self, node: Node, scope: o.Scope, is_conditional: bool) -> None:
        name, value = self._spelled(node, "left"), self._field(node, "right", scope)
        annotation = self._field(node, "type", scope)
        if name.startswith("self.") and isinstance(scope.parent, o.Class):
            name, scope, is_conditional = name.removeprefix("self."), scope.parent, True
        if not name.isidentifier():
            return
        if node.type == "augmented_assignment":
            value, is_conditional = o.Joined([o.read_name(name, scope), value]), False
        o.assign(o.Variable(name, value, scope, *self._lines(node), annotation), is_conditional)

    def _extend_list(self, call: o.Expression, node: Node, scope: o.Scope) -> None:
        if not isinstance(call, o.Call) or call.verb not in ("append", "extend", "insert"):
            return
        held = call.receiver
        if isinstance(held, o.Variable) and held.scope is scope and call.arguments:
            added = call.arguments[-1] if call.verb == "extend" else o.Items(call.arguments[-1:])
            value = o.Joined([added, held] if call.verb == "insert" else [held, added])
            o.assign(o.Variable(held.name, value, scope, *self._lines(node)), False)

    def _read(self, node: Node, scope: o.Scope) -> o.Expression:
        kind = node.type
        if kind == "identifier":
            return o.read_name(self._document.source(node), scope)
        if kind == "attribute":
            return o.Member(self._field(node, "object", scope), self._spelled(node, "attribute"))
        if kind == "call":
            return self._call(node, scope)
        if kind == "string_content":
            return o.Text(self._document.source(node))
        if kind in ("string", "concatenated_string"):
            inner = [p for p in parts(node) if p.type not in ("string_start", "string_end")]
            return o.Joined([self._read(part, scope) for part in inner])
        if kind in _TRANSPARENT and parts(node):
            return self._read(parts(node)[0], scope)
        if kind in _LISTS:
            return o.Joined([self._listed(part, scope) for part in parts(node)] or [o.Items([])])
        return self._read_rarer(node, scope)

    def _read_rarer(self, node: Node, scope: o.Scope) -> o.Expression:
        kind = node.type
        if kind == "dictionary":
            keys = ((self._spelled(pair, "key").strip("\"'"), pair) for pair in parts(node))
            return o.Table({key: self._field(pair, "value", scope) for key, pair in keys})
        if kind in ("subscript", "generic_type"):
            first, *rest = parts(node)
            rest = parts(rest[0]) if kind == "generic_type" else rest
            return o.Index(self._read(first, scope), [self._read(part, scope) for part in rest])
        if kind == "binary_operator" and self._spelled(node, "operator") == "+":
            return o.joined(self._field(node, "left", scope), self._field(node, "right", scope))
        if kind in ("boolean_operator", "conditional_expression"):
            first, *_, last = parts(node)
            return o.Either([self._read(first, scope), self._read(last, scope)])
        if kind == "assignment":  # The rest of `app = application = Flask()`.
            self._assign(node, scope, False)
            return o.read_name(self._spelled(node, "left"), scope)
        if kind == "list_comprehension" and len(parts(node)) == 2:
            return self._comprehension(node, scope)
        if kind == "lambda":
            return o.Function(scope.file, "", scope, *self._lines(node))
        return o.TRUE if kind == "true" else o.UNKNOWN

    def _comprehension(self, node: Node, scope: o.Scope) -> o.Comprehension:
        item, clause = parts(node)
        outer = scope.bindings
        scope.bindings = dict(outer)  # Its variables end with it.
        loop = self._loop(clause, scope)
        made = o.Comprehension(loop, self._read(item, scope))
        scope.bindings = outer
        return made

    def _listed(self, node: Node, scope: o.Scope) -> o.Expression:
        # The grammar reads `[*a.b]` as `(*a).b`, so the star is looked for in the text.
        is_spread = self._document.text.startswith(b"*", node.start_byte)
        return self._read(node, scope) if is_spread else o.Items([self._read(node, scope)])

    def _call(self, node: Node, scope: o.Scope) -> o.Call:
        callee, line = self._field(node, "function", scope), self._lines(node)[0]
        call = o.Call(callee, [], {}, scope, line, node.end_byte)
        for part in parts(node.child_by_field_name("arguments")):
            if part.type == "keyword_argument":
                call.keywords[self._spelled(part, "name")] = self._field(part, "value", scope)
            elif part.type != "dictionary_splat":
                call.arguments.append(self._read(part, scope))
        self.module.calls.append(call)
        return call

    def _field(self, node: Node, field: str, scope: o.Scope) -> o.Expression:
        child = node.child_by_field_name(field)
        return self._read(child, scope) if child else o.UNKNOWN


def _is_decorator(node: Node) -> bool:
    return node.type == "decorator" and bool(parts(node))
