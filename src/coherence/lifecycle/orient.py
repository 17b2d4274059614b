"""What an agent hears when it starts, and when it damages a spec."""

from collections.abc import Iterator
from importlib.metadata import version

from coherence.journal.runs import Verdict
from coherence.lifecycle import wording
from coherence.lifecycle.bypasses import settle
from coherence.lifecycle.context import Context
from coherence.model.events import Event
from coherence.model.findings import Finding
from coherence.model.problems import Problem
from coherence.model.quoting import counted, one_line, quoted

_WORST_FIRST = (Verdict.FAIL, Verdict.NOT_RUN, Verdict.PASS)


def greeting() -> str:
    return f"Coherence {version('coherence-kit')} "


def standing(event: Event, context: Context) -> Iterator[Finding]:
    results = settle(context, patient=True)
    project = context.project
    if not project.specs.invariants and not project.problems:
        return
    yield Finding(f"{greeting()}checks this project's invariants after each of your edits.")
    if problems := project.problems:
        summary = (
            f"The specs have {counted(len(problems), 'problem')}: see `coherence spec --check`."
        )
        yield Finding(summary, once=tuple(map(_key, problems)))
    for result in sorted(results.values(), key=lambda r: _WORST_FIRST.index(r.entry.verdict)):
        yield Finding(wording.standing(result))
    for invariant in project.specs.invariants:
        if not invariant.chokepoint:
            yield Finding(f"- {quoted(invariant.name)}: not checked; {quoted(invariant.sentence)}")


def spec_problems(event: Event, context: Context) -> Iterator[Finding]:
    """A rule that cannot be read is not enforced, so that must not pass in silence."""
    for problem in context.project.problems:
        place = f"{one_line(problem.file)}:{problem.line}"
        yield Finding(f"{place}: {problem.message}\n  Fix: {problem.fix}", once=(_key(problem),))


def _key(problem: Problem) -> str:
    return f"problem {problem.file} {problem.message}"
