"""What waits for a person: open escalations and weakenings."""

from coherence.journal.records import PERSON, Acknowledgement
from coherence.journal.refusals import check_texts
from coherence.journal.writer import Writer
from coherence.model.problems import CoherenceError
from coherence.scope.sources import Sources
from coherence.scope.view import Action, Query, View
from coherence.weakening import approval
from coherence.weakening.survey import open_weakenings


def read(sources: Sources, query: Query) -> dict[str, object]:
    try:
        standing = open_weakenings(sources.project, None)
        weakenings, obstacle = list(standing.unapproved), standing.obstacle
    except CoherenceError as error:
        weakenings, obstacle = [], str(error)
    escalations = sources.journal.open_escalations()
    return {"escalations": escalations, "weakenings": weakenings, "obstacle": obstacle}


def acknowledge(sources: Sources, form: Query, writer: Writer) -> str:
    answer = form.get("because", "")
    human = answer if writer.agent == PERSON else None
    record = writer.write(Acknowledgement, of=form.get("id", ""), because=answer, human=human)
    return f"Recorded acknowledgement {record.id}. Commit .coherence/."


def approve(sources: Sources, form: Query, writer: Writer) -> str:
    check_texts(dict(form))
    [pending] = approval.find_pending(sources.root, [form.get("id", "")])
    record = approval.approve(pending, form.get("because"))
    return f"Recorded approval {record.id}. Commit .coherence/."


ACTIONS = {
    "acknowledge": Action(acknowledge, needs_confirming=False),
    "approve": Action(approve),
}
VIEW = View("pinned", None, read, actions=ACTIONS)
