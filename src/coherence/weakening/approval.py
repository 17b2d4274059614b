"""A person accepts a weakening. The caller must have had their confirmation."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from coherence.enforcement.project import Project
from coherence.journal.records import PERSON, Approval, Retraction
from coherence.journal.writer import Writer
from coherence.model.problems import InputError, UnavailableError
from coherence.model.quoting import one_line, quoted
from coherence.model.weakenings import Weakening
from coherence.weakening.memory import note_confirmed
from coherence.weakening.survey import open_weakenings
from coherence.workspace.roots import adopted_folders, daemon_and_folder
from coherence.workspace.state import State


class Pending(NamedTuple):
    root: Path  # Whose journal takes the approval.
    weakening: Weakening


def find_pending(root: Path, ids: Iterable[str], base: str | None = None) -> list[Pending]:
    """In the project, its registry or its adopted folders. Raises unless each id is open."""
    wanted, obstacle = dict.fromkeys(ids), ""
    found: dict[str, Pending] = {}
    members = (root / folder for folder in adopted_folders(root))
    for each in dict.fromkeys((root, daemon_and_folder(root)[0], *members)):
        with closing(Project(each)) as project:
            project.refresh(thorough=True)
            standing = open_weakenings(project, base)
        obstacle = obstacle or standing.obstacle
        found = {w.id: Pending(each, w) for w in standing.unapproved} | found
        if wanted.keys() <= found.keys():
            return [found[id] for id in wanted]
    if obstacle:
        raise UnavailableError(obstacle)
    unknown = next(id for id in wanted if id not in found)
    others = f"Open: {one_line(', '.join(found), 600)}." if found else "None is open."
    raise InputError(f"No unapproved weakening is {quoted(unknown)}. {others}")


def approve(pending: Pending, because: str | None = None) -> Approval:
    root, weakening = pending
    writer = Writer(root, PERSON, PERSON)
    with closing(writer.index), closing(State(root)) as state:
        # The hook must find the confirmation as soon as it can find the record.
        note_confirmed(state, weakening.id)
        fields = {"what": weakening.sentence, "subject": weakening.subject, "because": because}
        return writer.write(
            Approval, weakening=weakening.id, **{k: v for k, v in fields.items() if v is not None}
        )


def withdraw(writer: Writer, id: str, because: str) -> None:
    """So that the same weakening, made again, needs a person again."""
    for record in writer.index.standing(Approval):
        if record.weakening == id:
            writer.write(Retraction, of=record.id, because=because)
