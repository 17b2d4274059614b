"""UI edits: each with its verdict, and its routes before and after."""

import re
from contextlib import closing
from pathlib import Path

from coherence.edits.store import Store
from coherence.model.problems import InputError
from coherence.scope.sources import Sources
from coherence.scope.view import Query, View

_EDITS = 30


def read(sources: Sources, query: Query) -> dict[str, object]:
    with closing(Store(sources.root)) as store:
        edits = store.latest(_EDITS)
        chosen = store.find(query["edit"]) if query.get("edit") else next(iter(edits), None)
        return {
            "isOn": sources.project.config.ui is not None,
            "edits": [edit.summary for edit in edits],
            "chosen": chosen and chosen.summary,
            "report": chosen and chosen.report,
            "hasImages": chosen and store.image_file(chosen.id, "").parent.is_dir(),
        }


def image(root: Path, query: Query) -> bytes:
    """One picture, or the difference of two."""
    names = [query[side] for side in ("before", "after") if side in query]
    if not (names and all(re.fullmatch("[0-9a-f]+", name) for name in names)):
        raise InputError("There is no such picture.")
    with closing(Store(root)) as store:
        edit = store.find(query.get("edit", "")).id
        pictures = [store.image_file(edit, name).read_bytes() for name in names]
    if len(pictures) == 1:
        return pictures[0]
    from coherence.edits.pixels.compare import difference_image

    return difference_image(*pictures)


# Pages behind a login show people's data, so a snapshot holds none.
VIEW = View("edits", "Edits", read, is_held=False, image=image)
