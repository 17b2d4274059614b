"""Spreads work on many files over the machine's cores."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

HOLDS_NO_LOCK = "holds no lock"  # The name for a thread that a fork may safely leave behind.
_BATCH = 200
_work: Callable[[Any], Any]  # A forked worker inherits it, so it need not be picklable.


def spread(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`. A process with threads cannot fork safely, and does the work itself."""
    workers = min(os.cpu_count() or 1, 8, len(items) // (2 * _BATCH))
    if workers < 2 or sum(thread.name != HOLDS_NO_LOCK for thread in threading.enumerate()) > 1:
        yield from map(work, items)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    global _work
    _work = work
    with ProcessPoolExecutor(workers, get_context("fork")) as pool:
        yield from pool.map(_do, items, chunksize=_BATCH)


def _do(item: object) -> Any:
    return _work(item)
