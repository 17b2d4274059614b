"""Tells a bypass that moved or was reformatted from one that is new."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from coherence.enforcement.report import Line

# From the surest sameness to the loosest. Line numbers shift, so none of them uses one.
_SAMENESS: tuple[Callable[[Line], Hashable], ...] = (
    lambda line: (line.file, line.symbol, line.text),
    lambda line: (line.file, line.text),
    lambda line: (line.file, line.symbol),
    lambda line: line.text,
)


def pair(before: Sequence[Line], after: Sequence[Line]) -> dict[int, int]:
    """For each index of `after` that is not new, the index of `before` that it continues."""
    pairs: dict[int, int] = {}
    left = set(range(len(before)))
    for sameness in _SAMENESS:
        waiting = defaultdict(list)
        for index in sorted(left, reverse=True):
            waiting[sameness(before[index])].append(index)
        for index, line in enumerate(after):
            if index not in pairs and (earlier := waiting.get(sameness(line))):
                pairs[index] = earlier.pop()
                left.remove(pairs[index])
    return pairs
