"""What a Python file declares, and which declaration holds a node."""

import re
from functools import lru_cache

from tree_sitter import Language as Grammar
from tree_sitter import Node, Query, QueryCursor

from coherence.code.document import Document, Lineage, find_word, is_field, parts
from coherence.code.model import TOP_LEVEL, Declaration

FUNCTIONS = ("function_definition", "lambda")
_DEFINITIONS = ("function_definition", "class_definition")
_UNPACKING = ("pattern_list", "tuple_pattern", "list_pattern", "type", "generic_type")
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")
_DECLARES_NEXT = re.compile(rb"(?:def|class|type|as)\s+\Z")
_ASSIGNED = re.compile(rb"[\w, \t)\]]*(?::|=(?!=))")
# What lets a function's body change a type that other files see.
_LEAKS = """
    (global_statement) @global
    (assignment left: (_) @target) (augmented_assignment left: (_) @target)
    (for_statement left: (_) @target) (for_in_clause left: (_) @target) (as_pattern_target) @target
"""
_RESULTS = re.compile(rb"\b(?:return[ \t(]+\S|yield\b)")


def enclosing(document: Document, lineage: Lineage) -> tuple[str, str]:
    """The owner and the symbol of a node, as `Mention` defines them."""
    names: list[str] = []
    variable, in_function = "", False
    for index, node in enumerate(lineage):
        if node.type == "decorated_definition" and lineage[index - 1].type == "decorator":
            node = node.child_by_field_name("definition") or node
        if node.type in _DEFINITIONS:
            in_function |= node.type == "function_definition"
            names.insert(0, document.source(node.child_by_field_name("name")))
        elif node.type == "assignment" and not names:
            variable = document.source(node.child_by_field_name("left"))
    owner = [*names, variable] if variable.isidentifier() and not in_function else names
    return ".".join(owner), ".".join(names) or TOP_LEVEL


def declarations(document: Document, word: str) -> list[Declaration]:
    found = (_declared(document, word, lineage) for _, lineage in document.occurrences(word))
    return [declaration for declaration in found if declaration]


def _declared(document: Document, word: str, lineage: Lineage) -> Declaration | None:
    node, parent = lineage[:2]
    if node.type != "identifier" or document.source(node) != word:
        return None
    if parent.type == "attribute":
        return _instance_attribute(document, word, lineage)
    is_definition = parent.type in _DEFINITIONS and is_field(parent, "name", node)
    if not is_definition and not _is_assigned(lineage):
        return None
    scopes = _scopes(lineage[2:] if is_definition else lineage)
    is_global = bool(scopes) and re.search(
        rf"\bglobal\b[\w, \t]*\b{re.escape(word)}\b", document.source(scopes[-1])
    )
    if is_global:
        scopes = []
    is_local = any(scope.type == "function_definition" for scope in scopes)
    return Declaration(
        name=_dotted(document, scopes, word),
        offsets=(node.start_byte,),
        line=document.line_of(node.start_byte),
        is_member=bool(scopes) and scopes[-1].type == "class_definition",
        is_local=is_local,
        hidden=is_local,
        assigned_later=bool(is_global),
        is_field=not is_definition,
        bases=_bases(parent),
    )


def _bases(definition: Node) -> tuple[int, ...]:
    return tuple(map(_name_offset, parts(definition.child_by_field_name("superclasses"))))


def _name_offset(base: Node) -> int:
    """Of `Vault` in `Vault`, `store.Vault` or `Vault[T]`."""
    base = base.child_by_field_name("value") or base
    return (base.child_by_field_name("attribute") or base).start_byte


def _instance_attribute(document: Document, word: str, lineage: Lineage) -> Declaration | None:
    node, attribute = lineage[:2]
    scopes = _scopes(lineage)
    if (
        not is_field(attribute, "attribute", node)
        or document.source(attribute.child_by_field_name("object")) not in ("self", "cls")
        or not _is_assigned(lineage[1:])
        or [scope.type for scope in scopes[-2:]] != ["class_definition", "function_definition"]
    ):
        return None
    return Declaration(
        name=_dotted(document, scopes[:-1], word),
        offsets=(node.start_byte, attribute.start_byte),
        line=document.line_of(node.start_byte),
        is_member=True,
        assigned_later=document.source(scopes[-1].child_by_field_name("name")) not in _CONSTRUCTORS,
        is_field=True,
        bases=_bases(scopes[-2]) if document.source(attribute).startswith("self.") else (),
    )


def _is_assigned(lineage: Lineage) -> bool:
    index = 1
    while lineage[index].type in _UNPACKING:
        index += 1
    statement = lineage[index]
    return statement.type == "as_pattern_target" or (
        statement.type in ("assignment", "type_alias_statement")
        and is_field(statement, "left", lineage[index - 1])
    )


def _scopes(lineage: Lineage) -> list[Node]:
    return [node for node in reversed(lineage) if node.type in _DEFINITIONS]


def _dotted(document: Document, scopes: list[Node], word: str) -> str:
    return ".".join([*(document.source(s.child_by_field_name("name")) for s in scopes), word])


def may_declare(text: bytes, word: str) -> bool:
    name = word.encode()
    return any(
        _DECLARES_NEXT.search(text, max(at - 20, 0), at) or _ASSIGNED.match(text, at + len(name))
        for at in find_word(text, name)
    )


def sealed_body(document: Document, start: int, end: int) -> int | None:
    for node in reversed(document.at(max(start - 1, 0))):
        body = node.child_by_field_name("body") if node.type == "function_definition" else None
        if body is None:
            continue
        # Lines added right after the last statement lie beyond the body of the old text.
        within = body.start_byte <= start and not document.text[body.end_byte : end].strip()
        text = document.text[body.start_byte : body.end_byte]
        inferred = not node.child_by_field_name("return_type") and _RESULTS.search(text)
        sealed = within and not node.has_error and not inferred and not _leaks(document, body)
        return node.start_byte if sealed else None
    return None


def _leaks(document: Document, body: Node) -> bool:
    found = QueryCursor(_leaks_query(document.grammar)).captures(body)
    return "global" in found or any(map(_sets_attribute, found.get("target", ())))


def _sets_attribute(target: Node) -> bool:
    inner = () if target.type == "subscript" else target.named_children
    return target.type == "attribute" or any(map(_sets_attribute, inner))


@lru_cache(maxsize=1)
def _leaks_query(grammar: Grammar) -> Query:
    return Query(grammar, _LEAKS)


def bound_by(document: Document, statement: Node) -> set[str] | None:
    node = statement.child_by_field_name("definition") or statement
    if node.type == "expression_statement" and len(parts(node)) == 1:
        node = parts(node)[0]
    text = document.source(node)
    if node.type in _DEFINITIONS and not re.search(r"global\s", text):
        names = [node.child_by_field_name("name")]
    elif node.type in ("import_statement", "import_from_statement") and "*" not in text:
        imported = node.children_by_field_name("name")
        names = [name.child_by_field_name("alias") or name.child(0) for name in imported]
    elif node.type == "assignment" and ":=" not in text and node.children[-1].type != node.type:
        names = [node.child_by_field_name("left")]
    elif node.type == "string" or (node.type == "call" and not statement.next_named_sibling):
        return set()  # A call that never returns would make what follows it unreachable.
    else:
        return None
    bound = set(map(document.source, names))
    # `__all__` and `__getattr__` act on names that do not spell them.
    return bound if all(n.isidentifier() and not n.startswith("__") for n in bound) else None
