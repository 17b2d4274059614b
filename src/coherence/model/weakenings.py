"""One way in which the rules ask less than they did."""

import hashlib
import json
from typing import NamedTuple

from msgspec import Struct

from coherence.model.quoting import one_line


class Weakening(Struct, frozen=True, kw_only=True):
    id: str
    kind: str
    file: str
    line: int = 1
    sentence: str  # Safe to show: the project's own text in it is quoted.
    approved: bool = False
    subject: str = ""  # The rule's address, or the setting. It lasts while the id changes.
    causes: tuple[str, ...] = ()  # Other files whose change can bring it about.

    @property
    def place(self) -> str:
        return f"{one_line(self.file)}:{self.line}"

    def __str__(self) -> str:
        return f"{self.place}: {self.sentence} [{self.id}]"


class Weakened(NamedTuple):
    """What one look found."""

    found: tuple[Weakening, ...] = ()  # Approved or not.
    obstacle: str = ""  # Why the base could not be compared, if it could not.

    @property
    def unapproved(self) -> list[Weakening]:
        return [weakening for weakening in self.found if not weakening.approved]


def weakening_id(kind: str, *meaning: object) -> str:
    """No commit, line or wording goes into it, so that an approval survives a rebase."""
    return "wk-" + hashlib.sha256(json.dumps([kind, *meaning]).encode()).hexdigest()[:8]
