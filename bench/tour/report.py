"""Runs the tour's parts, and sets the projects side by side."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import median

from bench import table
from bench.corpora import Corpus
from bench.fetch import say
from bench.sandbox import Sandbox, require, sandbox
from bench.tour.commands import commands
from bench.tour.events import events
from bench.tour.furnishing import furnish
from bench.tour.tools import tools
from bench.tour.views import views

Part = Callable[[Sandbox, dict[str, str]], Iterator[tuple[str, float]]]
TOUR: dict[str, tuple[str, Part]] = {
    "events": ("Every hook event", events),
    "commands": ("Every command", commands),
    "tools": ("Every MCP tool", tools),
    "views": ("Every view of Scope", views),
}
USUAL_CORPORA = ("flask", "sympy", "homeassistant")
FAILED = "**failed**"
_NOTED = 1.5  # A first time is shown if it is this many times the later ones.


def tour(corpora: Sequence[Corpus], parts: Sequence[str], rounds: int, seed: int) -> Iterator[str]:
    """The first round starts with no cache, and its parts fill it for each other."""
    times = {part: defaultdict(lambda: defaultdict(list)) for part in parts}
    bare = []
    for corpus in corpora:
        with sandbox(corpus) as box:
            names = furnish(box, seed)
            for part in parts:
                say(f"{corpus.name}: {part}")
                for _ in range(1 + max(1, rounds // (2 if part == "events" else 12))):
                    bare.append(box.python())
                    for work, ms in TOUR[part][1](box, names):
                        times[part][work][corpus.title].append(ms)
    has_failed = False
    for part in parts:
        rows = [[work, *map(_cell, each.values())] for work, each in times[part].items()]
        listed = table.markdown(["Work", *(corpus.title for corpus in corpora)], rows)
        has_failed |= FAILED in listed
        yield f"\n### {TOUR[part][0]}\n\n{listed}"
    yield (
        "\nIn milliseconds, with a slower first time in brackets. "
        f"`python -c pass` took {median(bare):.0f}."
    )
    require(not has_failed, "some answers were wrong")


def _cell(times: list[float]) -> str:
    if any(map(math.isnan, times)):
        return FAILED
    first, later = times[0], median(times[1:])
    return f"{later:,.0f}" + (f" ({first:,.0f})" if first > _NOTED * later else "")
