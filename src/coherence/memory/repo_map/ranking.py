"""Orders symbols by how much of the code leans on them."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from coherence.code.outline import Kind
from coherence.memory.repo_map.index import Index, Symbol
from coherence.memory.repo_map.skeletons import unpack

# A constant or a one-line helper is used widely, and says little about the design.
_WORTH: dict[Kind, float] = {"class": 1.0, "function": 0.7, "type": 0.5, "variable": 0.4}
_MOST_PER_FILE = 4
_FEW_FILES = 200  # In a wider focus, a symbol that no other file uses has no chance of a place.


class Ranked(NamedTuple):
    symbol: Symbol
    users: int  # The other files that use it.


def rank(index: Index, focus: Collection[str], limit: int) -> list[Ranked]:
    """With a focus, every other place goes to what those files define and use."""
    homes: dict[Symbol, int] = {}
    places = [homes.setdefault(n.home, len(homes)) if n.home else -1 for n in index.names]
    symbols = list(homes)
    asked = {
        path: set(map(places.__getitem__, f.asks)) for path, f in index.files.items() if f.asks
    }
    users: dict[int, list[str]] = defaultdict(list)
    for path, used in asked.items():
        for place in used:
            users[place].append(path)
    users.pop(-1, None)
    used_by = {
        symbols[place]: outside
        for place, paths in users.items()
        if (outside := [path for path in paths if path != symbols[place].path])
    }
    orders = [_best(_overall(used_by), limit)]
    if focus:
        orders.insert(0, _best(_near(index, used_by, focus), limit))
    turns = (order[place] for place in range(limit) for order in orders if place < len(order))
    return [Ranked(each, len(used_by.get(each, ()))) for each in dict.fromkeys(turns)][:limit]


def _overall(used_by: Mapping[Symbol, list[str]]) -> dict[Symbol, float]:
    """A use counts for more when it is in a file that is itself much used."""
    uses: Counter[str] = Counter()
    for symbol, paths in used_by.items():
        uses[symbol.path] += len(paths)
    weight = defaultdict(lambda: 1.0, {path: 1 + math.log1p(count) for path, count in uses.items()})
    return {
        symbol: math.fsum(map(weight.__getitem__, paths)) * _substance(symbol)
        for symbol, paths in used_by.items()
    }


def _near(
    index: Index, used_by: Mapping[Symbol, list[str]], focus: Collection[str]
) -> dict[Symbol, float]:
    scores: dict[Symbol, float] = {}
    for path in focus if len(focus) <= _FEW_FILES else ():
        for defined in unpack(index.files[path].skeleton).top_level:
            symbol = Symbol.of(path, defined)
            scores[symbol] = _substance(symbol)
    for symbol, paths in used_by.items():
        if symbol.path in focus:
            scores[symbol] = (1 + len(paths)) * _substance(symbol)
        elif within := sum(map(focus.__contains__, paths)):
            # What all the code uses has its place in the other order.
            scores[symbol] = within * (within / len(paths)) ** 0.25 * _substance(symbol)
    return scores


def _substance(symbol: Symbol) -> float:
    is_private = symbol.name.startswith("_")
    return (
        _WORTH.get(symbol.kind, 0.0)
        * math.log2(8 + symbol.length) ** 2
        * (0.2 if is_private else 1)
    )


def _best(scores: Mapping[Symbol, float], limit: int) -> list[Symbol]:
    """No file fills the map alone."""
    taken: Counter[str] = Counter()
    best = []
    for symbol in heapq.nsmallest(limit * 10, scores, key=lambda s: (-scores[s], s.path, s.name)):
        taken[symbol.path] += 1
        if taken[symbol.path] <= _MOST_PER_FILE:
            best.append(symbol)
    return best[:limit]
