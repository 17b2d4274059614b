"""Rewrites what hides a Python reference from ty: dead branches, `Any` and strings."""

import re
from collections.abc import Collection
from itertools import pairwise

from tree_sitter import Node

from coherence.code.document import Document, Lineage, is_field, parts
from coherence.code.model import Kind, Mention
from coherence.code.python import dynamic
from coherence.code.python.statements import binding, statements
from coherence.code.rewrite import Rewrite

# Undefined, so ty can assume nothing about it.
_UNKNOWN = "__coherence_unknown__"
_STATIC = re.compile(
    r"TYPE_CHECKING|sys\.(?:platform|version_info)|os\.name|\b(?:True|False)\b"
    r"|^(?:not )?(?:\d+|None|[A-Z_]+)$"
)
_LEAVES = re.compile(r"(?:return|raise|continue|break|assert False|(?:\w+\.)?_?exit)\b")
_ANY = re.compile(rb"\b(?:Any|object)\b")
_RELATIVE = re.compile(rb"(?<=from )\.")


def plain(document: Document, mentions: Collection[Mention], package: str, saved: bool) -> Rewrite:
    rewrite = Rewrite(document.text)
    accesses = {a.lineage[0].start_byte: a for a in document.derived(dynamic.accesses)}
    for mention in mentions:
        lineage = document.at(mention.offset)
        _revive(document, lineage, rewrite)
        if mention.masked and mention.specifier:
            _probe_dotted(document, mention, dynamic.absolute(mention.specifier, package), rewrite)
        elif mention.masked and (access := accesses.get(mention.offset)):
            if access.receiver:
                rewrite.probe_member(mention, access.receiver)
            else:
                rewrite.probe(mention, mention.offset, "", mention.word, " and ")
        elif mention.masked:
            rewrite.probe_member(mention, lineage[1].children[0])
        elif mention.kind in (Kind.NAME, Kind.MEMBER):
            _probe_imported(document, mention, lineage, package, rewrite)
    for lineage, _, specifier in document.derived(dynamic.loads):
        name = dynamic.absolute(specifier, package)
        if document.source(lineage[0]) != f'importlib.import_module("{name}")':
            load = f'__import__("importlib").import_module("{name}")'
            rewrite.replace(lineage[0].start_byte, lineage[0].end_byte, load)
    _drop_any(document, {mention.receiver for mention in mentions}, rewrite)
    if not saved:
        _make_absolute(document, package, rewrite)
    return rewrite


def _revive(document: Document, lineage: Lineage, rewrite: Rewrite) -> None:
    """Makes whatever keeps control from reaching a node uncertain."""
    for inner, outer in pairwise(lineage):
        for condition in _conditions(document, inner, outer):
            rewrite.wrap(condition, f"({_UNKNOWN} if {_UNKNOWN} else (", "))")
        if outer.type in ("block", "module"):
            for statement in parts(outer):
                if statement.end_byte > inner.start_byte:
                    break
                start = document.text[statement.start_byte : statement.start_byte + 40]
                if _LEAVES.match(start.decode(errors="replace")):
                    rewrite.wrap(statement, f"if {_UNKNOWN}: ")
                elif statement.type == "if_statement" and _ends_by_leaving(document, statement):
                    for condition in _conditions(document, statement, statement):
                        rewrite.wrap(condition, f"({_UNKNOWN} if {_UNKNOWN} else (", "))")


def _ends_by_leaving(document: Document, statement: Node) -> bool:
    body = parts(statement.child_by_field_name("consequence"))
    return bool(body and _LEAVES.match(document.source(body[-1])))


def _conditions(document: Document, inner: Node, outer: Node) -> list[Node]:
    """The tests in `outer` that ty may settle without running them."""
    found: list[Node | None] = []
    if outer.type in ("if_statement", "while_statement"):
        branches = [outer, *outer.children_by_field_name("alternative")]
        found = [branch.child_by_field_name("condition") for branch in branches]
    elif outer.type == "conditional_expression":
        found = [*parts(outer)[1:2]]
    elif outer.type == "boolean_operator":
        found = [outer.child_by_field_name("left")]
    return [test for test in found if test and test != inner and _is_static(document, test)]


def _is_static(document: Document, test: Node) -> bool:
    text = document.source(test)
    name = text.removeprefix("not ")
    value = dynamic.only_value(document, name) if name.isidentifier() else None
    return bool(_STATIC.search(text) or (value and _STATIC.fullmatch(document.source(value))))


def _probe_dotted(document: Document, mention: Mention, dotted: str, rewrite: Rewrite) -> None:
    """Asks about `a.b.c` at the end of the file, at every split into a module and its members."""
    names, end = dotted.split("."), len(document.text)
    rewrite.probe(mention, end, "\nimport " + dotted.removesuffix(names[-1]), names[-1], " as _\n")
    if mention.kind is Kind.MODULE:
        return
    for split in range(max(1, len(names) - 3), len(names)):
        members = "".join(f"{name}." for name in names[split:-1])
        load = f'\n__import__("importlib").import_module("{".".join(names[:split])}").{members}'
        rewrite.probe(mention, end, load, names[-1], "\n")


def _probe_imported(
    document: Document, mention: Mention, lineage: Lineage, package: str, rewrite: Rewrite
) -> None:
    """`store.rows` means the same anywhere if only an import binds `store`. So ask at the end."""
    is_member = mention.kind is Kind.MEMBER and lineage[1].type == "attribute"
    text = document.source(lineage[1] if is_member else lineage[0])
    if text.replace(".", "_").isidentifier() and dynamic.is_only_imported(
        document, text.split(".")[0]
    ):
        rewrite.probe(
            mention, len(document.text), "\n" + text.removesuffix(mention.word), mention.word, "\n"
        )
        # ty sees a package's submodule only in a file that imports it. Python sees it in all.
        name, _, members = text.partition(".")
        if members and (module := document.derived(_imported_names).get(name)):
            dotted = f"{dynamic.absolute(module, package)}.{members}"
            _probe_dotted(document, mention, dotted, rewrite)


def _imported_names(document: Document) -> dict[str, str]:
    return dict(map(binding, statements(document.text)))


def _drop_any(document: Document, receivers: Collection[str], rewrite: Rewrite) -> None:
    for lineage in document.matches(_ANY):
        if lineage[1].type in ("attribute", "string"):
            lineage = lineage[1:]
        node, parent, above = lineage[:3]
        given = dynamic.arguments(above) if dynamic.callee(document, above).endswith("cast") else []
        if len(given) == 2 and given[0] == node:
            rewrite.replace(above.start_byte, given[1].start_byte, "(")
        elif above.type == "assignment" and is_field(above, "type", parent):
            name = above.children[0]
            if above.child_by_field_name("right") and document.source(name) in receivers:
                rewrite.replace(name.end_byte, parent.end_byte, "")


def _make_absolute(document: Document, package: str, rewrite: Rewrite) -> None:
    """ty cannot tell which package a file belongs to until it is on disk."""
    for lineage in document.matches(_RELATIVE):
        if lineage[1].type == "import_prefix":
            prefix = lineage[1]
            base = dynamic.absolute(document.source(prefix), package)
            dot = "." if base and lineage[2].child_count > 1 else ""
            rewrite.replace(prefix.start_byte, prefix.end_byte, base + dot)
