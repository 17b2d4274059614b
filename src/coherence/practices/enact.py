"""Records how each step of a practice went."""

import re
from collections.abc import Sequence

from coherence.journal.records import EnactedStep, Enactment, StepResult
from coherence.journal.refusals import refusal
from coherence.journal.writer import Writer
from coherence.model.quoting import counted, one_line, quoted
from coherence.practices.model import Practice
from coherence.practices.outline import is_placeholder

_STEP = re.compile(
    r"\s*([0-9]{1,6})\s*=\s*(done|deviated|skipped)\s*(?::(.*))?", re.IGNORECASE | re.DOTALL
)
_FORMS = "Write N=done, N=done:<evidence>, N=deviated:<why> or N=skipped:<why>."


def enact(
    writer: Writer, practice: Practice, trigger: str, steps: Sequence[str], cites: tuple[str, ...]
) -> Enactment:
    if practice.is_draft:
        place = f"{one_line(practice.file)}:{practice.line}"
        raise refusal(f"{quoted(practice.name)} is a draft. Write its steps first, at {place}.")
    return writer.write(
        Enactment,
        practice=practice.id,
        version=practice.version,
        trigger=trigger,
        steps=tuple(EnactedStep(step.text, step.leaves or None) for step in practice.steps),
        pitfalls=practice.pitfalls,
        results=_results(practice, steps),
        cites=cites,
    )


def _results(practice: Practice, steps: Sequence[str]) -> dict[str, StepResult]:
    results: dict[int, StepResult] = {}
    for number, result in map(_read, steps):
        if not 1 <= number <= len(practice.steps):
            count = counted(len(practice.steps), "step")
            raise refusal(f"There is no step {number}: {quoted(practice.name)} has {count}.")
        if number in results:
            raise refusal(f"Step {number} is given twice. Give each step once.")
        results[number] = result
    missing = [(n, step) for n, step in enumerate(practice.steps, 1) if n not in results]
    if missing:
        lines = "".join(f"\n  {number}. {one_line(step.text)}" for number, step in missing)
        raise refusal(f"These steps still need a --step. {_FORMS}{lines}")
    return {str(number): results[number] for number in sorted(results)}


def _read(text: str) -> tuple[int, StepResult]:
    found = _STEP.fullmatch(text)
    if found is None:
        raise refusal(f"{quoted(text)} is not a step's result. {_FORMS}")
    number, result, words = int(found[1]), found[2].lower(), (found[3] or "").strip()
    if is_placeholder(words):
        raise refusal(f"Step {number} still holds the placeholder {quoted(words)}. Fill it in.")
    if result == "done":
        return number, StepResult(result, evidence=words or None)
    if not words:
        raise refusal(f'Step {number} needs a reason. Write "{number}={result}:<why>".')
    return number, StepResult(result, because=words)
