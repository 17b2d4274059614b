"""Where Python chooses a name."""

from tree_sitter import Node

from coherence.code.document import Document, Lineage, is_field, parts
from coherence.code.naming import CHOSEN, PROSE, REPEATED, Role
from coherence.code.python.statements import statements

_BINDING_FIELDS = {
    "aliased_import": "alias",
    "assignment": "left",
    "class_definition": "name",
    "for_in_clause": "left",
    "for_statement": "left",
    "function_definition": "name",
    "named_expression": "name",
    "type_alias_statement": "left",
}
_PATTERNS = frozenset(
    {"pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "type"}
    | {"dictionary_splat_pattern", "generic_type", "tuple", "parenthesized_expression"}
)
_PARAMETERS = ("default_parameter", "typed_default_parameter", "typed_parameter")
_COLLECTIONS = ("keyword_argument", "pair", "dictionary", "list", "tuple", "set")
_LOOKUPS = frozenset({"get", "pop", "setdefault", "getattr", "hasattr", "setattr"})


def role(document: Document, offset: int) -> Role:
    lineage = document.at(offset)
    if lineage[0].type == "comment":
        return PROSE
    if lineage[0].type == "identifier":
        return _of_identifier(document, lineage)
    depth = next((n for n, node in enumerate(lineage[:3]) if node.type == "string"), None)
    return REPEATED if depth is None else _of_string(document, lineage[depth:])


def imported_names(document: Document) -> dict[str, str]:
    """Each with the top-level package that it comes from. That is empty for a relative import."""
    return {
        each.bound or each.module.partition(".")[0]: each.module.partition(".")[0]
        for each in statements(document.text)
    }


def _of_identifier(document: Document, lineage: Lineage) -> Role:
    name = document.source(lineage[0])
    is_attribute = lineage[1].type == "attribute"
    if is_attribute:
        owner = document.source(lineage[1].child_by_field_name("object"))
        if owner not in ("self", "cls") or not is_field(lineage[1], "attribute", lineage[0]):
            return REPEATED
        lineage = lineage[1:]
    while lineage[1].type in _PATTERNS:
        lineage = lineage[1:]
    node, parent, above = lineage[:3]
    is_first = parent.type in _PARAMETERS and parent.named_children[0] == node
    if is_first or parent.type in ("parameters", "lambda_parameters"):
        return _of_parameter(document, lineage[3 if is_first else 2 :])
    field = _BINDING_FIELDS.get(parent.type)
    if parent.type != "as_pattern_target" and not (field and is_field(parent, field, node)):
        return REPEATED
    if above.type == "decorated_definition" and _is_override(document, above):
        return REPEATED
    if parent.type == "aliased_import" and document.source(parts(parent)[0]) == name:
        return REPEATED
    return _as_member(document, name, lineage[2:], is_attribute)


def _of_parameter(document: Document, lineage: Lineage) -> Role:
    function, above = lineage[:2]
    name = document.source(function.child_by_field_name("name"))
    is_decorated = above.type == "decorated_definition"
    # pytest gives a test the fixtures that its parameters name.
    if name.startswith("test_") or (is_decorated and _is_override(document, above)):
        return REPEATED
    return CHOSEN if name == "__init__" else _as_member(document, name, lineage[1:], False)


def _is_override(document: Document, decorated: Node) -> bool:
    return any(document.source(each).endswith("override") for each in parts(decorated)[:-1])


def _as_member(document: Document, name: str, above: Lineage, within_method: bool) -> Role:
    scopes = ("class_definition",) if within_method else ("class_definition", "function_definition")
    scope = next((node for node in above if node.type in scopes), None)
    bases = parts(scope.child_by_field_name("superclasses")) if scope else ()
    packages = {document.derived(imported_names).get(_root(document, base)) for base in bases}
    return Role("chosen", name, tuple(sorted(filter(None, packages))))


def _of_string(document: Document, lineage: Lineage) -> Role:
    """One without a space is a key or a path: it is another's where it is looked up or passed."""
    if b" " in document.text[lineage[0].start_byte : lineage[0].end_byte]:
        return PROSE
    if lineage[1].type in ("subscript", "type", "case_pattern"):
        return REPEATED
    depth = next(n for n, node in enumerate(lineage) if n and node.type not in _COLLECTIONS)
    holder, user = lineage[depth : depth + 2]
    if holder.type == "argument_list":
        callee = user.child_by_field_name("function")
        is_lookup = document.source(callee).rpartition(".")[2] in _LOOKUPS
        is_imported = _root(document, callee) in document.derived(imported_names)
        is_route = lineage[depth + 2].type == "decorator" and b"/" in (lineage[0].text or b"")
        return REPEATED if (is_lookup or is_imported) and not is_route else PROSE
    return REPEATED if holder.type == "comparison_operator" else PROSE


def _root(document: Document, node: Node | None) -> str:
    while node and node.type in ("attribute", "call", "subscript"):
        node = node.named_children[0]
    return document.source(node)
