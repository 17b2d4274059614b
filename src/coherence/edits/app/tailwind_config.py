"""The theme that a Tailwind 3 config spells out."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from coherence.code.document import Document
from coherence.code.typescript.dynamic import only_value
from coherence.edits.app.source import Property
from coherence.edits.app.syntax import entries, unwrapped

_SPACES = {
    "colors": "color",
    "backgroundColor": "background-color",
    "backgroundImage": "background-image",
    "textColor": "text-color",
    "borderColor": "border-color",
    "borderRadius": "radius",
    "spacing": "spacing",
    "maxWidth": "container",
    "fontFamily": "font",
    "fontSize": "text",
    "fontWeight": "font-weight",
    "boxShadow": "shadow",
    "letterSpacing": "tracking",
    "lineHeight": "leading",
    "animation": "animate",
}
_THEME = re.compile(rb"""\btheme["']?\s*:""")
_DEEPEST = 6


def theme_entries(document: Document) -> Iterator[Property]:
    for lineage in document.matches(_THEME):
        if pair := next((node for node in lineage if node.type == "pair"), None):
            theme = entries(document, _value(document, pair.named_children[-1]))
            extended = entries(document, theme.get("extend"))
            for key, node in (*theme.items(), *extended.items()):
                if key in _SPACES:
                    yield from _flattened(document, f"--{_SPACES[key]}", node, 0)


def _flattened(document: Document, name: str, node: Node, depth: int) -> Iterator[Property]:
    value = _value(document, node)
    if value.type != "object":
        text = document.source(value).strip("\"'`")
        yield Property(name, text, document.line_of(node.start_byte), "config")
    elif depth < _DEEPEST:
        for key, inner in entries(document, value).items():
            longer = name if key == "DEFAULT" else f"{name}-{key}"
            yield from _flattened(document, longer, inner, depth + 1)


def _value(document: Document, node: Node) -> Node:
    is_name = node.type.endswith("identifier")
    return unwrapped((is_name and only_value(document, document.source(node))) or node)
