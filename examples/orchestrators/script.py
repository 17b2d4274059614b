"""What the scripted models do, so that the examples need no key. A real model needs none of it.

The executor reads the plan, the planner adds a step, and the executor ticks off its own step from
memory. That write would lose the new step, so it is refused, and the executor reads again.
"""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from coherence.library import Workspace

TURNS = [
    ("executor", "Read plan.md and start on its first step."),
    ("planner", "Add a step for a cache to plan.md."),
    ("executor", "Tick off the first step in plan.md."),
]
_STORE, _DONE, _CACHE = (
    "- [ ] store the orders\n",
    "- [x] store the orders\n",
    "- [ ] add a cache\n",
)
_READ = ("read_file", {"path": "plan.md"})


def _write(text: str) -> tuple[str, dict[str, str]]:
    return "write_file", {"path": "plan.md", "text": text}


# For each agent, its replies in order: a tool with its arguments, or the words that end a turn.
REPLIES = {
    "planner": [_READ, _write(_STORE + _CACHE), "The plan has a cache."],
    "executor": [_READ, "Started.", _write(_DONE), _READ, _write(_DONE + _CACHE), "Ticked off."],
}


@contextmanager
def project() -> Iterator[Workspace]:
    """In the folder named on the command line, or in a temporary one."""
    with tempfile.TemporaryDirectory() as scratch:
        plan = Path(sys.argv[1] if sys.argv[1:] else scratch, "plan.md")
        with plan.open("x") as file:
            file.write(_STORE)
        with Workspace(plan.parent) as workspace:
            yield workspace
        print(f"\nplan.md is now:\n{plan.read_text()}", end="")
