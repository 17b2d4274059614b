"""What a rule looks for."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from coherence.trust.model import Severity
from coherence.trust.sites import Test

Span = tuple[int, int]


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
