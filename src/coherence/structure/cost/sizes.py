"""Each source file's lines and top-level symbols, kept in the user's cache."""

from functools import partial

from msgspec import Struct

from coherence.code.file_cache import FileCache
from coherence.structure.cost.sources import Report, Sources
from coherence.workspace.parallel import spread


class Size(Struct, frozen=True, gc=False, array_like=True):
    lines: int
    symbols: tuple[tuple[int, int], ...]  # The first and last line of each.


def read_sizes(sources: Sources, report: Report) -> tuple[dict[str, Size], dict[str, str]]:
    """Also says why each file that is left out could not be read."""
    cache, unreadable = FileCache(sources.tree, "sizes", Size), {}
    new = [path for path in sources.code if cache.get(path) is None]
    for done, found in enumerate(spread(partial(_measure, sources), new)):
        report("Measuring files", done, len(new))
        if isinstance(found, Size):
            cache.put(new[done], found)
        else:
            unreadable[new[done]] = found
    cache.save()
    return {path: size for path in sources.code if (size := cache.get(path))}, unreadable


def _measure(sources: Sources, path: str) -> Size | str:
    try:
        document = sources.parse(path)
    except OSError as error:
        return error.strerror or str(error)
    declared = sources.code[path].outline(document, shallow=True).top_level
    return Size(len(document.text.splitlines()), tuple((d.line, d.end_line) for d in declared))
