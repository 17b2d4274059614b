"""What a check of the project found, in a form that can cross to another process."""

from typing import Literal

from msgspec import Struct, field

from coherence.code.targets import Target
from coherence.enforcement.baseline import Freeze
from coherence.journal.runs import Entry, Instrument, Site
from coherence.model.problems import Problem
from coherence.model.quoting import quoted
from coherence.model.weakenings import Weakened
from coherence.spec.model import Invariant


class Line(Struct, frozen=True):
    """A place, with its text."""

    file: str
    line: int
    symbol: str
    text: str
    uses: tuple[str, ...] = ()  # If the line has several, the symbol that holds each.


class Phrases(Struct, frozen=True):
    """How to speak of a rule that has no chokepoint to go through."""

    rule: str
    fault: str  # Follows the name of what was imported.
    remedy: str


class Result(Struct, frozen=True):
    entry: Entry
    address: str
    file: str  # Of the spec.
    line: int
    because: str
    protects: str
    doors: str
    bypasses: tuple[Line, ...] = ()
    possible: tuple[Line, ...] = ()
    exempt: tuple[Line, ...] = ()
    is_resolved: bool = True
    frozen: tuple[Line, ...] = ()
    doubt: str = ""  # Why it would be `not run` if it had no bypass.
    phrases: Phrases | None = None
    targets: tuple[Target, ...] = ()  # What `protects` resolved to, then each door.
    note: str = ""  # Why another checker that should guard it was not seen to.

    @property
    def remedy(self) -> str:
        return self.phrases.remedy if self.phrases else f"go through {quoted(self.doors)}"


class Callers(Struct, frozen=True):
    """The uses of one door from outside it."""

    invariant: str  # Its address.
    door: str  # As the spec writes it.
    file: str = ""  # Where it was found.
    sites: tuple[Site, ...] = ()
    possible: tuple[Site, ...] = ()
    obstacle: str = ""  # Why the lists may be incomplete, if they may.


class Report(Struct, frozen=True):
    results: tuple[Result, ...]
    problems: tuple[Problem, ...]
    instrument: Instrument
    unchecked: tuple[str, ...] = ()  # Addresses of bullets that declare no chokepoint.
    callers: tuple[Callers, ...] = ()
    shrunk: tuple[Freeze, ...] = ()  # Baselines without what has been fixed, yet to be recorded.
    oracles: tuple[Invariant, ...] = ()  # Those chosen that a test enforces. The caller runs them.
    weakened: Weakened = field(default_factory=Weakened)


class Request(Struct, frozen=True):
    invariants: tuple[str, ...] = ()  # Names or addresses; none means all.
    callers_in: tuple[str, ...] = ()  # The files and folders whose uses of doors are wanted.
    folder: str = "."  # Which of a registry's projects.
    weakenings: Literal["no", "also", "only"] = "no"
    base: str | None = None  # For those.
