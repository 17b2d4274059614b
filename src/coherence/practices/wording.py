"""How a practice reads, for an agent or a person.

A practice is the project's own instruction, so it goes out cleaned, and not quoted as data.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from coherence.journal.records import EnactedStep, Enactment
from coherence.model.events import Actor
from coherence.model.quoting import one_line, quoted, shell_word
from coherence.practices.model import Practice, Trigger

LONGEST = 8_000  # Characters. A hook's reply has room for this and the lines around it.


class Occasion(NamedTuple):
    trigger: str
    actor: Actor


def named(id: str) -> str:
    """Ready to paste into a command."""
    return shell_word(id)


def whole(practice: Practice, occasion: Occasion | None = None) -> str:
    return "\n".join(_lines(practice, occasion))


def when(triggers: Sequence[Trigger]) -> str:
    return one_line(" | ".join(map(str, triggers)), LONGEST)


def summary(practice: Practice) -> str:
    return f"{named(practice.id)}: {one_line(practice.sentence)} When: {when(practice.triggers)}"


def held(practice: Practice, occasion: Occasion) -> str:
    opening = "This call was not run, so that you read a practice first. Your next try will run."
    return f"{opening}\n{whole(practice, occasion)}"


def reminder(practice: Practice) -> str:
    return (
        f"The practice {named(practice.id)} applies here. Record it with `coherence enact`; "
        f"`coherence query practice {named(practice.id)}` shows it again."
    )


def owed(practice: Practice, occasion: Occasion) -> str:
    return (
        f"The practice {named(practice.id)} applied to your work ({one_line(occasion.trigger)}), "
        f"and you have not recorded it.\n  Next: say how each step really went:\n"
        f"{_how_to_record(practice, occasion)}\n"
        f'  If you cannot: coherence unable {named(f"follow {practice.id}")} --because "<why>" '
        f"{_caller(occasion.actor)}"
    )


def without_evidence(enactment: Enactment, steps: Sequence[tuple[int, EnactedStep]]) -> str:
    lines = [f"  step {number} should leave {quoted(step.leaves or '')}" for number, step in steps]
    return "\n".join(
        [
            f"The practice {named(enactment.practice)} was recorded as done without its evidence:",
            *lines,
            '  Next: enact it again with --step "N=done:<evidence>".',
        ]
    )


def described(practice: Practice, state: str) -> dict[str, object]:
    """For --json."""
    shown = "id name sentence file line version steps pitfalls invariants because hold reach"
    return {key: getattr(practice, key) for key in shown.split()} | {
        "triggers": list(map(str, practice.triggers)),
        "cites": [citation.id for citation in practice.citations],
        "state": state,
    }


def _how_to_record(practice: Practice, occasion: Occasion | None) -> str:
    words = ["coherence enact", named(practice.id)]
    words += [
        f'--step "{number}=done:<evidence>"' if step.leaves else f"--step {number}=done"
        for number, step in enumerate(practice.steps, 1)
    ]
    if occasion:
        words += ["--trigger", named(occasion.trigger), _caller(occasion.actor)]
    otherwise = 'For a step done otherwise or not at all: "N=deviated:<why>" or "N=skipped:<why>".'
    return f"    {' '.join(words)}\n  {otherwise}"


def _lines(practice: Practice, occasion: Occasion | None) -> Iterator[str]:
    yield f"Practice {named(practice.id)} (version {practice.version}): {_line(practice.sentence)}"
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
        yield f"  Afterwards, record what you did:\n{_how_to_record(practice, occasion)}"


def _caller(actor: Actor) -> str:
    return f"--session {named(actor.id)} --agent {named(actor.name)}"


def _line(text: str) -> str:
    return one_line(text, LONGEST)
