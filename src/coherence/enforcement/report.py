"""What a check of the project found, in a form that can cross to another process."""

from msgspec import Struct

from coherence.journal.runs import Entry, Instrument
from coherence.model.problems import Problem


class Line(Struct, frozen=True):
    """A place, with its text."""

    file: str
    line: int
    symbol: str
    text: str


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


class Report(Struct, frozen=True):
    results: tuple[Result, ...]
    problems: tuple[Problem, ...]
    instrument: Instrument
    unchecked: tuple[str, ...] = ()  # Addresses of bullets that declare no chokepoint.


class Request(Struct, frozen=True):
    invariants: tuple[str, ...] = ()  # Names or addresses; none means all.
