"""The project's standing, for an agent that starts or has lost its context."""

from collections.abc import Iterator

from coherence.journal.runs import Verdict
from coherence.lifecycle import wording
from coherence.lifecycle.bypasses import settle
from coherence.lifecycle.context import Context
from coherence.lifecycle.installation import command_name, own_version
from coherence.lifecycle.regulate import problem_key
from coherence.lifecycle.reply import forget_context
from coherence.model.events import Event, Moment
from coherence.model.findings import Finding
from coherence.model.quoting import counted, quoted


def opening(event: Event, context: Context) -> Iterator[Finding]:
    text = f"Coherence {own_version()} keeps this project's invariants, decisions and practices."
    if command_name() != "coherence":
        text += f" Where it says `coherence`, run `{command_name()}`."
    yield Finding(text, essential=True)
    if event.moment is Moment.START:
        context.state.prune()
    if event.lost_context:
        forget_context(context.state, event.actor.id)


def broken(event: Event, context: Context) -> Iterator[Finding]:
    results = settle(context, patient=True).values()
    if problems := context.project.problems:
        count = counted(len(problems), "problem")
        summary = f"The specs have {count}: see `coherence spec --check`."
        yield Finding(summary, once=() if event.lost_context else tuple(map(problem_key, problems)))
    failing = [r for v in (Verdict.FAIL, Verdict.NOT_RUN) for r in results if r.entry.verdict is v]
    lines = list(map(wording.standing, failing))
    yield from wording.listed("Invariants that do not hold now:", lines, 15, "coherence run")


def holding(event: Event, context: Context) -> Iterator[Finding]:
    results = settle(context, patient=False).values()
    lines = [wording.standing(r) for r in results if r.entry.verdict is Verdict.PASS]
    lines += [
        f"- {quoted(invariant.name)}: not checked; {quoted(invariant.sentence)}"
        for invariant in context.project.specs.invariants
        if not invariant.forms
    ]
    heading = "Invariants, checked after each of your edits:"
    yield from wording.listed(heading, lines, 25, "coherence query invariants <path>")
