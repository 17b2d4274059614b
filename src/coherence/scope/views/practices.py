"""Each practice, and how closely it has been followed."""

from coherence.journal.records import Decision, Enactment
from coherence.practices import wording
from coherence.practices.load import load_practices
from coherence.practices.model import Practice
from coherence.practices.standing import names, outcomes, state_of
from coherence.scope.sources import Sources
from coherence.scope.view import Query, View

_RECENT = 12


def read(sources: Sources, query: Query) -> dict[str, object]:
    found = load_practices(sources.root, sources.project.specs, sources.project.tree.files)
    history = {each: sources.journal.enactments(each.id) for each in found.all}
    first = min((enactments[0].at for enactments in history.values() if enactments), default=None)
    decisions = [d for d in sources.journal.standing(Decision, first) if d.cites] if first else []
    return {
        "practices": [_described(each, history[each], decisions) for each in found.all],
        "problems": found.problems,
    }


def _described(
    practice: Practice, enactments: list[Enactment], decisions: list[Decision]
) -> dict[str, object]:
    ids = {enactment.id for enactment in enactments}
    state = "shipped" if practice.is_shipped else state_of(practice, enactments)
    return wording.described(practice, state) | {
        "file": None if practice.is_shipped else practice.file,
        "enacted": len(enactments),
        "enactments": [
            {
                "id": each.id,
                "at": each.at,
                "agent": each.agent,
                "steps": [{"text": step.text, "how": how} for _, step, how in outcomes(each)],
            }
            for each in enactments[-_RECENT:]
        ],
        "amendments": [
            d for d in decisions if not ids.isdisjoint(d.cites) and names(d.chose, practice.id)
        ],
    }


VIEW = View("practices", "Practices", read)
