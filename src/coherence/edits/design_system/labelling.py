"""Gives each component an ID of its own."""

import re
from collections import defaultdict
from pathlib import Path

from tree_sitter import Node

from coherence.code.document import Document
from coherence.edits.app.ids import id_of, ids_in
from coherence.edits.app.model import App, Component
from coherence.edits.app.top_level import TopLevel
from coherence.edits.design_system.source import Source
from coherence.model.problems import InputError, Problem
from coherence.workspace.git import committed_text


def with_ids(root: Path, app: App, first_free: int) -> tuple[dict[str, bytes], dict[str, str]]:
    """The new contents of the files that need it, and the name of each new ID's component."""
    by_file: dict[str, list[tuple[Component, str]]] = defaultdict(list)
    names = {}
    for number, component in enumerate(_in_need(root, app), first_free):
        by_file[component.file].append((component, id_of(number)))
        names[id_of(number)] = component.name
    contents = {}
    for file, wanted in by_file.items():
        source = Source(root, file)
        contents[file] = source.with_changes(_label(source, *each) for each in wanted)
    return contents, names


def _in_need(root: Path, app: App) -> list[Component]:
    """Of those that share an ID, the one that git knows with it keeps it."""
    holders = defaultdict(list)
    for component in app.components:
        holders[component.id].append(component)
    found = holders.pop(None, [])
    for id, sharing in holders.items():
        if len(sharing) > 1:
            ranked = sorted(sharing, key=lambda c: id not in ids_in(committed_text(root, c.file)))
            found += ranked[1:]
    return sorted(found, key=lambda component: (component.file, component.line))


def _label(source: Source, component: Component, id: str) -> tuple[int, int, str]:
    document = source.document
    start = _statement_of(document, component).start_byte
    if component.id:
        pattern = rb"@coherent-id[ \t]+(%s)\b" % component.id.encode()
        spans = [found.span(1) for found in re.finditer(pattern, document.text)]
        return *next((span for span in reversed(spans) if span[0] < start), spans[0]), id
    start = _before_its_comments(document, start)
    margin = _before_on_line(document, start)
    gap = " " if margin.strip() else source.line_break + margin.decode()
    return start, start, f"/** @coherent-id {id} */{gap}"


def _statement_of(document: Document, component: Component) -> Node:
    bindings = document.derived(TopLevel).bindings
    on_line = {
        name: binding.statement
        for name, binding in bindings.items()
        if document.line_of(binding.statement.start_byte) == component.line
    }
    statement = on_line.get(component.name) or [*on_line.values()][-1]
    sharing = [name for name, each in on_line.items() if each == statement and name[0].isupper()]
    if len(sharing) > 1 and component.kind != "primitive":
        message = f"{' and '.join(sharing)} share one statement, which can hold only one ID."
        fix = "Give each a statement of its own."
        raise InputError(str(Problem(component.file, component.line, message, fix)))
    return statement


def _before_its_comments(document: Document, start: int) -> int:
    """JSDoc and `eslint-disable-next-line` work only while they are the last before the code."""
    while end := len(document.text[:start].rstrip()):
        node = document.at(end - 1)[0]
        is_adjacent = document.text.count(b"\n", end, start) < 2
        if (
            node.type != "comment"
            or not is_adjacent
            or _before_on_line(document, node.start_byte).strip()
        ):
            break
        start = node.start_byte
    return start


def _before_on_line(document: Document, offset: int) -> bytes:
    return document.text[document.text.rfind(b"\n", 0, offset) + 1 : offset]
