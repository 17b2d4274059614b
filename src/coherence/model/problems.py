"""Faults in what a person wrote or asked for."""

from msgspec import Struct


class Problem(Struct, frozen=True, order=True):
    file: str  # Root-relative, forward slashes.
    line: int  # 1-based.
    message: str
    fix: str

    def __str__(self) -> str:
        from coherence.model.quoting import visible  # Every command imports this module.

        file = self.file.replace("\n", " ")
        return visible(f"{file}:{self.line}: {self.message}\n  Fix: {self.fix}")


class CoherenceError(Exception):
    """An expected failure. The message names the cause and the next step."""


class InputError(CoherenceError):
    """The arguments or a file that the person wrote cannot be used."""


class UnavailableError(CoherenceError):
    """A program that a check needs failed, so the check did not run."""
