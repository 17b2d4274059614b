"""What rules find, and the scores."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean
from typing import Literal

from msgspec import Struct

from coherence.model.problems import Problem

Severity = Literal["high", "medium", "low"]

PENALTIES: dict[Severity, int] = {"high": 30, "medium": 11, "low": 2}
_GRADES = ((90, "A"), (80, "B"), (70, "C"), (60, "D"), (0, "F"))


class Risk(Struct, frozen=True, order=True, omit_defaults=True):
    file: str
    line: int
    rule: str
    severity: Severity
    cwe: int
    title: str
    fix: str
    text: str  # The line, with secrets masked.
    fingerprint: str  # Of the rule and the construct's words, so it survives a move.
    because: str = ""  # Why it is allowed. It then costs nothing.


class FileTrust(Struct, frozen=True):
    file: str
    score: int
    grade: str
    risks: tuple[Risk, ...] = ()
    allowed: tuple[Risk, ...] = ()
    problems: tuple[Problem, ...] = ()  # With its allowances.


class Unread(Struct, frozen=True):
    file: str
    cause: str
    is_failure: bool = False  # Otherwise it is left out by design.


class Trust(Struct, frozen=True):
    score: int
    grade: str
    files: tuple[FileTrust, ...]
    unread: tuple[Unread, ...] = ()

    @property
    def risks(self) -> list[Risk]:
        return [risk for file in self.files for risk in file.risks]


def score_of(risks: Iterable[Risk]) -> int:
    """Each repeat of a rule costs half as much as the one before."""
    counts = Counter((risk.rule, risk.severity) for risk in risks)
    cost = sum(PENALTIES[severity] * (2 - 0.5 ** (n - 1)) for (_, severity), n in counts.items())
    return max(0, int(100 - cost))


def grade_of(score: int) -> str:
    return next(grade for least, grade in _GRADES if score >= least)


def together(files: Iterable[FileTrust], unread: Iterable[Unread] = ()) -> Trust:
    """Half is the mean and half the worst file, so that clean files cannot hide a bad one."""
    files = tuple(files)
    scores = [file.score for file in files] or [100]
    score = int((fmean(scores) + min(scores)) / 2)
    return Trust(score, grade_of(score), files, tuple(unread))
