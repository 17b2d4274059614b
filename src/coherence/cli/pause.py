"""`coherence pause`: a person switches their own hooks off for a while."""

import re
from contextlib import closing

import click

from coherence.cli.common import project_or_registry
from coherence.cli.person import confirm
from coherence.doctor.pause import pause_end
from coherence.lifecycle.pause import pause_for
from coherence.model.problems import InputError
from coherence.workspace.state import State

_PART = r"(\d+(?:\.\d+)?)\s*(d|days?|h|hours?|m|mins?|minutes?|s|secs?|seconds?)\s*"
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_LONGEST = 7 * _SECONDS["d"]


@click.command()
@click.argument("duration", required=False)
@click.option("--resume", is_flag=True, help="End the pause now.")
def pause(duration: str | None, resume: bool) -> None:
    """Pause your own hooks in this repository for DURATION (30m, 2h, 1h30m; default 1h)."""
    if resume and duration:
        raise InputError("Give a duration or --resume, not both.")
    root = project_or_registry()
    seconds = 0.0 if resume else _seconds(duration or "1h")
    if not resume:
        question = f"Leave agents' edits in this repository unchecked for {duration or '1h'}?"
        confirm("pause the hooks", question)
    with closing(State(root)) as state:
        pause_for(state, seconds)
    end = pause_end(root)
    click.echo(f"Paused until {end}. End it with --resume." if end else "Hooks are not paused.")


def _seconds(duration: str) -> float:
    text = duration.strip().lower()
    if not re.fullmatch(f"({_PART})+", text):
        raise InputError(f"{duration!r} is not a duration. Give a unit, as in 30m, 2h or 1h30m.")
    seconds = sum(float(number) * _SECONDS[unit[0]] for number, unit in re.findall(_PART, text))
    if not 0 < seconds <= _LONGEST:
        raise InputError(
            "A pause lasts more than no time and at most 7 days. "
            "For longer, use `coherence hooks uninstall`."
        )
    return seconds
