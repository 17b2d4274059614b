"""The places in a Python file where a word may refer to something."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from coherence.code.document import Document, Lineage, is_field, parts
from coherence.code.mentioning import Mentioning
from coherence.code.model import WILDCARD, Binding, Kind, Mention
from coherence.code.python import dynamic
from coherence.code.python.declarations import FUNCTIONS, enclosing

_WILDCARDS = re.compile(rb"import[\s\\]*\*")
_DOTTED = re.compile(r"\w+(?:[.:]\w+)+")
_NAMING = (
    "function_definition",
    "class_definition",
    "keyword_argument",
    "default_parameter",
    "typed_default_parameter",
)
_NEVER_REFERS = ("parameters", "lambda_parameters", "typed_parameter", "aliased_import")
_IMPORTS = ("import_statement", "import_from_statement")
_mentioning = Mentioning(FUNCTIONS, enclosing)
_mention, _scope = _mentioning.mention, _mentioning.scope


def mentions(document: Document, word: str) -> list[Mention]:
    if word == WILDCARD:
        return list(_wildcards(document))
    found: list[Mention] = []
    for offset, lineage in document.occurrences(word):
        node = lineage[0]
        if node.type == "identifier":
            if document.source(node) == word:
                found += _identifier(document, word, lineage)
        elif node.type == "string_content":
            found += _in_string(document, word, offset, lineage)
        elif document.root.has_error:
            found.append(_mention(document, word, Kind.MEMBER, lineage, offset))
    return [*found, *_by_key(document, word), *_by_load(document, word), *_mangled(document, word)]


def _identifier(document: Document, word: str, lineage: Lineage) -> Iterator[Mention]:
    node, parent = lineage[:2]
    if parent.type in _NEVER_REFERS or (parent.type in _NAMING and is_field(parent, "name", node)):
        return
    statement = next((above for above in lineage[2:4] if above.type in _IMPORTS), None)
    if statement and parent.type == "dotted_name":
        yield _import(document, word, lineage, statement)
        return
    is_attribute = parent.type == "attribute" and is_field(parent, "attribute", node)
    follows_dot = parent.type in ("dotted_name", "member_type") and parent.child(0) != node
    expression = lineage[1:] if is_attribute else lineage
    yield _mention(
        document,
        word,
        Kind.MEMBER
        if is_attribute or follows_dot or parent.type == "keyword_pattern"
        else Kind.NAME,
        lineage,
        node.start_byte,
        binds=_assigned_to(document, expression),
        receiver=_last_name(document, parent.child(0)) if is_attribute else "",
        chain=_chain(expression),
    )


def _import(document: Document, word: str, lineage: Lineage, statement: Node) -> Mention:
    dotted = lineage[1]
    source = statement.child_by_field_name("module_name")
    specifier = "".join(document.source(source or dotted).split())
    if source in lineage[1:3]:
        kind, names = Kind.MODULE, statement.children_by_field_name("name")
    else:
        kind = Kind.IMPORT if source else Kind.MODULE
        names = [lineage[2] if lineage[2].type == "aliased_import" else dotted]
    if kind is Kind.IMPORT:
        specifier += word if specifier.endswith(".") else f".{word}"
    bound = [name.child_by_field_name("alias") or name for name in names]
    binds = tuple(_binding(document, name, lineage) for name in bound if name.child_count < 2)
    listed = document.derived(dynamic.listed_in_all) or frozenset()
    if statement.children[-1].type == "wildcard_import":
        kind = Kind.WILDCARD
    is_listed = any(binding.exported and binding.name in listed for binding in binds)
    return _mention(
        document,
        word,
        kind,
        lineage,
        dotted.children[-1].start_byte,
        form="re-export" if is_listed or kind is Kind.WILDCARD else "import",
        binds=binds,
        specifier=specifier,
    )


def _wildcards(document: Document) -> Iterator[Mention]:
    for lineage in document.matches(_WILDCARDS):
        if source := lineage[1].child_by_field_name("module_name"):
            yield _mention(
                document,
                WILDCARD,
                Kind.WILDCARD,
                lineage,
                source.end_byte - 1,
                form="re-export",
                specifier=document.source(source),
            )


def _in_string(document: Document, word: str, offset: int, lineage: Lineage) -> Iterator[Mention]:
    content, string, holder = lineage[:3]
    text = document.source(content)
    annotates = any(node.type == "type" for node in lineage) or (
        dynamic.callee(document, lineage[3]).endswith("cast") and parts(holder)[0] == string
    )
    if annotates or string.has_error or holder.is_error:
        kind = Kind.MEMBER if document.text[offset - 1] == ord(".") else Kind.NAME
        yield _mention(document, word, kind, lineage, offset, faint=True)
    elif _DOTTED.fullmatch(text) and holder.type != "expression_statement":
        if any(load.argument == string for load in document.derived(dynamic.loads)):
            return
        is_loaded = bool(dynamic.LOADERS.fullmatch(dynamic.callee(document, lineage[3])))
        named = document.text[content.start_byte : offset].decode().replace(":", ".") + word
        details = {"specifier": named, "masked": True, "faint": True, "certain": is_loaded}
        yield _mention(document, word, Kind.MEMBER, lineage, offset, **details)


def _mangled(document: Document, word: str) -> Iterator[Mention]:
    """`vault._Vault__pin` is how `__pin` is reached from outside its class."""
    if word.startswith("__") and not word.endswith("__"):
        for lineage in document.matches(re.compile(rb"(?<=\.)_\w+%s\b" % word.encode())):
            if lineage[1].type == "attribute":
                yield _mention(
                    document, word, Kind.MEMBER, lineage, lineage[0].start_byte, masked=True
                )


def _by_key(document: Document, word: str) -> Iterator[Mention]:
    for lineage, receiver, key in document.derived(dynamic.accesses):
        if key == word or (key is None and receiver):
            yield _mention(
                document,
                word,
                Kind.MEMBER if receiver else Kind.NAME,
                lineage,
                lineage[0].start_byte,
                receiver=_last_name(document, receiver),
                masked=True,
                faint=key is None,
                certain=key is not None,
            )


def _by_load(document: Document, word: str) -> Iterator[Mention]:
    for lineage, argument, specifier in document.derived(dynamic.loads):
        if word in specifier.split("."):
            yield _mention(
                document,
                word,
                Kind.MODULE,
                lineage,
                argument.start_byte,
                specifier=specifier,
                binds=_assigned_to(document, lineage),
                chain=_chain(lineage),
                masked=True,
            )


def _assigned_to(document: Document, expression: Lineage) -> tuple[Binding, ...]:
    value, statement = expression[:2]
    if statement.type != "assignment" or not is_field(statement, "right", value):
        return ()
    name = statement.child_by_field_name("left")
    if name is None or name.type != "identifier":
        return ()
    return (_binding(document, name, expression),)


def _binding(document: Document, name: Node, lineage: Lineage) -> Binding:
    scope = _scope(lineage)
    span = (scope.start_byte, scope.end_byte) if scope else None
    return Binding(document.source(name), name.start_byte, span, exported=scope is None)


def _chain(expression: Lineage) -> tuple[int, ...]:
    offsets = []
    for inner, outer in pairwise(expression):
        if outer.type != "attribute" or not is_field(outer, "object", inner):
            break
        offsets.append(outer.children[-1].start_byte)
    return tuple(offsets)


def _last_name(document: Document, node: Node | None) -> str:
    if node is not None and node.type == "attribute":
        node = node.children[-1]
    return document.source(node) if node is not None and node.type == "identifier" else ""
