"""Tells a router that only gained routes from one that may change every page."""

import re
from collections.abc import Iterable

from coherence.edits.app.model import App
from coherence.edits.changes import Timeline
from coherence.edits.model import Edit

_LOADS = re.compile(r"""\s*(import\b.*["']|const \w+ = (React\.)?lazy\(.*\));?\s*""")


def without_mere_mounts(
    app: App, edit: Edit, timeline: Timeline, paths: Iterable[str]
) -> list[str]:
    """Every page lies behind the router, so a new page would otherwise have no control."""
    new = [text for route, text in app.declarations.items() if route not in edit.baseline.routes]
    return [
        path
        for path in paths
        if not (new and app.roles.get(path) == "layout" and only_adds(*timeline.texts(path), new))
    ]


def only_adds(before: str, after: str, declarations: Iterable[str]) -> bool:
    """Those routes, and the imports of their pages."""
    known = set(before.splitlines())
    rest = _bare("".join(x for x in after.splitlines() if x in known or not _LOADS.fullmatch(x)))
    present = [text for text in map(_bare, declarations) if text in rest]
    for text in present:
        rest = rest.replace(text, "", 1)
    return bool(present) and rest == _bare(before)


def _bare(code: str) -> str:
    return re.sub(r"[\s,]", "", code)
