"""Each source file's lines and top-level symbols, kept in the user's cache."""

from collections.abc import Iterable

from msgspec import Struct

from coherence.code.file_cache import FileCache
from coherence.structure.cost.sources import Sources


class Size(Struct, frozen=True, gc=False, array_like=True):
    lines: int
    symbols: tuple[tuple[int, int], ...]  # The first and last line of each.


def read_sizes(sources: Sources, paths: Iterable[str]) -> tuple[dict[str, Size], dict[str, str]]:
    """Also says why each file that is left out could not be read."""
    cache, sizes, unreadable = FileCache(sources.tree, "sizes", Size), {}, {}
    for path in paths:
        try:
            sizes[path] = cache.get(path) or cache.put(path, _measure(sources, path))
        except OSError as error:
            unreadable[path] = error.strerror or str(error)
    cache.save()
    return sizes, unreadable


def _measure(sources: Sources, path: str) -> Size:
    document = sources.parse(path)
    declared = sources.code[path].outline(document).top_level
    return Size(len(document.text.splitlines()), tuple((d.line, d.end_line) for d in declared))
