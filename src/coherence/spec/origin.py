"""Reads `from:`, which says where references to a protected thing are forbidden."""

import os
from collections.abc import Callable, Collection
from pathlib import Path

from coherence.model.quoting import quoted
from coherence.model.spelling import suggest
from coherence.spec.values import bare, comma_list, project_path, squeezed

OWN_COMPONENT = "the component"
_FORMS = "Write `anywhere`, `outside the component` or `outside <folder>, <folder>`."


def exempt_folders(
    value: str, root: Path, files: Collection[str], report: Callable[[str, str], None]
) -> tuple[str, ...]:
    """The folders named, among them perhaps OWN_COMPONENT. A faulty one exempts nothing."""
    text = bare(squeezed(value))
    if text.lower() == "anywhere":
        return ()
    if not text.lower().startswith("outside "):
        report(f"{quoted(text)} is not a place to forbid references from.", _FORMS)
        return ()
    folders = []
    for item in comma_list(text):
        place = bare(item[len("outside ") :]) if item.lower().startswith("outside ") else item
        folder = project_path(place)
        if place.lower() == OWN_COMPONENT:
            folders.append(OWN_COMPONENT)
        elif folder and os.path.isdir(root / folder):
            folders.append(folder)
        else:
            fix = suggest(
                place, _folders(files), "Name a folder by its path from the project root."
            )
            report(f"{quoted(place)} is not a folder of this project.", fix)
    return tuple(folders)


def _folders(files: Collection[str]) -> set[str]:
    found = {OWN_COMPONENT}
    for file in files:
        while (file := file.rpartition("/")[0]) and file not in found:
            found.add(file)
    return found
