"""Rewrites what hides a reference from the TypeScript server: casts, `require` and keys."""

import json
import re
from collections.abc import Callable, Collection

from tree_sitter import Node

from coherence.code.document import Document, parts
from coherence.code.model import ANY_MODULE, Kind, Mention
from coherence.code.rewrite import Rewrite
from coherence.code.typescript import dynamic
from coherence.code.typescript.mentions import mentions as mentions_of

_OPAQUE = re.compile(r"\b(?:any|unknown|never|object|Record)\b|^\{")


def plain(
    document: Document, mentions: Collection[Mention], relative: Callable[[str], str]
) -> Rewrite:
    """`relative` turns an alias into a relative specifier, for files that no tsconfig covers."""
    rewrite = Rewrite(document.text)
    for mention in mentions:
        if mention.kind is Kind.MEMBER:
            _uncover(document, mention, rewrite)
    loads = document.derived(dynamic.loads)
    is_typed = not document.path.endswith(("js", "jsx"))
    for (call, *_), argument, specifier in loads:
        if argument.type != "string":
            rewrite.replace(argument.start_byte, argument.end_byte, json.dumps(specifier))
        function = call.children[0]
        if function.type != "import" and (is_typed or b"createRequire" in document.text):
            opening = "(0 as unknown as typeof import" if is_typed else "(await import"
            rewrite.replace(function.start_byte, function.end_byte, opening)
            rewrite.replace(call.end_byte - 1, call.end_byte, "))")
    if any(mention.kind is not Kind.MEMBER or mention.receiver for mention in mentions):
        _make_relative(document, mentions, relative, rewrite)
    return rewrite


def _make_relative(
    document: Document, asked: Collection[Mention], relative: Callable[[str], str], rewrite: Rewrite
) -> None:
    names = {name for mention in asked for name in (mention.word, mention.receiver)}
    names.update(binding.name for mention in asked for binding in mention.binds)
    for module in mentions_of(document, ANY_MODULE):
        matters = module in asked or any(binding.name in names for binding in module.binds)
        if (
            matters
            and not module.masked
            and (path := relative(module.specifier)) != module.specifier
        ):
            rewrite.replace(module.offset, module.offset + len(module.specifier.encode()), path)


def _uncover(document: Document, mention: Mention, rewrite: Rewrite) -> None:
    lineage = document.at(mention.offset)
    for depth in range(4):
        if receiver := dynamic.keyed_receiver(document, lineage[depth:]):
            rewrite.probe_member(mention, receiver)
            break
    else:
        holder = next((n for n in lineage[1:4] if n.type == "variable_declarator"), None)
        is_pattern = "pattern" in lineage[1].type
        receiver = (
            holder.child_by_field_name("value") if holder and is_pattern else lineage[1].child(0)
        )
    _drop_casts(document, receiver, rewrite)


def _drop_casts(document: Document, node: Node | None, rewrite: Rewrite, depth: int = 0) -> None:
    """Strips the casts that discard a value's type, following it to where it was assigned."""
    casts = []
    while node is not None and node.type in (*dynamic.CASTS, *dynamic.TRANSPARENT) and parts(node):
        if node.type in dynamic.CASTS:
            casts.append(node)
        node = dynamic.operand(node)
    if node is None or depth > 4:
        return
    if any(_OPAQUE.search(document.source(_cast_type(cast)).lstrip("<")) for cast in casts):
        for cast in casts:
            value = dynamic.operand(cast)
            rewrite.replace(cast.start_byte, value.start_byte, "")
            rewrite.replace(value.end_byte, cast.end_byte, "")
    if node.type == "member_expression":
        _drop_casts(document, node.child(0), rewrite, depth + 1)
    elif node.type == "identifier" and (
        held := dynamic.only_value(document, document.source(node))
    ):
        annotation = document.lineage(held)[1].child_by_field_name("type")
        if annotation and _OPAQUE.search(document.source(annotation)):
            rewrite.replace(annotation.start_byte, annotation.end_byte, "")
        _drop_casts(document, held, rewrite, depth + 1)


def _cast_type(cast: Node) -> Node:
    return parts(cast)[0 if cast.type == "type_assertion" else -1]
