"""Serves the section in a Vite application, whatever its router.

The entry's `render(<App />)` becomes `render(withDesignSystem(<App />))`.
"""

import json
import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from coherence.code.document import parts
from coherence.edits.app.framework import dependencies
from coherence.edits.app.model import App
from coherence.edits.app.syntax import arguments, callee, descendants
from coherence.edits.design_system.source import Source, specifier
from coherence.edits.design_system.templating import template
from coherence.model.problems import InputError

_GATE = "withDesignSystem"
_SCRIPT = re.compile(r"""<script\b[^>]*?\bsrc\s*=\s*["']?([^"'\s>?]+)""", re.IGNORECASE)
_ROUTERS = ("react-router-dom", "react-router")


class Mount(NamedTuple):
    """Where the application is first rendered."""

    source: Source
    elements: list[Node]

    @property
    def folder(self) -> str:
        """That of the section's files."""
        beside = posixpath.dirname(self.source.document.path)
        return posixpath.join(beside, "coherence-design-system")


def find_mount(root: Path, app: App) -> Mount:
    page = root / app.folder / "index.html"
    scripts = _SCRIPT.findall(page.read_text(errors="replace")) if page.is_file() else []
    pending = [posixpath.normpath(posixpath.join(app.folder, s.lstrip("/"))) for s in scripts]
    for path in pending:
        if (root / path).is_file() and b"react-dom" in (root / path).read_bytes():
            source = Source(root, path)
            if elements := _rendered(source):
                return Mount(source, elements)
        pending += (each for each in app.imports.get(path, ()) if each not in pending)
    raise InputError(
        "The design-system section is served from where React is started, and no "
        "`createRoot(...).render(...)` was found in the scripts of "
        f"{posixpath.join(app.folder, 'index.html')}. Nothing was written."
    )


def entry_files(root: Path, app: App, mount: Mount, url: str) -> dict[str, str]:
    packages = dependencies(root, app.folder)
    router = next((name for name in _ROUTERS if name in packages), None)
    page = json.dumps("./routed" if router else "./view")
    found = {f"{mount.folder}/gate.ts": template("vite-gate.ts", url=json.dumps(url), page=page)}
    if router:
        found[f"{mount.folder}/routed.tsx"] = template("vite-routed.tsx", router=json.dumps(router))
    return found


def wired(mount: Mount) -> dict[str, bytes]:
    document = mount.source.document
    if any(document.occurrences(_GATE)):
        return {}
    last = [node for node in parts(document.root) if node.type == "import_statement"][-1:]
    model = document.source(last[0]) if last else '";'
    quote, end = "'" if "'" in model else '"', ";" if model.endswith(";") else ""
    module = specifier(document.path, f"{mount.folder}/gate.ts")
    line = f"import {{ {_GATE} }} from {quote}{module}{quote}{end}"
    line_break = mount.source.line_break
    insertions = [(last[0].end_byte, line_break + line) if last else (0, line + line_break)]
    for element in mount.elements:
        insertions += [(element.start_byte, f"{_GATE}("), (element.end_byte, ")")]
    return {document.path: mount.source.with_insertions(insertions)}


def _rendered(source: Source) -> list[Node]:
    calls = (node for node in descendants(source.document.root) if arguments(node))
    return [arguments(call)[0] for call in calls if callee(source.document, call) == "render"]
