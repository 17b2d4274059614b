"""Everything that the page would ask, in one file."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from coherence.journal.stamp import now
from coherence.model.problems import CoherenceError
from coherence.scope.document import shown, snapshot_page
from coherence.scope.keeper import explained
from coherence.scope.sources import Sources
from coherence.scope.view import Query, View
from coherence.scope.views.registry import VIEWS
from coherence.scope.views.source import lines_of

# Bytes, beyond each view's first answer. What does not fit is left to the live page.
_FURTHER, _EXCERPTS = 6_000_000, 4_000_000
_AROUND = 3  # Lines on each side of a site.


def snapshot(sources: Sources) -> str:
    """The map is drawn as far as the caller has refined it."""
    views = [view for view in VIEWS.values() if view.is_held]
    held = [_held(sources, view, {}) for view in views]
    room = _FURTHER
    for view, first in zip(views, held[:], strict=True):
        for query in view.further(first["data"]) if "data" in first else ():
            if room > 0:
                held.append(_held(sources, view, query))
                room -= len(msgspec.json.encode(held[-1]))
    return snapshot_page({"at": now(), "answers": held, "lines": _excerpts(sources, held)})


def _held(sources: Sources, view: View, query: Query) -> dict[str, Any]:
    asked = {"view": view.key, "query": query}
    try:
        answer = {"data": view.read(sources, query)}
    except (CoherenceError, OSError) as error:
        answer = {"error": explained(error)}
    held: dict[str, Any] = shown(asked | answer)
    return held


def _excerpts(sources: Sources, held: object) -> dict[str, dict[int, str]]:
    wanted: dict[str, set[int]] = {}
    for file, line in _places(held):
        wanted.setdefault(file, set()).update(range(max(1, line - _AROUND), line + _AROUND + 1))
    excerpts, room = {}, _EXCERPTS
    for file, numbers in wanted.items():
        if room <= 0:
            break
        with suppress(CoherenceError, OSError):
            lines = lines_of(sources, file)
            excerpts[file] = shown({n: lines[n - 1] for n in sorted(numbers) if n <= len(lines)})
            room -= sum(map(len, excerpts[file].values()))
    return excerpts


def _places(value: Any) -> Iterator[tuple[str, int]]:
    if isinstance(value, dict):
        if isinstance(value.get("file"), str) and isinstance(value.get("line"), int):
            yield value["file"], value["line"]
        value = list(value.values())
    if isinstance(value, list):
        for part in value:
            yield from _places(part)
