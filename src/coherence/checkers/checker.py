"""What Coherence needs of another checker in order to try it."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Protocol

from coherence.checkers.reading import Modules
from coherence.code.targets import Target


class Plant(NamedTuple):
    """A line added to a file of the copy. Paths are from the folder of the checker's settings."""

    file: str
    line: int


class Checker(Protocol):
    """One checker under one settings file. Its constructor takes that file and those beside it."""

    program: str
    code: Modules

    def watched(self, protected: Target, doors: Collection[Target]) -> Iterable[str]:
        """The files in which, by its settings, it should refuse a use of the protected thing."""

    def arguments(self, plants: Sequence[Plant]) -> list[str]: ...

    def refused(self, output: str, plants: Sequence[Plant]) -> set[Plant]:
        """Raises ValueError if the output is not a report."""
