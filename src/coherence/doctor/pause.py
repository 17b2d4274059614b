"""Shows a person's pause."""

import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from coherence.doctor.symptoms import Symptom
from coherence.lifecycle.pause import paused_until
from coherence.workspace.state import State


def pause_end(root: Path) -> str | None:
    """In local time."""
    with closing(State(root)) as state:
        until = paused_until(state)
    return time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(until)) if until else None


def examine_pause(root: Path) -> Iterator[Symptom]:
    if end := pause_end(root):
        message = f"Your hooks are paused until {end}."
        yield Symptom("project", "dead", message, "run `coherence pause --resume`.")
