"""How an experiment ends."""

from collections.abc import Iterable

from coherence.journal.records import Experiment
from coherence.journal.refusals import refusal
from coherence.model.quoting import one_line, quoted

_RESULTS = ("pass", "fail", "unknown")


def read_results(experiment: Experiment, given: Iterable[str]) -> dict[str, str]:
    """From `<step>=<result>`, where the step is its whole id or only the `a1` at its end."""
    steps = {step.id: step for step in (*experiment.actions, *experiment.criteria)}
    results: dict[str, str] = {}
    for text in given:
        name, _, result = (part.strip() for part in text.lower().partition("="))
        id = name if name in steps else f"{experiment.id}.{name}"
        if id not in steps:
            raise refusal(f"{quoted(name)} is not a step. They are {one_line(', '.join(steps))}.")
        if result not in _RESULTS:
            raise refusal(f"{quoted(text)} needs one of {', '.join(_RESULTS)} after the `=`.")
        if results.setdefault(id, result) != result:
            raise refusal(f"{quoted(name)} has two results. Give one.")
    if missing := [step for id, step in steps.items() if id not in results]:
        named = ", ".join(f"{one_line(step.id)} {quoted(step.text, 60)}" for step in missing)
        raise refusal(f"Add --result <step>=pass, fail or unknown for {named}.")
    return {id: results[id] for id in steps}


def outcome(results: dict[str, str]) -> str:
    if "fail" in results.values():
        return "failure"
    return "inconclusive" if "unknown" in results.values() else "success"
