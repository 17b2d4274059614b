"""Reads a script into the names that it defines and what each of them uses."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from coherence.code.document import Document, parts
from coherence.code.typescript.dynamic import constant
from coherence.code.typescript.import_reader import names_taken
from coherence.code.typescript.language import TypeScript
from coherence.edits.app.declared import declared_components
from coherence.edits.app.roles import is_tailwind_config
from coherence.edits.app.source import EVERYTHING, LOOSE, Definition, Source, Use
from coherence.edits.app.syntax import arguments, field, parameters, unwrapped
from coherence.edits.app.tailwind_config import theme_entries
from coherence.edits.app.top_level import TopLevel
from coherence.edits.app.utilities import token_words

_NAME = re.compile(rb"([A-Za-z_$\x80-\xff][\w$\x80-\xff]*)(?=(?:\.([\w$]+))?)")
_VALUES = ("identifier", "shorthand_property_identifier")
_LOAD = re.compile(rb"(?:import(?:\.meta\.glob)?(?:<[^(]*>)?|require|new URL)\s*\(")
_ROUTE_TABLE = re.compile(
    rb"create(?:Browser|Hash)Router\s*\(|useRoutes\s*\(|<(?:Routes|Switch)(?=[\s>])"
)


def parse(path: str, text: bytes) -> Document:
    return TypeScript().parse(path, text)


def read_script(path: str, text: bytes) -> Source:
    document = parse(path, text)
    top = document.derived(TopLevel)
    names = {name.encode() for name in (*top.bindings, *top.imports)}
    loads = list(_loads(document))

    def definition(nodes: list[Node], *given: Use) -> Definition:
        spans = [(node.start_byte, node.end_byte) for node in nodes]
        uses = [use for span in spans for use in _uses(document, names, *span)]
        uses += [use for use in loads if any(start <= use.offset < end for start, end in spans)]
        words = token_words(" ".join(map(document.source, nodes)))
        start, end = (spans[0][0], spans[-1][1]) if spans else (0, 0)
        return Definition(start, end, (*given, *uses), words)

    definitions = {name: definition([each.node]) for name, each in top.bindings.items()}
    bare = (Use(LOOSE, offset, "", module) for module, offset in top.bare_imports)
    definitions[LOOSE] = definition(top.loose, *bare)
    has_router = b"Route" in text and (b"<Route" in text or b"<Switch" not in text)
    tables = document.matches(_ROUTE_TABLE) if has_router else ()
    return Source(
        definitions=definitions,
        imports=top.imports,
        exports=top.exports,
        stars=tuple(top.stars),
        components=tuple(declared_components(document, definitions)),
        properties=tuple(theme_entries(document)) if is_tailwind_config(path) else (),
        route_tables=tuple(at[0].start_byte for at in tables if at[0].type in ("<", "identifier")),
    )


def _uses(document: Document, names: set[bytes], start: int, end: int) -> Iterator[Use]:
    for match in _NAME.finditer(document.text, start, end):
        if match[1] in names:
            node = document.root.descendant_for_byte_range(*match.span())
            if node and node.type in _VALUES:
                name = match[1].decode(errors="replace")
                yield Use(name, match.start(), (match[2] or b"").decode())


def _loads(document: Document) -> Iterator[Use]:
    """A module that is known only in part holds a `*`."""
    for lineage in document.matches(_LOAD):
        index = next((i for i, node in enumerate(lineage[:5]) if arguments(node)), None)
        if index is None or lineage[index].start_byte != lineage[0].start_byte:
            continue
        call, given = lineage[index], unwrapped(arguments(lineage[index])[0])
        if call.type == "new_expression" and "import.meta.url" not in document.source(call):
            continue
        names = _picked(document, lineage[index + 1], lineage[index + 2])
        for each in parts(given) if given.type == "array" else [given]:
            module = constant(document, each)
            if module is None and each.type == "template_string":
                module = re.sub(r"\$\{[^}]*\}", "*", document.source(each)[1:-1])
            if module and not module.startswith(("*", "!")):
                yield from (Use(name, call.start_byte, "", module) for name in names)


def _picked(document: Document, user: Node, above: Node) -> list[str]:
    """The exports that are taken from a load, as by `.then((m) => ({ default: m.About }))`."""
    if document.source(field(user, "property")) == "then" and arguments(above):
        callback = arguments(above)[0]
        name = "".join(map(document.source, parameters(callback)))
        if name.isidentifier():
            found = re.findall(rf"\b{name}\b(?:\.(\w+))?", document.source(field(callback, "body")))
            return found if found and all(found) else [EVERYTHING]
    return [name or EVERYTHING for name in names_taken(document, user)]
