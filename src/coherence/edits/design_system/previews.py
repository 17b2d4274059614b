"""Decides how each component is shown, or why it is not."""

import re
from pathlib import Path
from typing import NamedTuple

from coherence.edits.app.model import App, Component
from coherence.edits.app.sources import text_of
from coherence.edits.app.top_level import TopLevel
from coherence.edits.design_system.source import Source

_SERVER_ONLY = re.compile(
    rb"""(?m)^\s*import\s+(?!type\s)(?:[^;"']*?\bfrom\s*)?["']"""
    rb"""(server-only|next/(headers|cache|server)|node:[\w/]+|fs|fs/promises|child_process)["']"""
    rb"""|^\s*["']use cache"""
    rb"|^export\s+(default\s+async\s+function|async\s+function\s+[A-Z][a-z])"
)
_SERVER_ACTIONS = re.compile(rb"""(?m)^["']use server["']""")
# Signs that it wants a provider or data, or takes no children.
_NOT_PLAIN = re.compile(rb"\buse[A-Z]|<(input|img|hr|br|textarea|select|Link|NavLink)\b|Input")


class Shown(NamedTuple):
    file: str
    export: str
    is_bare: bool  # The component itself, once for each variant.


def preview_of(root: Path, app: App, component: Component) -> Shown | str:
    """Or the reason why there is none."""
    file = component.preview or component.file
    source = Source(root, file)
    if app.framework == "next" and _needs_a_server(root, app, file):
        return "No preview: it needs the server, and previews run in the browser."
    if not component.preview:
        if _is_plain(component, source):
            return Shown(file, "default" if component.is_default else component.name, True)
        stem, _, suffix = file.rpartition("/")[2].rpartition(".")
        return f"No preview yet. Add {stem}.preview.{'t' if 'ts' in suffix else 'j'}sx beside it."
    if source.document.root.has_error:
        return f"No preview: {file} has a syntax error."
    exports = TopLevel(source.document).exports
    export = "default" if "default" in exports else next(filter(_is_component, exports), None)
    return Shown(file, export, False) if export else f"No preview: {file} exports no component."


def _is_component(name: str) -> bool:
    return name[:1].isupper() and "_" not in name


def _is_plain(component: Component, source: Source) -> bool:
    required = {prop.name for prop in component.props if prop.required}
    return (
        component.kind == "primitive"
        and bool(component.variants)
        and not component.parts
        and required <= {"children"}
        and not _NOT_PLAIN.search(source.document.text)
    )


def _needs_a_server(root: Path, app: App, file: str) -> bool:
    """Importing such a file into a page for the browser would fail the whole build."""
    seen, pending = {file}, [file]
    while pending:
        text = text_of(root, path := pending.pop())
        if not _SERVER_ACTIONS.search(text):
            if _SERVER_ONLY.search(text):
                return True
            pending += (new := set(app.imports.get(path, ())) - seen)
            seen |= new
    return False
