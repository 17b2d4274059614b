"""Asks a running Scope for each view's answer, as its page does."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

from bench.fetch import CHECKOUT
from bench.sandbox import Sandbox
from bench.tour.judging import voided

# Each view's query, and a text that its answer holds.
QUERIES = {
    "summary": ("", "{"),
    "pinned": ("", "{"),
    "structure": ("", "kiosk"),
    "components": ("", "Sells tickets"),
    "invariants": ("", "one till"),
    "source": ("file=kiosk/till.py", "TICKET_PRICES"),
    "practices": ("", "publish a release"),
    "lexicon": ("", "What the project calls"),
    "artifacts": ("", "{"),
    "runs": ("", "{"),
    "journal": ("", "decision"),
    "tasks": ("", "tasks"),
    "edits": ("", "{"),
    "audit": ("", "{"),
}


def views(box: Sandbox, names: dict[str, str]) -> Iterator[tuple[str, float]]:
    """Twice: a view is first opened, and then asked again whenever something changes."""
    started = time.perf_counter()
    with running_scope(box, command="start") as server:
        yield "`start`, until the address is printed", (time.perf_counter() - started) * 1000
        for again in ("", ", again"):
            for view, (query, says) in QUERIES.items():
                started = time.perf_counter()
                status, text, _ = server.send(f"api/{view}?{query}")
                ms = (time.perf_counter() - started) * 1000
                if status != 200 or says not in text:
                    ms = voided(f"{view} answered: {text[:600]}")
                yield f"{view.capitalize()}{again}", ms


def running_scope(box: Sandbox, command: str = "scope") -> AbstractContextManager[Any]:
    sys.path.append(str(CHECKOUT / "tests"))
    from support.browser import scope

    return scope(box, "--no-open", env=box.environment, command=command)
