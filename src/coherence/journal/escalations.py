"""Questions that an agent has put to a person."""

from contextlib import closing
from pathlib import Path

from coherence.journal.index import Index
from coherence.journal.records import Escalation


def escalations(root: Path) -> list[Escalation]:
    """Those that are neither acknowledged nor retracted, oldest first."""
    with closing(Index(root)) as index:
        return index.open_escalations()
