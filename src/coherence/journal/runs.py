"""The record of one run of checks."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct, field

Form = Literal["chokepoint", "totality oracle", "boundary"]
BOUNDARY: Form = "boundary"
ORACLE: Form = "totality oracle"
FROZEN = "frozen"  # The grade of a rule whose only bypasses are in its baseline.


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    NOT_RUN = "not run"


class Place(Struct, frozen=True, omit_defaults=True):
    file: str
    line: int
    symbol: str


class Site(Place, frozen=True, kw_only=True):
    standing: str = field(name="class")
    of: Literal["protected", "chokepoint"]
    test: bool
    form: str | None = None


class Origin(Struct, frozen=True, omit_defaults=True):
    """Where references are forbidden from, and who said so."""

    value: str
    by: str  # bullet, config or default.
    exempt: str | tuple[str, ...] | None = None


class Entry(Struct, frozen=True, kw_only=True, omit_defaults=True, rename="camel"):
    """One form of one invariant. None is a field that the record leaves out."""

    component: str
    name: str
    form: Form
    verdict: Verdict
    refutation: str
    bypasses: tuple[Place, ...]
    possible: tuple[Place, ...] | None = None
    frozen: tuple[Place, ...] | None = None  # Bypasses in the baseline. Not among `bypasses`.
    test_references: int
    files: tuple[str, ...]
    latency: float
    reason: str
    language: str | None = None
    state: str | None = None
    enforces: tuple[object, ...] | None = None  # Identifies a renamed bullet.
    ungraded: bool = False  # An edit-time check, which does not grade the bullet's state.
    grade: str | None = None
    enforcer: str | None = None
    searched: str | None = None  # For a project that is not its whole repository.
    origin: Origin | None = field(default=None, name="from")
    sites: tuple[Site, ...] | None = None
    mode: str | None = None  # batched or one-at-a-time.
    test_ms: float | None = None
    fingerprint: str | None = None  # Of its test's text.
    lapse: str | None = None  # Why a recorded refutation no longer counts: lapsed or vacuous.


class Instrument(Struct, frozen=True, omit_defaults=True):
    language: str
    server: str  # cold, warm or none.
    languages: tuple[str, ...] | None = None


class Run(Struct, frozen=True, kw_only=True, omit_defaults=True):
    at: str
    session: str
    agent: str
    work: str | None = None
    binding: str | None = None
    commit: str | None
    dirty: bool
    instrument: Instrument
    latency: float
    invariants: tuple[Entry, ...]


class Refutation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A test's answer to a break. It is kept among the runs."""

    kind: Literal["refutation", "replay"]  # A replay is one that the test passed.
    at: str
    session: str
    agent: str
    component: str
    name: str
    form: str
    broke: str
    verdict: Verdict
    reason: str
    commit: str | None
    dirty: bool
    fingerprint: str | None = None
    files: tuple[str, ...] = ()  # Those that hold the test.
    patch: str | None = None
    restored: bool = False  # The test was also seen to pass again, without the break.
