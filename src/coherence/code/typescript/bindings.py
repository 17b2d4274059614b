"""The names that TypeScript's imports and patterns bring into a file."""

from collections.abc import Iterator

from tree_sitter import Node

from coherence.code.document import Document, parts
from coherence.code.model import DEFAULT
from coherence.code.outline import Imported

_BOUND = ("identifier", "shorthand_property_identifier_pattern")
_HOLDERS = ("object_pattern", "array_pattern", "rest_pattern")
_LISTS = ("import_clause", "named_imports", "export_clause")
_PART = {  # The field that holds the pattern.
    "required_parameter": "pattern",
    "optional_parameter": "pattern",
    "pair_pattern": "value",
    "assignment_pattern": "left",
    "object_assignment_pattern": "left",
}


def pattern_names(document: Document, pattern: Node | None) -> tuple[list[str], list[Node]]:
    """The names that it binds, and its other parts: types, defaults and decorators."""
    names, others, waiting = [], [], [pattern] if pattern else []
    while waiting:
        node = waiting.pop()
        if node.type in _BOUND:
            names.append(document.source(node))
        elif node.type in _HOLDERS:
            waiting += parts(node)
        elif node.type in _PART and (inner := node.child_by_field_name(_PART[node.type])):
            waiting.append(inner)
            others += [part for part in parts(node) if part != inner]
        else:
            others.append(node)
    return names, others


def loaded_module(document: Document, node: Node) -> str:
    """The `m` of `require("m")` or `import("m")`."""
    callee = node.child_by_field_name("function") if node.type == "call_expression" else None
    if callee is None or callee.end_byte - callee.start_byte > len("require"):
        return ""
    given = parts(node.child_by_field_name("arguments"))
    is_load = document.source(callee) in ("require", "import")
    return (
        document.source(given[0])[1:-1] if is_load and given and given[0].type == "string" else ""
    )


def stated_imports(document: Document, node: Node, value: Node | None = None) -> list[Imported]:
    """Those of an import, a re-export, or a declarator with its value."""
    if value is None:
        clause = next((p for p in parts(node) if p.type == "import_require_clause"), node)
        module = document.source(clause.child_by_field_name("source"))[1:-1]
        pairs = list(_listed(document, node))
        pairs += [("*", "*", node) for child in node.children if child.type == "*"]
    else:
        module = loaded_module(document, value)
        pairs = list(_taken(document, node.child_by_field_name("name"))) if module else []
    return [
        Imported(bound, module, name, document.line_of(at.start_byte))
        for bound, name, at in pairs
        if module and bound
    ]


def _listed(document: Document, node: Node) -> Iterator[tuple[str, str, Node]]:
    for part in parts(node):
        words = [document.source(each).strip("\"'") for each in parts(part)[:2]]
        if part.type in _LISTS:
            yield from _listed(document, part)
        elif part.type in ("import_specifier", "export_specifier"):
            name = document.source(part.child_by_field_name("name")).strip("\"'")
            yield document.source(part.child_by_field_name("alias")) or name, name, part
        elif part.type in ("namespace_import", "namespace_export", "import_require_clause"):
            yield next(iter(words), ""), "", part
        elif part.type == "identifier":
            yield document.source(part), DEFAULT, part


def _taken(document: Document, pattern: Node | None) -> Iterator[tuple[str, str, Node]]:
    if pattern and pattern.type == "identifier":
        yield document.source(pattern), "", pattern
    elif pattern and pattern.type == "object_pattern":
        for part in parts(pattern):
            key = "" if part.type == "rest_pattern" else document.source((parts(part) or [part])[0])
            for bound in pattern_names(document, part)[0]:
                yield bound, key.strip("\"'"), part
