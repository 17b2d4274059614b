"""Python's ways of naming a thing in a string."""

import re
from typing import NamedTuple

from tree_sitter import Node

from coherence.code.document import Document, Lineage, is_field, literals, parts

_ACCESSORS = literals(
    "getattr setattr delattr hasattr __dict__ vars( globals( object( attrgetter methodcaller"
)
_TAKES_OBJECT_AND_KEY = re.compile(
    r"(?:\w+\.)*(?:(?:get|set|del|has)attr|getattr_static|patch\.object|__[gs]etattr(?:ibute)?__)"
)
_LOOKUPS = ("get", "pop", "setdefault", "__getitem__")
# Calls that import or replace what a dotted string names.
LOADERS = re.compile(
    r"(?:\w+\.)*(?:patch(?:\.dict|\.multiple)?|setattr|delattr|import_string|resolve_name|locate"
    r"|import_module|__import__|run_module|modules\.get)"
)
_BINDERS = re.compile("parameter|pattern|import|dotted_name|named_expression|definition")
_MODULE_LOADS = literals("import_module __import__ modules")


class Access(NamedTuple):
    """A member taken by key. `receiver` is None for the module's own globals."""

    lineage: Lineage  # The key's.
    receiver: Node | None
    key: str | None  # None unless it is constant.


class Load(NamedTuple):
    """An expression that yields a module named by a constant."""

    lineage: Lineage
    argument: Node
    specifier: str


def constant(document: Document, node: Node | None, depth: int = 0) -> str | None:
    """The string that an expression always yields."""
    if node is None or depth > 8:
        return None
    if node.type == "identifier":
        return constant(document, only_value(document, document.source(node)), depth + 1)
    if node.type in ("string_content", "string_start", "string_end"):
        return document.source(node) if node.type == "string_content" else ""
    is_sum = node.type == "binary_operator" and document.source(node.child(1)) == "+"
    if is_sum or node.type in (
        "string",
        "concatenated_string",
        "interpolation",
        "parenthesized_expression",
    ):
        pieces = [constant(document, part, depth + 1) for part in parts(node)]
        return None if None in pieces else "".join(filter(None, pieces))
    return None


def only_value(document: Document, name: str) -> Node | None:
    """What a name is assigned, if nothing else in the file can bind it."""
    values = []
    for _, (node, parent, *_) in document.occurrences(name):
        if parent.type == "assignment" and is_field(parent, "left", node):
            values.append(parent.child_by_field_name("right"))
        elif _rebinds(parent, node):
            return None
    return values[0] if len(values) == 1 else None


def is_only_imported(document: Document, name: str) -> bool:
    places = [
        lineage for _, lineage in document.occurrences(name) if lineage[0].type == "identifier"
    ]
    imports = [place for place in places if place[1].type in ("dotted_name", "aliased_import")]
    others = (place for place in places if place not in imports)
    return bool(imports) and not any(_rebinds(parent, node) for node, parent, *_ in others)


def _rebinds(parent: Node, name: Node) -> bool:
    is_assigned = is_field(parent, "left", name) and not parent.type.endswith("operator")
    return is_assigned or bool(_BINDERS.search(parent.type))


def arguments(call: Node) -> list[Node]:
    return parts(call.child_by_field_name("arguments"))


def callee(document: Document, call: Node) -> str:
    return document.source(call.child_by_field_name("function")) if call.type == "call" else ""


def accesses(document: Document) -> list[Access]:
    found = []
    for lineage in document.holding(_ACCESSORS):
        if lineage[0].type == "identifier" and (pair := _receiver_and_key(document, lineage)):
            found.append(Access(document.lineage(pair[1]), pair[0], constant(document, pair[1])))
    return found


def _receiver_and_key(document: Document, lineage: Lineage) -> tuple[Node | None, Node] | None:
    name = document.source(lineage[0])
    if lineage[1].type == "attribute" and is_field(lineage[1], "attribute", lineage[0]):
        lineage = lineage[1:]
    owner, call = lineage[0].child_by_field_name("object"), lineage[1]
    if name == "__dict__":
        key = _looked_up(document, lineage)
        return (owner, key) if owner and key else None
    if call.type != "call" or not is_field(call, "function", lineage[0]):
        return None
    given = arguments(call)
    if name in ("vars", "globals"):
        key = _looked_up(document, lineage[1:])
        return (given[0] if given else None, key) if key else None
    if name in ("attrgetter", "methodcaller"):
        applied = arguments(lineage[2]) if is_field(lineage[2], "function", call) else []
        return (applied[0], given[0]) if given and applied else None
    if not _TAKES_OBJECT_AND_KEY.fullmatch(callee(document, call)):
        return None
    if name.startswith("__") and owner and given and document.source(owner) != "object":
        return owner, given[0]
    return (given[0], given[1]) if len(given) > 1 and given[0].type != "string" else None


def _looked_up(document: Document, lineage: Lineage) -> Node | None:
    """The key in `mapping[key]` or `mapping.get(key)`, given the mapping."""
    mapping, parent, above = lineage[:3]
    if parent.type == "subscript" and is_field(parent, "value", mapping):
        return parent.child_by_field_name("subscript")
    method = document.source(parent.child_by_field_name("attribute"))
    if method in _LOOKUPS and above.type == "call":
        return next(iter(arguments(above)), None)
    return None


def loads(document: Document) -> list[Load]:
    found = []
    for lineage in document.holding(_MODULE_LOADS):
        name = document.source(lineage[0])
        if lineage[1].type == "attribute" and is_field(lineage[1], "attribute", lineage[0]):
            lineage = lineage[1:]
        if name == "modules" and document.source(lineage[0]) in ("sys.modules", "modules"):
            key = _looked_up(document, lineage)
            whole = lineage[1:] if lineage[1].type == "subscript" else lineage[2:]
            specifier = constant(document, key)
        elif name in ("import_module", "__import__") and is_field(
            lineage[1], "function", lineage[0]
        ):
            given, whole = arguments(lineage[1]), lineage[1:]
            key, specifier = (given[0], _imported(document, given)) if given else (None, None)
        else:
            continue
        if key and specifier and specifier.replace(".", "_").isidentifier():
            found.append(Load(whole, key, specifier))
    return found


def _imported(document: Document, given: list[Node]) -> str | None:
    name = constant(document, given[0])
    if not name or not name.startswith(".") or len(given) < 2:
        return name
    package = given[1].child_by_field_name("value") or given[1]
    base = constant(document, package)
    if base is None:
        return name if document.source(package) in ("__package__", "__name__") else None
    return absolute(name, base)


def absolute(specifier: str, package: str) -> str:
    rest = specifier.lstrip(".")
    levels = len(specifier) - len(rest)
    if not levels:
        return specifier
    base = package.split(".")
    return ".".join(filter(None, [*base[: max(len(base) - levels + 1, 0)], rest]))


def listed_in_all(document: Document) -> frozenset[str] | None:
    """The strings of `__all__`, or None where the file has none."""
    statements = [
        document.source(node)
        for _, lineage in document.occurrences("__all__")
        for node in lineage
        if node.type == "expression_statement" and document.source(node).startswith("__all__")
    ]
    names = re.findall(r"""["'](\w+)["']""", " ".join(statements))
    return frozenset(names) if statements else None
