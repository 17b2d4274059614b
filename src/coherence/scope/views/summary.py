"""The headline: one verdict on the whole project."""

from collections import Counter

from coherence.journal.runs import FROZEN
from coherence.model.quoting import counted
from coherence.scope.sources import Sources
from coherence.scope.view import Query, View
from coherence.spec.status import BROKEN, NOT_ENFORCED, NOT_RUN, OUTCOMES, VERIFIED


def read(sources: Sources, query: Query) -> dict[str, object]:
    counts = Counter(status.outcome for status in sources.statuses.values())
    problems = sources.project.problems
    outcome, headline = verdict(counts, len(problems), sources.is_settled)
    return {
        "name": sources.project.config.name or sources.root.name,
        "outcome": outcome,
        "headline": headline,
        "counts": [{"outcome": each, "count": counts[each]} for each in OUTCOMES if counts[each]],
        "problems": len(problems),
    }


def verdict(counts: Counter[str], problems: int, is_settled: bool) -> tuple[str, str]:
    """It says that all hold only when every enforced rule was read, and seen to."""
    enforced, not_run = counts.total() - counts[NOT_ENFORCED], counts[NOT_RUN]
    if broken := counts[BROKEN]:
        rest = f", and {not_run} did not run" if not_run else ""
        return BROKEN, f"{counted(broken, 'invariant is', 'invariants are')} broken{rest}"
    if not_run:
        return NOT_RUN, f"{not_run} of {counted(enforced, 'invariant')} did not run"
    if problems:
        return NOT_RUN, f"The specs have {counted(problems, 'problem')}"
    if not enforced:
        return NOT_ENFORCED, "No invariant is enforced yet"
    if not is_settled:
        return NOT_ENFORCED, "Checking the last edit"
    noun = "enforced invariant" if counts[NOT_ENFORCED] else "invariant"
    held = f"All {enforced} {noun}s hold" if enforced > 1 else f"The one {noun} holds"
    return (FROZEN, f"{held}, apart from frozen bypasses") if counts[FROZEN] else (VERIFIED, held)


VIEW = View("summary", None, read)
