"""How a practice reads, for an agent or a person.

A practice is the project's own instruction, so it goes out cleaned, and not quoted as data.
"""

import shlex
from collections.abc import Iterator, Sequence

from coherence.model.quoting import one_line
from coherence.practices.model import Practice, Trigger

LONGEST = 8_000  # Characters. A hook's reply has room for this and the lines around it.


def named(practice: Practice) -> str:
    return shlex.quote(one_line(practice.id))


def whole(practice: Practice, trigger: str = "") -> str:
    return "\n".join(_lines(practice, trigger))


def when(triggers: Sequence[Trigger]) -> str:
    return one_line(" | ".join(map(str, triggers)), LONGEST)


def summary(practice: Practice) -> str:
    return f"{named(practice)}: {one_line(practice.sentence)} When: {when(practice.triggers)}"


def how_to_record(practice: Practice, trigger: str = "") -> str:
    words = ["coherence enact", named(practice)]
    words += [f"--trigger {shlex.quote(one_line(trigger))}"] if trigger else []
    words += [
        f'--step "{number}=done:<evidence>"' if step.leaves else f"--step {number}=done"
        for number, step in enumerate(practice.steps, 1)
    ]
    otherwise = 'For a step done otherwise or not at all: "N=deviated:<why>" or "N=skipped:<why>".'
    return f"    {' '.join(words)}\n  {otherwise}"


def _lines(practice: Practice, trigger: str) -> Iterator[str]:
    yield f"Practice {named(practice)} (version {practice.version}): {_line(practice.sentence)}"
    yield f"  When: {when(practice.triggers)}"
    for number, step in enumerate(practice.steps, 1):
        yield f"  {number}. {_line(step.text)}"
        if step.leaves:
            yield f"     Leaves: {_line(step.leaves)}"
    yield from (f"  Pitfall: {_line(pitfall)}" for pitfall in practice.pitfalls)
    if practice.invariants:
        yield f"  Keeps: {_line(', '.join(practice.invariants))}"
    if practice.because:
        yield f"  Why: {_line(practice.because)}"
    if not practice.is_shipped and not practice.is_draft:
        yield f"  Afterwards, record what you did:\n{how_to_record(practice, trigger)}"


def _line(text: str) -> str:
    return one_line(text, LONGEST)
