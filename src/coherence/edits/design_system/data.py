"""What the section shows, in the shape of `templates/types.ts`."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from coherence.edits.app.model import App, Component
from coherence.edits.design_system.previews import Shown
from coherence.edits.design_system.swatches import colour_of
from coherence.edits.inspections import identity
from coherence.model.quoting import one_line, visible, with_texts

RULES = (
    "Declare an edit before you write: its request, scope and files. Only those may change.",
    "Take colours, radii and fonts from the tokens, and change a token in an edit of its own.",
    "Reuse a component, or give it a variant, before you write a new one.",
    "A component keeps its ID through every move and rename. An ID is never used again.",
    "Put a preview beside each component, in <name>.preview.tsx.",
    "An edit counts once its final verification has compared the pages before and after.",
)
_WORD_START = re.compile(r"(?<![A-Za-z])(?=[A-Za-z])")


class HistoryEntry(Struct, frozen=True):
    id: str
    request: str
    scope: str
    files: tuple[str, ...]


def data_module(
    root: Path, app: App, previews: Sequence[Shown | str], history: Sequence[HistoryEntry]
) -> str:
    public = identity.remover(root)
    data = {
        "tokens": _tokens(app, public),
        "components": [
            _component(component, preview, public)
            for component, preview in zip(app.components, previews, strict=True)
        ],
        "rules": RULES,
        "history": [
            {
                "id": str(entry.id),
                "request": one_line(public(entry.request), 500),
                "scope": entry.scope,
                "files": sorted(set(entry.files)),
            }
            for entry in history
        ],
    }
    # Tailwind takes any word of any source for a class, and its rule would reach every page.
    hidden = with_texts(data, lambda text: _WORD_START.sub("_", visible(text)))
    body = json.dumps(hidden, indent=2)
    return f'import type {{ Data }} from "./types";\n\nexport const stored: Data = {body};\n'


def _tokens(app: App, public: Callable[[str], str]) -> list[dict[str, object]]:
    light = {token.name: token.value for token in app.tokens}
    dark = light | {token.name: token.dark for token in app.tokens if token.dark}
    found: list[dict[str, object]] = []
    for token in app.tokens:
        by_day, by_night = colour_of(token.value, light), colour_of(dark[token.name], dark)
        found.append(
            {
                "name": token.name,
                "light": one_line(public(token.value), 160),
                "dark": one_line(public(token.dark or ""), 160),
                "lightColour": by_day,
                "darkColour": by_night if token.dark or by_night != by_day else "",
                "place": token.file,
                "users": sorted(set(token.components)),
            }
        )
    return found


def _component(
    component: Component, preview: Shown | str, public: Callable[[str], str]
) -> dict[str, object]:
    return {
        "id": component.id or "",
        "name": component.name,
        "kind": component.kind,
        "place": component.file,
        "parts": component.parts,
        "props": [
            {"name": prop.name, "type": one_line(public(prop.type), 120), "required": prop.required}
            for prop in component.props
        ],
        "variants": [{"name": name, "values": each} for name, each in component.variants.items()],
        "routes": sorted(set(component.routes)),
        "files": sorted(set(component.used_by)),
        "note": preview if isinstance(preview, str) else "",
    }
