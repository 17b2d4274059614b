"""The places in a TypeScript or JavaScript file where a word may refer to something."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace
from tree_sitter import Node

from coherence.code.document import Document, Lineage, is_field, parts
from coherence.code.mentioning import Mentioning
from coherence.code.model import ANY_MODULE, DEFAULT, WILDCARD, Binding, Kind, Mention
from coherence.code.typescript import dynamic
from coherence.code.typescript.declarations import (
    FUNCTIONS,
    enclosing,
    exported_property,
    name_node,
)

_QUALIFIED = ("member_expression", "nested_identifier", "nested_type_identifier")
_NEVER_REFERS = (
    "import_clause",
    "namespace_import",
    "namespace_export",
    "import_require_clause",
    "formal_parameters",
    "jsx_closing_element",
)
_LABELLED = ("required_parameter", "optional_parameter", "index_signature")  # `[id: number]`
_REFERRING = ("identifier", "type_identifier", "shorthand_property_identifier")

_LONGEST_KEY = 1000  # Bytes. A bundle kept in a string would be read once per word in it.
_mentioning = Mentioning(FUNCTIONS, enclosing)
_mention, _scope = _mentioning.mention, _mentioning.scope


def mentions(document: Document, word: str) -> list[Mention]:
    if word in (ANY_MODULE, WILDCARD):
        return [m for m in document.derived(_modules) if word == ANY_MODULE or m.word == word]
    found = list(_default_imports(document)) if word == DEFAULT else []
    for offset, lineage in document.occurrences(word):
        node = lineage[0]
        if node.type == "string_fragment":
            found += _in_string(document, word, lineage)
        elif node.is_error or lineage[1].is_error:
            after_dot = document.text[offset - 1] == ord(".")
            kind = Kind.MEMBER if after_dot else Kind.NAME
            found.append(_mention(document, word, kind, lineage, offset, faint=not after_dot))
        elif "identifier" in node.type and document.source(node) == word:
            found += _identifier(document, word, lineage)
    return found


def _identifier(document: Document, word: str, lineage: Lineage) -> Iterator[Mention]:
    node, parent = lineage[:2]
    details: dict[str, Any]
    if parent.type in ("import_specifier", "export_specifier"):
        if not is_field(parent, "name", node):
            return
        kind, details = Kind.IMPORT, _specified(document, lineage)
    elif node.type == "shorthand_property_identifier_pattern":
        kind, details = Kind.MEMBER, _destructured(document, node, lineage)
    elif parent.type == "pair_pattern" and is_field(parent, "key", node):
        kind, details = Kind.MEMBER, _destructured(document, parent.children[-1], lineage)
    elif parent.type in _QUALIFIED and parent.children[-1] == node:
        receiver = parent.children[0]
        kind, details = Kind.MEMBER, _used(document, lineage[1:])
        details |= {"receiver": _last_name(document, receiver), "cast": dynamic.is_cast(receiver)}
    elif node.type in _REFERRING and not _is_introduced(lineage):
        kind, details = Kind.NAME, _used(document, lineage)
    else:
        return
    yield _mention(document, word, kind, lineage, node.start_byte, **details)


def _is_introduced(lineage: Lineage) -> bool:
    node, parent, above = lineage[:3]
    labelled = above if parent.type == "rest_pattern" else parent
    return (
        parent.type in _NEVER_REFERS
        or (labelled.type in _LABELLED and labelled.child_by_field_name("name") in (node, parent))
        or name_node(parent) == node
        or is_field(parent, "pattern", node)
    )


def _specified(document: Document, lineage: Lineage) -> dict[str, Any]:
    node, specifier = lineage[:2]
    is_export = specifier.type == "export_specifier"
    name = specifier.child_by_field_name("alias") or node
    binding = Binding(document.source(name), name.start_byte, None, exported=is_export)
    return {"form": "export" if is_export else "import", "binds": (binding,)}


def _destructured(document: Document, name: Node, lineage: Lineage) -> dict[str, Any]:
    declarator = next((node for node in lineage[2:5] if node.type == "variable_declarator"), None)
    value = declarator.child_by_field_name("value") if declarator else None
    return {
        "binds": (_binding(document, name, lineage),) if "identifier" in name.type else (),
        "form": "import" if value and _is_load(document, value) else "",
        "receiver": _last_name(document, value),
        "cast": dynamic.is_cast(value),
    }


def _is_load(document: Document, value: Node) -> bool:
    while value.type in (*dynamic.TRANSPARENT, *dynamic.CASTS) and parts(value):
        value = dynamic.operand(value)
    return any(load.lineage[0] == value for load in document.derived(dynamic.loads))


def _used(document: Document, expression: Lineage) -> dict[str, Any]:
    """What becomes of an expression's value: a new name, an export, or a member taken from it."""
    expression = dynamic.outermost(expression)
    value, parent = expression[:2]
    if parent.type == "variable_declarator" and is_field(parent, "value", value):
        names = _bound_names(parent.children[0])
        return {"binds": tuple(_binding(document, name, expression) for name in names)}
    if export := _exported_as(document, expression):
        return {"form": "export", "binds": (Binding(*export, None, exported=True),)}
    chain = []
    while expression[1].type in _QUALIFIED and expression[1].children[0] == expression[0]:
        chain.append(expression[1].children[-1].start_byte)
        expression = expression[1:]
    return {"chain": tuple(chain)}


def _bound_names(pattern: Node) -> list[Node]:
    if pattern.type == "object_pattern":
        ends = [
            part.children[-1] if part.type == "pair_pattern" else part for part in parts(pattern)
        ]
        return [end for end in ends if "identifier" in end.type]
    return [pattern] if pattern.type == "identifier" else []


def _exported_as(document: Document, expression: Lineage) -> tuple[str, int] | None:
    value, parent = expression[:2]
    if parent.type == "export_statement":
        return DEFAULT, value.start_byte
    if is_field(parent, "right", value) and (name := exported_property(document, parent)):
        return document.source(name), name.start_byte
    key = parent.children[0] if parent.type == "pair" else value
    depth = {"pair": 3, "object": 2}.get(parent.type, 1)
    assignment = expression[depth]
    if document.source(assignment.child_by_field_name("left")) != "module.exports":
        return None
    return (DEFAULT if depth == 1 else document.source(key)), key.start_byte


def _in_string(document: Document, word: str, lineage: Lineage) -> Iterator[Mention]:
    key = lineage[1:]
    while key[1].type in ("binary_expression", *dynamic.CASTS, "parenthesized_expression"):
        key = key[1:]
    is_long = key[0].end_byte - key[0].start_byte > _LONGEST_KEY
    if is_long or dynamic.constant(document, key[0]) != word:
        return
    offset = lineage[0].start_byte
    if key[1].type == "variable_declarator":
        name = document.source(key[1].children[0])
        for _, use in document.occurrences(name) if dynamic.only_value(document, name) else ():
            for mention in _by_key(document, word, use, use[0].start_byte):
                # The constant is shown too, since that is where the name can be read.
                yield from (mention, replace(mention, line=document.line_of(offset)))
    elif key[1].type in ("literal_type", "pair_pattern", "import_specifier"):
        yield _mention(document, word, Kind.MEMBER, key, offset, faint=True)
    else:
        yield from _by_key(document, word, key, offset)


def _by_key(document: Document, word: str, key: Lineage, offset: int) -> Iterator[Mention]:
    if receiver := dynamic.keyed_receiver(document, key):
        is_plain = key[0].type == "string" and key[1].type == "subscript_expression"
        yield _mention(
            document,
            word,
            Kind.MEMBER,
            key,
            offset,
            receiver=_last_name(document, receiver),
            masked=not is_plain,
            cast=dynamic.is_cast(receiver),
        )


def _modules(document: Document) -> list[Mention]:
    found: list[Mention] = []
    for statement in parts(document.root):
        if statement.type in ("import_statement", "export_statement"):
            found += _module_of(document, statement)
    for lineage, argument, specifier in document.derived(dynamic.loads):
        details = _used(document, lineage)
        details.setdefault("form", "import" if "binds" in details else "")
        found.append(
            _mention(
                document,
                ANY_MODULE,
                Kind.MODULE,
                lineage,
                argument.start_byte + 1,
                specifier=specifier,
                masked=argument.type != "string",
                **details,
            )
        )
    return found


def _module_of(document: Document, statement: Node) -> Iterator[Mention]:
    clause = next((p for p in parts(statement) if p.type == "import_require_clause"), statement)
    source = clause.child_by_field_name("source")
    if source is None:
        return
    is_export = statement.type == "export_statement"
    is_wildcard = any(child.type in ("*", "namespace_export") for child in statement.children)
    names = _imported_names(statement)
    yield _mention(
        document,
        WILDCARD if is_wildcard else ANY_MODULE,
        Kind.WILDCARD if is_wildcard else Kind.MODULE,
        document.lineage(source),
        source.start_byte + 1,
        form="re-export" if is_export else "import",
        specifier=document.source(source)[1:-1],
        binds=tuple(Binding(document.source(n), n.start_byte, None, is_export) for n in names),
    )


def _imported_names(node: Node) -> list[Node]:
    if node.type in ("import_specifier", "export_specifier"):
        return parts(node)[-1:]
    if node.type == "identifier":
        return [node]
    return [name for part in parts(node) for name in _imported_names(part)]


def _default_imports(document: Document) -> Iterator[Mention]:
    """Also `const x = require(...)`, which takes `module.exports` whole."""
    for module in document.derived(_modules):
        for binding in module.binds if module.form == "import" else ():
            lineage = document.at(binding.offset)
            if lineage[1].type in ("import_clause", "import_require_clause", "variable_declarator"):
                details = {"form": "import", "binds": (binding,), "faint": True}
                yield _mention(document, DEFAULT, Kind.IMPORT, lineage, binding.offset, **details)


def _binding(document: Document, name: Node, lineage: Lineage) -> Binding:
    scope = _scope(lineage)
    span = (scope.start_byte, scope.end_byte) if scope else None
    exported = scope is None and any(node.type == "export_statement" for node in lineage)
    return Binding(document.source(name), name.start_byte, span, exported)


def _last_name(document: Document, node: Node | None) -> str:
    if node is not None and node.type in _QUALIFIED:
        node = node.children[-1]
    return document.source(node) if node is not None and "identifier" in node.type else ""
