"""The components that one script exports, with their IDs, props and variants."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from coherence.code.document import Document, parts
from coherence.code.model import DEFAULT
from coherence.edits.app.ids import ids_in
from coherence.edits.app.model import Prop
from coherence.edits.app.source import Declared, Definition
from coherence.edits.app.syntax import (
    FUNCTIONS,
    arguments,
    callee,
    entries,
    field,
    parameters,
    unwrapped,
)
from coherence.edits.app.top_level import Binding, TopLevel

_WRAPPERS = ("memo", "forwardRef", "observer", "assign")
_STYLED = re.compile(r"styled[.(]")
_JSX = re.compile(rb"</|/>")
_PASSED_ON = ("PropsWithChildren", "Readonly", "FC", "FunctionComponent")


def is_primitive(path: str) -> bool:
    return "/components/ui/" in f"/{path}"


def name_after(path: str) -> str:
    """`AlertDialog` for `alert-dialog.tsx` or `alert-dialog/index.tsx`."""
    folder, name = posixpath.split(path)
    stem = posixpath.basename(folder) if name.startswith("index.") else name.partition(".")[0]
    return "".join(word[:1].upper() + word[1:] for word in re.split(r"[\W_]+", stem))


def declared_components(
    document: Document, definitions: Mapping[str, Definition]
) -> Iterator[Declared]:
    top = document.derived(TopLevel)
    found: dict[str, tuple[str, bool]] = {}
    for exported, local in sorted(top.exports.items(), key=lambda pair: pair[0] == DEFAULT):
        if local == DEFAULT:
            local = _wrapped_name(document, top) or local
        name = exported if exported != DEFAULT else local
        name = name if name != DEFAULT else name_after(document.path)
        if local in top.bindings and name[:1].isupper() and _is_component(document, top, local):
            found.setdefault(local, (name, exported == DEFAULT))
    # With one component in the file, it does not matter where the comment stands.
    lone_ids = ids_in(document.text.decode(errors="replace")) if len(found) == 1 else []
    for local in sorted(found, key=lambda local: definitions[local].start):
        binding, (name, is_default) = top.bindings[local], found[local]
        ids = _ids_before(document, binding.statement) or lone_ids
        line = document.line_of(binding.statement.start_byte)
        props = {prop.name: prop for prop in _props(document, top, binding)}
        used = dict.fromkeys(use.name for use in definitions[local].uses)
        recipes = (top.bindings[each].value for each in used if each in top.bindings)
        variants = dict(pair for recipe in recipes for pair in _variants(document, recipe))
        id = ids[0] if ids else None
        yield Declared(name, local, line, id, is_default, tuple(props.values()), variants)


def _wrapped_name(document: Document, top: TopLevel) -> str | None:
    """The `Card` of `export default memo(Card)`."""
    node = top.bindings[DEFAULT].value
    while node.type == "call_expression" and arguments(node):
        node = unwrapped(arguments(node)[0])
    return document.source(node) if document.source(node) in top.bindings else None


def _inner(document: Document, top: TopLevel, node: Node) -> Node:
    """What `memo`, `forwardRef` and second names stand for."""
    for _ in range(8):
        if node.type == "identifier" and document.source(node) in top.bindings:
            node = top.bindings[document.source(node)].value
        elif arguments(node) and callee(document, node) in _WRAPPERS:
            node = unwrapped(arguments(node)[0])
    return node


def _is_component(document: Document, top: TopLevel, local: str) -> bool:
    value = _inner(document, top, top.bindings[local].value)
    if value.type == "call_expression":
        return _STYLED.match(document.source(value)) is not None
    if document.path.endswith((".ts", ".mts", ".cts")) or (local.isupper() and "_" in local):
        return False
    if value.type in ("member_expression", "identifier"):  # `const Dialog = Primitive.Root`
        return is_primitive(document.path)
    if value.type not in (*FUNCTIONS, "class_declaration", "class"):
        return False
    return _JSX.search(document.text, value.start_byte, value.end_byte) is not None


def _ids_before(document: Document, statement: Node) -> list[str]:
    found: list[str] = []
    node = statement.prev_sibling
    while node and node.type == "comment":
        found += ids_in(document.source(node))
        node = node.prev_sibling
    # Without a semicolon, the statement before takes in the comment.
    while node and not found and node.child_count:
        node = node.children[-1]
        found += ids_in(document.source(node)) if node.type == "comment" else []
    return found


def _props(document: Document, top: TopLevel, binding: Binding) -> Iterator[Prop]:
    function = _inner(document, top, binding.value)
    first = next(iter(parameters(function)), None)
    of_ref = parts(field(binding.value, "type_arguments"))[-1:]
    annotation = field(first, "type") or field(binding.node, "type") or next(iter(of_ref), None)
    yield from (stated := list(_members(document, top, annotation, frozenset())))
    written = document.source(annotation).lstrip(": ")
    is_elsewhere = written.isidentifier() and written not in top.types
    if not stated and (not written or is_elsewhere):
        pattern = field(first, "pattern")
        for part in parts(pattern) if pattern and pattern.type == "object_pattern" else ():
            name = document.source((parts(part) or [part])[0])
            is_optional = "=" in document.source(part) or name in ("className", "children")
            if part.type != "rest_pattern":
                yield Prop(name, "unknown", not is_optional)


def _members(
    document: Document, top: TopLevel, node: Node | None, seen: frozenset[str]
) -> Iterator[Prop]:
    if node is None:
        return
    inner: list[Node | None] = []
    name = document.source(field(node, "name") or node)
    if node.type in ("property_signature", "method_signature"):
        kind = document.source(field(node, "type")).removeprefix(":") or "function"
        is_optional = any(child.type == "?" for child in node.children)
        yield Prop(name.strip("\"'"), " ".join(kind.split()), not is_optional)
    elif node.type in ("type_identifier", "generic_type") and name in top.types:
        declared = top.types[name]
        bases = [part for part in parts(declared) if part.type == "extends_type_clause"]
        inner = [] if name in seen else [*bases, field(declared, "body"), field(declared, "value")]
        seen |= {name}
    elif node.type == "generic_type" and name.rpartition(".")[2] in _PASSED_ON:
        inner = [*parts(field(node, "type_arguments"))]
    elif node.type not in ("generic_type", "union_type"):
        inner = [*parts(node)]
    for each in inner:
        yield from _members(document, top, each, seen)


def _variants(document: Document, value: Node) -> Iterator[tuple[str, tuple[str, ...]]]:
    if arguments(value) and callee(document, value) in ("cva", "tv"):
        table = entries(document, unwrapped(arguments(value)[-1])).get("variants")
        for name, options in entries(document, table).items():
            yield name, tuple(entries(document, options))
