"""What a type check and a build give."""

from pathlib import Path

from msgspec import Struct


class TypeFault(Struct, frozen=True):
    file: str  # From the project's root.
    line: int
    message: str  # With its code, and without a position or a path of the copy.


class TypeCheck(Struct, frozen=True):
    faults: tuple[TypeFault, ...] = ()
    applies: bool = True  # False: the application has no types to check.
    not_run: str = ""  # Why it gave no answer.


class Build(Struct, frozen=True):
    key: str  # Equal for equal inputs, ignored environment files and settings included.
    folder: Path
    failure: str = ""  # The lines of its output that say why, if it failed.
