"""Questions that an agent has put to a person."""

from pathlib import Path

from msgspec.structs import asdict

from coherence.journal.records import (
    Acknowledgement,
    Escalation,
    append_record,
    read_journal,
    record_id,
)
from coherence.journal.stamp import Stamp

__all__ = ["Escalation", "escalations", "record_escalation"]


def escalations(root: Path) -> list[Escalation]:
    """Those that are neither acknowledged nor retracted, oldest first."""
    journal = read_journal(root)
    answered = {answer.of for answer in journal.standing(Acknowledgement)}
    return [each for each in journal.standing(Escalation) if each.id not in answered]


def record_escalation(
    root: Path, stamp: Stamp, what: str, because: str, human: str | None = None
) -> Escalation:
    escalation = Escalation(
        id=record_id("e", stamp, what),
        **asdict(stamp),
        binding="none: no work order",
        what=what,
        because=because,
        human=human,
    )
    append_record(root, escalation)
    return escalation
