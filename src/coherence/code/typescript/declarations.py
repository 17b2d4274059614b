"""What a TypeScript or JavaScript file declares, and which declaration holds a node."""

import re

from tree_sitter import Node

from coherence.code.document import Document, Lineage, is_field, parts
from coherence.code.model import TOP_LEVEL, Declaration

_WORD = re.compile(r"[\w$]+")
FUNCTIONS = frozenset(
    {
        "function_declaration",
        "generator_function_declaration",
        "function_expression",
        "generator_function",
        "arrow_function",
        "method_definition",
    }
)
_CLASSES = frozenset({"class_declaration", "abstract_class_declaration"})
_MEMBERS = frozenset(
    {
        "method_definition",
        "method_signature",
        "abstract_method_signature",
        "public_field_definition",
        "property_signature",
        "enum_assignment",
        "pair",
    }
)
_VALUES = frozenset({"variable_declarator", "public_field_definition", "pair"})
NAMED = (
    _CLASSES
    | _MEMBERS
    | _VALUES
    | {
        "function_declaration",
        "generator_function_declaration",
        "function_signature",
        "interface_declaration",
        "type_alias_declaration",
        "enum_declaration",
        "internal_module",
    }
)
_HERITAGE = ("class_heritage", "extends_clause", "implements_clause", "extends_type_clause")
_EXPORTS_OBJECT = ("exports", "module.exports")
_MODULE_SYNTAX = re.compile(rb"^\s*(?:import|export)\b", re.MULTILINE)


def name_node(node: Node) -> Node | None:
    if node.type in NAMED:
        return node.child_by_field_name("key" if node.type == "pair" else "name")
    return None


def exported_property(document: Document, node: Node) -> Node | None:
    """The `x` of `exports.x = ...`."""
    left = node.child_by_field_name("left") if node.type == "assignment_expression" else None
    if left and document.source(left.child_by_field_name("object")) in _EXPORTS_OBJECT:
        return left.child_by_field_name("property")
    return None


def _scopes(document: Document, lineage: Lineage) -> list[tuple[str, Node]]:
    """The named declarations around a node, outermost first."""
    found = []
    for node in reversed(lineage):
        name = name_node(node) or exported_property(document, node)
        if name and name.type.endswith("identifier"):
            found.append((document.source(name), node))
    return found


def enclosing(document: Document, lineage: Lineage) -> tuple[str, str]:
    """The owner and the symbol of a node, as `Mention` defines them."""
    scopes = _scopes(document, lineage)
    shown = len(scopes)
    while shown and scopes[shown - 1][1].type in _VALUES:
        value = scopes[shown - 1][1].child_by_field_name("value")
        holds_function = shown == 1 and any(node.type in FUNCTIONS for node in lineage)
        if holds_function or (value and value.type in FUNCTIONS):
            break
        shown -= 1
    names = [name for name, _ in scopes]
    return ".".join(names), ".".join(names[:shown]) or TOP_LEVEL


def declarations(document: Document, word: str) -> list[Declaration]:
    found = (_declared(document, word, lineage) for _, lineage in document.occurrences(word))
    return [declaration for declaration in found if declaration]


def _declared(document: Document, word: str, lineage: Lineage) -> Declaration | None:
    node, parent = lineage[:2]
    if "identifier" not in node.type or document.source(node) != word:
        return None
    is_member, later, holder = parent.type in _MEMBERS, False, parent
    if name_node(parent) == node:
        outer = lineage[2:]
    elif exported_property(document, lineage[2]) == node:
        outer, holder = lineage[3:], lineage[2]
    elif parent.type == "enum_body":
        outer, is_member = lineage[1:], True
    elif parent.type == "object_pattern" and lineage[2].type == "variable_declarator":
        outer = lineage[1:]
    elif _declares_property(document, lineage):
        method = next(i for i, above in enumerate(lineage) if above.type == "method_definition")
        later = document.source(name_node(lineage[method])) != "constructor"
        outer, is_member = lineage[method + 1 :], True
    else:
        return None
    scopes = _scopes(document, outer)
    if is_member and not scopes:  # A method of `module.exports = { ... }`.
        is_member = False
    is_local = any(above.type in FUNCTIONS for above in outer)
    export = next((above for above in outer if above.type == "export_statement"), None)
    outermost = scopes[0][0] if scopes else word
    is_inherited = is_member and _is_instance_member(lineage[-len(outer) - 1], outer[0])
    return Declaration(
        name=".".join([*(name for name, _ in scopes), word]),
        offsets=(node.start_byte, holder.start_byte, *_function_offsets(lineage)),
        line=document.line_of(node.start_byte),
        is_member=is_member,
        is_local=is_local,
        hidden=is_local
        or _is_private(document, node, parent)
        or (export is None and not _is_exported_later(document, outermost)),
        is_default=bool(export and any(child.type == "default" for child in export.children)),
        assigned_later=later,
        is_field=is_inherited and not _is_method_with_code(parent, outer[0]),
        bases=_bases(outer[1] if is_inherited else parent),
    )


def _function_offsets(lineage: Lineage) -> list[int]:
    """A call to `open = () => ...` is answered with the function alone, not with `open`."""
    parent, above = lineage[1:3]
    is_assigned = parent.type == "member_expression"
    value = above.child_by_field_name("right") if is_assigned else None
    value = parent.child_by_field_name("value") if parent.type in _VALUES else value
    if value is None or value.type not in FUNCTIONS:
        return []
    return [node.start_byte for node in (value, value.child_by_field_name("name")) if node]


def _is_instance_member(member: Node, body: Node) -> bool:
    is_static = any(child.type == "static" for child in member.children)
    return body.type in ("class_body", "interface_body", "object_type") and not is_static


def _is_method_with_code(member: Node, body: Node) -> bool:
    """Overriding it gives other code, while a bare signature stands for what implements it."""
    is_overload = member.type == "method_signature" and body.type == "class_body"
    return member.type == "method_definition" or is_overload


def _bases(node: Node) -> tuple[int, ...]:
    """Of `Vault` in each `Vault`, `store.Vault` or `Vault<T>` that is extended or implemented."""
    offsets: list[int] = []
    for part in parts(node):
        if part.type in _HERITAGE:
            offsets += _bases(part)
        elif node.type in _HERITAGE and part.type != "type_arguments":
            while name := part.child_by_field_name("name") or part.child_by_field_name("property"):
                part = name
            offsets.append(part.start_byte)
    return tuple(offsets)


def _declares_property(document: Document, lineage: Lineage) -> bool:
    """`constructor(private x)`, or `this.x = ...` in a method."""
    node, parent, above = lineage[:3]
    if not any(outer.type == "method_definition" for outer in lineage):
        return False
    if parent.type in ("required_parameter", "optional_parameter"):
        modifiers = {"accessibility_modifier", "readonly"}
        return is_field(parent, "pattern", node) and any(
            c.type in modifiers for c in parent.children
        )
    return (
        above.type == "assignment_expression"
        and is_field(above, "left", parent)
        and document.source(parent.child_by_field_name("object")) == "this"
    )


def _is_private(document: Document, name: Node, declaration: Node) -> bool:
    return name.type == "private_property_identifier" or any(
        child.type == "accessibility_modifier" and document.source(child) == "private"
        for child in declaration.children
    )


def _is_exported_later(document: Document, name: str) -> bool:
    """Also true without module syntax, where the compiler hides nothing."""
    return not _MODULE_SYNTAX.search(document.text) or any(
        lineage[1].type in ("export_specifier", "export_statement")
        for _, lineage in document.occurrences(name)
    )


def is_global(text: bytes) -> bool:
    is_script = (
        not _MODULE_SYNTAX.search(text) and b"require(" not in text and b"exports" not in text
    )
    return is_script or b"declare global" in text or b"declare module" in text


def may_declare(text: bytes, word: str) -> bool:
    name = re.escape(word.encode())
    keyword = rb"(?:function\s*\*?|class|interface|type|enum|namespace|const|let|var)"
    return re.search(rb"%s\s+%s|%s\s*[=:(<?!;,}]" % (keyword, name, name), text) is not None


def sealed_body(document: Document, start: int, end: int) -> int | None:
    for node in reversed(document.at(start)):
        body = node.child_by_field_name("body") if node.type in FUNCTIONS else None
        is_typed = body and not node.has_error and node.child_by_field_name("return_type")
        if body and is_typed and body.start_byte < start and end < body.end_byte:
            return node.start_byte
    return None


def bound_by(document: Document, statement: Node) -> set[str] | None:
    if any(child.type == "default" for child in statement.children):
        return None  # Importers call it what they like.
    node = statement.child_by_field_name("declaration") or statement
    if node.type == "import_statement":
        clause = parts(node)[0]
        words = _WORD.findall(document.source(clause)) if clause.type == "import_clause" else ()
        return set(words) - {"as", "type"} or None
    is_list = node.type in ("lexical_declaration", "variable_declaration")
    declared = parts(node) if is_list else [node]
    names = {document.source(each.child_by_field_name("name")) for each in declared}
    is_plain = all(each.type in NAMED for each in declared) and all(map(_WORD.fullmatch, names))
    return names if is_plain else None
