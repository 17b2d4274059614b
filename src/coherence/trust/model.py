"""Rules, what they find, and the scores."""

from collections import Counter
from collections.abc import Callable, Iterable
from statistics import fmean
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import Struct

from coherence.model.problems import Problem

if TYPE_CHECKING:
    from coherence.trust.sites import Site

Severity = Literal["high", "medium", "low"]
Test = Callable[["Site"], bool]
Span = tuple[int, int]

PENALTIES: dict[Severity, int] = {"high": 30, "medium": 11, "low": 2}
_GRADES = ((90, "A"), (80, "B"), (70, "C"), (60, "D"), (0, "F"))


class Call(NamedTuple):
    """A call of one of these dotted names, however it was imported. `*.f` is any method `f`."""

    names: str
    when: tuple[Test, ...] = ()
    needs: str = ""  # Words, one of which the file must spell to be worth parsing.


class Setting(NamedTuple):
    """A keyword argument, assignment or entry under one of these keys. `*k` ends in `k`."""

    names: str
    value: str = ""  # A pattern for how the value starts, as written.
    when: tuple[Test, ...] = ()
    needs: str = ""


class Search(NamedTuple):
    """For what has no syntax tree."""

    files: str  # A pattern for the path.
    find: Callable[[str], Iterable[Span]]


class Rule(NamedTuple):
    id: str
    severity: Severity
    cwe: int
    title: str
    fix: str
    python: tuple[Call | Setting, ...] = ()
    script: tuple[Call | Setting, ...] = ()  # TypeScript and JavaScript.
    text: tuple[Search, ...] = ()
    bandit: str = ""  # The numbers that Bandit and Ruff give the same fault.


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
