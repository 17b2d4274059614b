"""Turns a template into a generated file, in TypeScript or in JavaScript."""

import re
from importlib.resources import files
from string import Template

from coherence.code.document import parts
from coherence.code.typescript.language import TypeScript
from coherence.edits.app.source import GENERATED
from coherence.edits.app.syntax import descendants

_HEADER = f"/* {GENERATED}: written by `coherence edit ds-sync`. Changes here are overwritten. */\n"
_ONLY_TYPES = {"type_annotation", "type_arguments", "type_alias_declaration"}


def template(name: str, **values: str) -> str:
    text = (files(__package__) / "templates" / name).read_text("utf-8")
    return Template(text).substitute(values) if values else text


def generated(path: str, text: str, is_typed: bool) -> tuple[str, bytes]:
    """Takes TypeScript and a TypeScript file's name."""
    if not is_typed and path.endswith((".ts", ".tsx")):
        path, text = re.sub(r"\.ts(x?)$", r".js\1", path), _without_types(path, text)
    return path, (_HEADER + text).encode()


def _without_types(path: str, text: str) -> str:
    """Knows the forms that the templates use, and no others."""
    document = TypeScript().parse(path, text.encode())
    cuts = []
    for node in descendants(document.root):
        start, end = node.start_byte, node.end_byte
        is_import = node.type == "import_statement"
        if node.type == "as_expression":
            start = parts(node)[0].end_byte
        elif node.type == "override_modifier" or (is_import and node.children[1].type == "type"):
            end += 1  # With the space or the line break after it.
        elif node.type not in _ONLY_TYPES:
            continue
        cuts.append((start, end))
    kept, position = [], 0
    for start, end in sorted(cuts):
        if start >= position:
            kept.append(document.text[position:start])
            position = end
    plain = b"".join([*kept, document.text[position:]]).decode()
    return re.sub(r"\n{3,}", "\n\n", plain).lstrip("\n")
