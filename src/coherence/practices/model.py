"""What a project's practice files declare."""

from hashlib import sha256
from typing import Literal

from msgspec import Struct

from coherence.model.problems import Problem
from coherence.spec.model import Unfilled

PRACTICE_SUFFIX = ".practice.md"
SHIPPED = "coherence:"  # Begins the id of a practice that comes with Coherence.


class Trigger(Struct, frozen=True):
    kind: Literal["command", "edit", "explicit", "defect"]
    words: tuple[str, ...] = ()  # A command's words, an edit's glob or a defect's class.
    adding: str = ""

    def __str__(self) -> str:
        return " ".join((self.kind, *self.words, *(("adding", self.adding) if self.adding else ())))


class Step(Struct, frozen=True):
    text: str
    leaves: str = ""  # The evidence that doing it produces.


class Citation(Struct, frozen=True):
    id: str  # Of a record or a commit.
    line: int


class Practice(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    sentence: str
    file: str
    line: int
    version: str
    triggers: tuple[Trigger, ...]
    trigger_line: int
    steps: tuple[Step, ...]
    pitfalls: tuple[str, ...]
    citations: tuple[Citation, ...]
    invariants: tuple[str, ...]  # Addresses.
    because: str
    hold: bool
    reach: str
    is_draft: bool  # It has no step, or one is still a placeholder. It never fires.

    @property
    def is_shipped(self) -> bool:
        return self.id.startswith(SHIPPED)


class Practices(Struct, frozen=True):
    own: tuple[Practice, ...]
    shipped: tuple[Practice, ...]
    problems: tuple[Problem, ...]
    unfilled: tuple[Unfilled, ...]

    @property
    def all(self) -> tuple[Practice, ...]:
        return (*self.own, *self.shipped)


def version_of(
    triggers: tuple[Trigger, ...], steps: tuple[Step, ...], pitfalls: tuple[str, ...]
) -> str:
    lines = [f"when {trigger}" for trigger in triggers]
    lines += [f"step {s.text} leaves {s.leaves}" if s.leaves else f"step {s.text}" for s in steps]
    lines += [f"pitfall {pitfall}" for pitfall in pitfalls]
    return sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:8]
