"""What an expression stands for: its dotted name, and which parts of its text are fixed."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tree_sitter import Node

from coherence.code.document import parts
from coherence.trust.bindings import Binding, Bindings

GAP = "\0"  # Stands in a value's text for each of its holes.
CALLS = ("call", "call_expression", "new_expression")
MEMBERS = {"attribute": "attribute", "member_expression": "property"}
_NAMES = ("identifier", "shorthand_property_identifier")
_DEEPEST, _LONGEST, _MOST_HOLES = 40, 20_000, 200
_WRAPPERS = frozenset(
    {"parenthesized_expression", "await", "await_expression", "as_expression", "jsx_expression"}
    | {"non_null_expression", "satisfies_expression", "interpolation", "template_substitution"}
    | {"list_splat", "spread_element", "list_comprehension", "generator_expression"}
)
_LITERALS = frozenset(
    {"string_content", "string_fragment", "escape_sequence", "integer", "float", "number", "regex"}
    | {"true", "false", "none", "null", "undefined"}
)
_STRINGS = ("string", "template_string", "concatenated_string")
_LISTS = ("list", "tuple", "array", "set", "expression_list")
_GLOBALS = re.compile(r"^(?:builtins|window|globalThis|global)\.(?=\w)")
_CONSTANT = re.compile(r"(?:^|\.)(?:_*[A-Z][A-Z0-9_]+|__file__|__dirname|__filename|length)$")
_NUMERIC = re.compile(r"(?:^|\.)(?:int|float|len|bool|round|Number|parseInt|parseFloat|UUID)$")
# These give their arguments back, joined or wrapped.
_PASSES = re.compile(
    r"^(?:str|String|decodeURI\w*|_)$|(?:^|\.)(?:text|SQL|dedent|Path|unquote|gettext\w*)$"
    r"|path\.(?:join|resolve|normalize|abspath|normpath|realpath|dirname)$"
)
_KEEPS = re.compile(r"[lr]?strip|lower|upper|encode|decode|trim|toString|to(?:Low|Upp)erCase")
_PERCENT = re.compile(r"%%|%(?:\((?P<key>\w+)\))?[-#\d. +]*(?P<form>[a-zA-Z])")
_BRACES = re.compile(r"\{\{|\}\}|\{(?P<key>\w*)[^{}]*(?P<form>\})")
_REQUEST = re.compile(
    r"\b(?:request|req)\.(?:args|form|formData|values|json|get_json|data|body|query|params|files"
    r"|headers|cookies|query_params|path_params|match_info|nextUrl|GET|POST|FILES|COOKIES|META)\b"
    r"|\bctx\.(?:query|params)\b|\bc\.req\.param\(|[sS]earchParams(?:\(\))?\.get\("
    r"|\blocation\.(?:hash|search)\b|^!"
)
_ROUTE = re.compile(rb"""@[\w.]+\.(?:route|get|post|put|patch|delete)\(\s*["'][/"']""")
_NOT_FREE_TEXT = re.compile(r"Depends|Security|^(?:self|cls|request)\b|:(?!.*\bstr\b)", re.DOTALL)


class Value(NamedTuple):
    text: str = ""
    holes: tuple[str, ...] = ()  # The dotted name of what fills each gap.
    is_built: bool = False  # Fixed text and a hole were put together.


def is_from_request(hole: str) -> bool:
    return _REQUEST.search(hole) is not None


class Values:
    def __init__(self, bindings: Bindings) -> None:
        self.bindings, self.source = bindings, bindings.document.source
        self._known: dict[tuple[int, int, str], Value] = {}

    def name(self, node: Node | None, depth: int = 0) -> str:
        """As in `os.system` or `flask.request.args.get()`.

        A name of the file's own starts with `?`, and a parameter that a request fills with `!`.
        """
        if node is None or depth > _DEEPEST:
            return "?"
        kind, field, depth = node.type, node.child_by_field_name, depth + 1
        if kind in _NAMES:
            return self._name_of_variable(node, depth)
        if kind in MEMBERS:
            owner = self.name(field("object"), depth)
            return _GLOBALS.sub("", f"{owner}.{self.source(field(MEMBERS[kind]))}")
        if kind in CALLS:
            if module := self.bindings.required(node):
                return module
            called, given = self.name(callee(node), depth), arguments(node)
            if called.endswith("()") and (function := callee(node)) and function.type in _NAMES:
                called = f"?{self.source(function)}"  # Its own name says more than its maker's.
            is_same = given and called.endswith("promisify")
            return self.name(given[0], depth) if is_same else f"{called}()"
        if kind in _WRAPPERS or kind.startswith("subscript"):
            inner = self.name(next(iter(parts(node)), None), depth)
            return inner if kind in _WRAPPERS else f"{inner}[]"
        if kind == "boolean_operator" or self.source(field("operator")) in ("||", "??"):
            return self.name(field("left"), depth)
        return "?"

    def value(self, node: Node | None, depth: int = 0) -> Value:
        if node is None:
            return Value()
        key = *node.byte_range, node.type
        if key not in self._known:
            self._known[key] = Value(GAP, ("?",))  # What a loop of names comes to.
            if depth <= _DEEPEST:
                self._known[key] = self._read(node, depth + 1)
        return self._known[key]

    def entries(self, nodes: Iterable[Node]) -> dict[str, Node]:
        """Keyword arguments, and the entries of objects that are written out or held by a name."""
        found = {}
        for node in nodes:
            node = parts(node)[0] if node.type == "dictionary_splat" else node
            held = self.bindings.reaching(node) if node.type == "identifier" else []
            node = held[-1].value or node if held else node
            for each in parts(node) if node.type in ("object", "dictionary") else [node]:
                if each.type in ("pair", "keyword_argument"):
                    found[self.source(parts(each)[0]).strip("\"'")] = parts(each)[-1]
                elif each.type == "shorthand_property_identifier":
                    found[self.source(each)] = each
        return found

    def _name_of_variable(self, node: Node, depth: int) -> str:
        spelled = self.source(node)
        held = [each for each in self.bindings.reaching(node) if not each.adds]
        is_stand_in = all(
            self.source(each.value) == "None" for each in held
        )  # For a failed import.
        if is_stand_in:
            return self.bindings.imports.get(spelled, spelled)
        name = self._name_of_binding(held[-1], spelled, depth)
        return f"?{spelled}" if name == "?" else name

    def _name_of_binding(self, held: Binding, spelled: str, depth: int) -> str:
        if held.value is None:
            return f"{'!' if self._is_filled_by_request(held) else '?'}{spelled}"
        name = self.name(held.value, depth)
        return f"{name}.{held.member}" if held.member else name

    def _is_filled_by_request(self, held: Binding) -> bool:
        if not (held.is_parameter and self.bindings.is_python):
            return False
        function, text = self.bindings.scope_of(held.at), self.bindings.document.text
        start = (function.parent or function).start_byte
        is_decorated = function.parent and function.parent.type == "decorated_definition"
        is_route = is_decorated and _ROUTE.search(text, start, function.start_byte)
        return bool(is_route) and not _NOT_FREE_TEXT.search(self.source(held.at))

    def _read(self, node: Node, depth: int) -> Value:
        kind, inner = node.type, parts(node)
        if kind in _LITERALS:
            return Value(self.source(node).replace(GAP, " "))
        if kind in _STRINGS:
            pieces = (each for each in inner if each.type not in ("string_start", "string_end"))
            return _joined(self.value(each, depth) for each in pieces)
        if kind in _WRAPPERS and inner:
            return self.value(inner[0], depth)
        if kind in _LISTS or kind == "boolean_operator":
            return _either(self.value(each, depth) for each in inner)
        if kind in ("conditional_expression", "ternary_expression"):
            branches = inner[::2] if kind == "conditional_expression" else inner[1:]
            return _either(self.value(each, depth) for each in branches)
        if kind in ("dictionary", "object"):
            return _either(
                self.value(parts(e)[-1] if e.type == "pair" else e, depth) for e in inner
            )
        if kind in ("binary_operator", "binary_expression"):
            return self._operated(node, depth)
        if kind in _NAMES and (held := self.bindings.reaching(node)):
            return self._held(self.source(node), held, depth)
        if kind.startswith("subscript") and (table := self.value(inner[0], depth)).text != GAP:
            return table  # Whatever the key, it picks one of these.
        if kind in CALLS and (result := self._returned(node, depth)):
            return result
        name = self.name(node)
        is_constant = _CONSTANT.search(name) and not is_from_request(name) and "env" not in name
        return Value("_") if is_constant else Value(GAP, (name,))

    def _held(self, spelled: str, held: list[Binding], depth: int) -> Value:
        result = Value()
        for each in held:
            if each.value is not None and not each.member:
                value = self.value(each.value, depth)
            elif each.is_parameter and re.search(
                r":\s*(?:int|float|number)\b", self.source(each.at)
            ):
                value = Value("0")
            else:
                value = Value(GAP, (self._name_of_binding(each, spelled, 0),))
            result = _joined([result, value]) if each.adds else _either([result, value])
        return result

    def _operated(self, node: Node, depth: int) -> Value:
        field = node.child_by_field_name
        operator, right = self.source(field("operator")), field("right")
        if operator in ("+", "/"):
            # A long sum nests to the left, and is walked so as not to recurse.
            terms, left = [right], field("left")
            while left and self.source(left.child_by_field_name("operator")) == operator:
                terms.append(left.child_by_field_name("right"))
                left = left.child_by_field_name("left")
            return _joined(self.value(each, depth) for each in (left, *reversed(terms)))
        first = self.value(field("left"), depth)
        if operator == "%" and right and self.bindings.is_python:
            given = parts(right) if right.type == "tuple" else [right]
            return self._filled(first, _PERCENT, given, depth)
        if operator in ("||", "??", "&&"):
            return _either([first, self.value(right, depth)])
        return first if operator == "*" else Value("0")

    def _returned(self, call: Node, depth: int) -> Value | None:
        function, given = callee(call), arguments(call)
        name = self.name(function)
        method, owner = name.rpartition(".")[2], function and function.child_by_field_name("object")
        if _NUMERIC.search(name):
            return Value("0")
        if _PASSES.search(name) and given:
            return _joined(self.value(each, depth) for each in given)
        if owner is None:
            return None
        if method == "format":
            return self._filled(self.value(owner, depth), _BRACES, given, depth)
        if method == "join" and name != "shlex.join":
            return self.value(given[0] if self.bindings.is_python and given else owner, depth)
        if method == "map" and given and (body := given[0].child_by_field_name("body")):
            return self.value(body, depth)
        if method == "get" and (table := self.value(owner, depth)).text and not table.holes:
            return _either([table, *(self.value(each, depth) for each in given[1:])])
        if method == "concat":
            return _joined(self.value(each, depth) for each in (owner, *given))
        return self.value(owner, depth) if _KEEPS.fullmatch(method) else None

    def _filled(self, form: Value, slots: re.Pattern[str], given: list[Node], depth: int) -> Value:
        by_key, pieces, done = self.entries(given), [], 0
        in_order, holes = iter(given), iter(form.holes)

        def fixed(text: str) -> Value:
            return Value(text, tuple(next(holes, "?") for _ in range(text.count(GAP))))

        for slot in slots.finditer(form.text):
            if slot["form"] and GAP not in slot[0]:
                key = slot["key"] or ""
                node = given[int(key)] if key.isdecimal() and int(key) < len(given) else None
                node = node or (by_key.get(key) if key else next(in_order, None))
                node = node or next(reversed(given), None)
                value = Value("0") if slot["form"] in "dif" else self.value(node, depth)
                pieces += [fixed(form.text[done : slot.start()]), value]
                done = slot.end()
        return _joined([*pieces, fixed(form.text[done:])])


def callee(call: Node) -> Node | None:
    return call.child_by_field_name("function") or call.child_by_field_name("constructor")


def arguments(call: Node) -> list[Node]:
    """None for a tagged template, whose tag is given the holes apart from the text."""
    given = call.child_by_field_name("arguments")
    if given is None or given.type == "template_string":
        return []
    return [given] if given.type == "generator_expression" else parts(given)


def _joined(values: Iterable[Value]) -> Value:
    whole = _put_together(values, "")
    return whole._replace(is_built=bool(whole.holes and whole.text.strip(GAP)))


def _either(values: Iterable[Value]) -> Value:
    return _put_together((each for each in values if each.text), "\n")


def _put_together(values: Iterable[Value], separator: str) -> Value:
    values = list(values)
    # A name that is doubled line after line would grow without end.
    text = separator.join(each.text for each in values)[:_LONGEST]
    text = GAP.join(text.split(GAP)[: _MOST_HOLES + 1])
    holes = tuple(hole for each in values for hole in each.holes)[: text.count(GAP)]
    return Value(text, holes, any(each.is_built for each in values))
