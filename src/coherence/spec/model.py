"""What a project's specs declare."""

from typing import Literal

from msgspec import Struct

from coherence.model.problems import Problem


class Thing(Struct, frozen=True):
    """A value of `protects:` or one door of `chokepoint:`, as written and as understood."""

    text: str
    kind: Literal["symbol", "module", "package", "prose"]
    name: str = ""  # `symbol` or `Class.member`; empty unless the kind is symbol.
    path: str = ""  # As written, without "./" or a closing slash; empty for a bare symbol.


class ChokepointForm(Struct, frozen=True):
    protects: Thing
    doors: tuple[Thing, ...]
    origin: str  # The `from:` text that applies.
    origin_by: Literal["bullet", "config", "default"]
    exempt: tuple[str, ...]  # Root-relative folders whose references are exempt; "." is the root.


class Invariant(Struct, frozen=True, kw_only=True):
    component: str  # The component's folder; "." for the root.
    name: str
    sentence: str
    file: str
    line: int
    because: str = ""
    chokepoint: ChokepointForm | None = None
    via: str = ""

    @property
    def address(self) -> str:
        return f"{self.component}/{self.name}"


class Specs(Struct, frozen=True):
    invariants: tuple[Invariant, ...]
    problems: tuple[Problem, ...]
