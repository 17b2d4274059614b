"""Where TypeScript and JavaScript choose a name."""

from tree_sitter import Node

from coherence.code.document import Document, Lineage, is_field, parts
from coherence.code.naming import CHOSEN, PROSE, REPEATED, Role

_NAMED = """variable_declarator function_declaration function_expression function_signature
generator_function_declaration class_declaration abstract_class_declaration class enum_declaration
interface_declaration type_alias_declaration type_parameter enum_assignment internal_module
method_definition method_signature abstract_method_signature public_field_definition
property_signature"""
_BINDING_FIELDS = dict.fromkeys(_NAMED.split(), "name") | {
    "arrow_function": "parameter",
    "catch_clause": "parameter",
    "export_specifier": "alias",
    "import_specifier": "alias",
    "for_in_statement": "left",
    "assignment_pattern": "left",
    "optional_parameter": "pattern",
    "required_parameter": "pattern",
    "pair_pattern": "value",
    "pair": "key",
}
_ALWAYS_BINDING = ("array_pattern", "rest_pattern", "enum_body")
_COLLECTIONS = ("pair", "object", "array", "method_definition", "parenthesized_expression")
# An object or a string there has the shape that something else asks for.
_ASKING = frozenset(
    {"arguments", "jsx_expression", "satisfies_expression", "as_expression", "binary_expression"}
    | {"subscript_expression", "switch_case", "import_statement", "import_require_clause"}
    | {"export_statement"}
)
_LOOKUPS = frozenset({"get", "has", "delete", "require", "import", "getItem", "mock"})


def role(document: Document, offset: int) -> Role:
    lineage = document.at(offset)
    kind = lineage[0].type
    if kind in ("comment", "jsx_text"):
        return PROSE
    if kind == "string_fragment":
        return _of_string(document, lineage[1:])
    return _of_identifier(document, lineage) if kind.endswith("identifier") else REPEATED


def imported_names(document: Document) -> dict[str, str]:
    """Each with the module that it comes from."""
    found = {}
    for statement in (each for each in parts(document.root) if each.type == "import_statement"):
        module, waiting = document.source(statement.child_by_field_name("source")), [statement]
        while waiting:
            waiting += parts(node := waiting.pop())
            if node.type == "identifier":
                found[document.source(node)] = module[1:-1]
    return found


def _of_identifier(document: Document, lineage: Lineage) -> Role:
    node, parent, above = lineage[:3]
    if parent.type == "member_expression":
        is_own = parts(parent)[0].type == "this" and above.type == "assignment_expression"
        return CHOSEN if is_own and is_field(above, "left", parent) else REPEATED
    field = _BINDING_FIELDS.get(parent.type)
    if parent.type not in _ALWAYS_BINDING and not (field and is_field(parent, field, node)):
        return REPEATED
    if any(child.type == "override_modifier" for child in parent.children):
        return REPEATED
    if parent.type == "variable_declarator" and _is_required(document, parent):
        return REPEATED
    if above.type == "object" and _is_asked_for(_holder(lineage[2:])[0]):
        return REPEATED
    owner = lineage[3] if above.type == "class_body" else None
    heritage = next((each for each in parts(owner) if each.type == "class_heritage"), None)
    bases = [each for clause in parts(heritage) for each in parts(clause)]
    modules = {document.derived(imported_names).get(_root(document, base), ".") for base in bases}
    return Role("chosen", document.source(node), tuple(sorted(m for m in modules if m[0] != ".")))


def _is_required(document: Document, declarator: Node) -> bool:
    return _root(document, declarator.child_by_field_name("value")) == "require"


def _is_asked_for(holder: Node) -> bool:
    is_typed = holder.type == "variable_declarator" and holder.child_by_field_name("type")
    return bool(is_typed) or holder.type in _ASKING


def _holder(lineage: Lineage) -> Lineage:
    return lineage[next(n for n, node in enumerate(lineage) if node.type not in _COLLECTIONS) :]


def _of_string(document: Document, lineage: Lineage) -> Role:
    """One without a space is a key or a path: it is another's where it is looked up or passed."""
    text = document.source(lineage[0])
    if " " in text:
        return REPEATED if text[1:-1] in ("use client", "use server", "use strict") else PROSE
    holder, user = _holder(lineage[1:])[:2]
    if holder.type == "arguments":
        callee = user.named_children[0]
        is_lookup = document.source(callee).rpartition(".")[2] in _LOOKUPS and text[1] != "/"
        is_imported = _root(document, callee) in document.derived(imported_names)
        return REPEATED if is_lookup or is_imported else PROSE
    return REPEATED if _is_asked_for(holder) else PROSE


def _root(document: Document, node: Node | None) -> str:
    chained = ("member_expression", "call_expression", "generic_type", "nested_type_identifier")
    while node and node.type in chained:
        node = node.named_children[0]
    return document.source(node)
