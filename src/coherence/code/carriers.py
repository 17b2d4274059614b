"""Which files could hand some others a thing under another name."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from coherence.code.imports import ImportGraph
from coherence.code.symbols import Found, Symbols


def with_carriers(paths: Collection[str], symbols: Symbols, graph: ImportGraph) -> set[str]:
    """These, what they import, and each file that a name of theirs passes through.

    All that they import through others would do, but in a tangled project that is every file.
    """
    passed, importing = set(paths), set(paths)
    waiting = [found for path in paths for found in symbols.found_in(path)]
    followed: set[tuple[str, str]] = set()
    while waiting:
        found = waiting.pop()
        passed.update(found.via)
        if (found.path, found.name) not in followed:
            followed.add((found.path, found.name))
            with suppress(OSError):
                if symbols.outline(found.path).definitions[found.name].kind == "variable":
                    importing.add(found.path)  # Its value may come from a module loaded by name.
                    waiting += _in_value(symbols, found)
    return passed | graph.imported_by(importing)


def _in_value(symbols: Symbols, variable: Found) -> Iterator[Found]:
    for use in symbols.outline(variable.path).definitions[variable.name].uses:
        if found := symbols.find(variable.path, use.chain, use.line):
            yield found
