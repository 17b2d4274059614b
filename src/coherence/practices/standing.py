"""What the journal says of a practice: how far it is proven, and what it may no longer lose."""

import re
from collections.abc import Collection, Iterator

from coherence.journal.index import Index
from coherence.journal.records import Decision, EnactedStep, Enactment, StepResult
from coherence.model.problems import Problem
from coherence.model.quoting import one_line, quoted
from coherence.practices.load import file_beside
from coherence.practices.model import SHIPPED, Practice
from coherence.practices.wording import named
from coherence.spec.model import Specs
from coherence.spec.values import squeezed

DRAFT, CANDIDATE, ESTABLISHED = "draft", "candidate", "established"


def state_of(practice: Practice, enactments: Collection[Enactment]) -> str:
    if practice.is_draft:
        return DRAFT
    wanted = {step.text for step in practice.steps if step.leaves}
    for enactment in enactments:
        done = {squeezed(s.text): r.evidence for _, s, r in outcomes(enactment) if is_done(r)}
        if done and all(map(done.get, wanted)):
            return ESTABLISHED
    return CANDIDATE


def outcomes(enactment: Enactment) -> Iterator[tuple[int, EnactedStep, StepResult]]:
    for number, step in enumerate(enactment.steps, 1):
        if result := enactment.results.get(str(number)):
            yield number, step, result


def is_done(result: StepResult) -> bool:
    return result.result == "done"


def unevidenced(enactment: Enactment) -> list[tuple[int, EnactedStep]]:
    """The steps said to be done, without the evidence that they leave."""
    return [(n, s) for n, s, r in outcomes(enactment) if s.leaves and is_done(r) and not r.evidence]


def names(text: str, name: str) -> bool:
    pattern = rf"(?<![\w/-]){re.escape(name)}(?![\w/-])"
    return re.search(pattern, squeezed(text), re.IGNORECASE) is not None


def lost_parts(own: Collection[Practice], specs: Specs, journal: Index) -> Iterator[Problem]:
    """A step or a pitfall that was enacted leaves only with a decision."""
    by_practice: dict[str, list[Enactment]] = {}
    for enactment in journal.enactments():
        if not enactment.practice.startswith(SHIPPED):
            by_practice.setdefault(enactment.practice, []).append(enactment)
    present = {practice.id: practice for practice in own}
    for id, enactments in by_practice.items():
        practice = present.get(id) or _renamed(enactments[-1], own)
        kept = _parts(practice) if practice else []
        lost = {part: e for e in enactments for part in _parts(e) if part not in kept}
        decided = _last_amended(id, enactments, journal) if lost else ""
        for (kind, text), last in lost.items():
            if last.at <= decided:
                continue
            if practice is None:
                message = f"The practice {quoted(id)} was enacted, and is gone."
                yield Problem(_former_file(id, specs), 1, message, _fix(id, enactments[-1]))
                break
            message = f"{quoted(practice.name)} has lost the enacted {kind} {quoted(text)}."
            yield Problem(practice.file, practice.line, message, _fix(id, last))


def _parts(source: Practice | Enactment) -> list[tuple[str, str]]:
    steps = [("step", squeezed(step.text)) for step in source.steps]
    return steps + [("pitfall", squeezed(text)) for text in source.pitfalls]


def _renamed(last: Enactment, own: Collection[Practice]) -> Practice | None:
    return next((each for each in own if set(_parts(last)) <= set(_parts(each))), None)


def _last_amended(id: str, enactments: list[Enactment], journal: Index) -> str:
    ids = {enactment.id for enactment in enactments}
    decisions = journal.standing(Decision, since=enactments[0].at)
    amending = (d for d in decisions if not ids.isdisjoint(d.cites) and names(d.chose, id))
    return max((decision.at for decision in amending), default="")


def _former_file(id: str, specs: Specs) -> str:
    holders = [c for c in specs.components if id.startswith(f"{c.folder}/")]
    nearest = max(holders, key=lambda component: len(component.folder), default=None)
    return file_beside(nearest.file) if nearest else one_line(id).rpartition("/")[0] or "."


def _fix(id: str, enactment: Enactment) -> str:
    return (
        f"Restore it, or record why it should change: coherence decide {named(f'amend {id}')} "
        f'--because "<why>" --cite {one_line(enactment.id)}'
    )
