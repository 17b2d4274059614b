"""An edit, and what its verification found. Paths start at the project's root."""

from typing import Literal

from msgspec import Struct, field

from coherence.edits.pixels.model import PageFault, Viewport
from coherence.edits.site.model import TypeCheck
from coherence.model.problems import Problem
from coherence.workspace.past import Past, Version
from coherence.workspace.ui_settings import Framework, Ui

Scope = Literal["tokens", "component", "variant", "page", "new-component", "design-system"]
Status = Literal["open", "committed", "rolling back", "rolled back"]
Level = Literal["fast", "final"]
Verdict = Literal[
    "verified",
    "partially_verified",
    "verified_without_visual",
    "blocked_by_preexisting_failure",
    "failed",
]
Expectation = Literal["may change", "must not change", "new", "removed"]
Outcome = Literal["changed", "unchanged", "new", "removed", "unstable", "unverified", "left out"]


class Flaw(Struct, frozen=True, omit_defaults=True):
    check: str
    message: str
    fix: str = ""
    file: str = ""
    line: int = 0
    route: str = ""

    @staticmethod
    def of(check: str, problem: Problem) -> "Flaw":
        return Flaw(check, problem.message, problem.fix, problem.file, problem.line)


class Capture(Struct, frozen=True):
    """A shot as it is kept: its picture by name, and none of its text."""

    viewport: Viewport
    image: str = ""
    status: int = 200
    landed_on: str = ""
    asks_for_login: bool = False
    faults: tuple[PageFault, ...] = ()
    identity: dict[str, int] = {}  # How often it shows each kind of the user's own details.
    is_static: bool = False
    failure: str = ""
    caveat: str = ""
    held_back: tuple[str, ...] = ()


class Page(Struct, frozen=True):
    """One route in every viewport."""

    url: str
    captures: tuple[Capture, ...]
    is_unstable: bool = False

    @property
    def faults(self) -> set[PageFault]:
        return {fault for capture in self.captures for fault in capture.faults}

    @property
    def is_static(self) -> bool:
        return all(capture.is_static for capture in self.captures)

    @property
    def asks_for_login(self) -> bool:
        return any(capture.asks_for_login for capture in self.captures)

    @property
    def failure(self) -> str:
        """Why it shows nothing worth comparing."""
        causes = (
            capture.failure or f"it answers {capture.status}" * (capture.status >= 400)
            for capture in self.captures
        )
        return next(filter(None, causes), "").removesuffix(".")


class Planned(Struct, frozen=True):
    route: str
    url: str | None
    expected: Expectation
    is_affected: bool = True  # Otherwise it is a control.
    is_left_out: bool = False


class View(Struct, frozen=True, omit_defaults=True):
    viewport: Viewport
    ratio: float | None = None  # The share of its pixels that differ.
    before: str = ""  # Images, by name.
    after: str = ""


class RouteResult(Struct, frozen=True, rename="camel"):
    route: str
    url: str | None
    expected: Expectation
    is_affected: bool
    outcome: Outcome
    reason: str = ""
    views: tuple[View, ...] = ()
    masks: tuple[str, ...] = ()


class Change(Struct, frozen=True):
    path: str
    how: Literal["added", "changed", "deleted"]
    after: Version


class Report(Struct, frozen=True, kw_only=True, rename="camel"):
    edit: str
    level: Level
    ok: bool
    verdict: Verdict | None  # None: the fast checks passed, which settles nothing.
    status: Status
    problems: tuple[Flaw, ...] = ()
    warnings: tuple[Flaw, ...] = ()
    unchecked: tuple[str, ...] = ()  # What keeps the verdict from being `verified`.
    routes: tuple[RouteResult, ...] = ()
    changes: tuple[str, ...] = ()
    undeclared: tuple[str, ...] = ()
    outside: tuple[str, ...] = ()


class Standing(Struct, frozen=True):
    """Of the project's invariants."""

    bypasses: dict[str, dict[str, int]] = {}  # By invariant, then by file.
    not_run: dict[str, str] = {}


class Baseline(Struct, kw_only=True):
    """The application before the edit."""

    routes: dict[str, str | None]  # Each pattern's URL.
    reach: dict[str, tuple[str, ...]]  # Of the declared files.
    ids: dict[str, str]  # Each component ID's "file:name".
    has_section: bool
    types: TypeCheck = field(default_factory=TypeCheck)
    standing: Standing = field(default_factory=Standing)
    build: str = ""  # Its key.
    failure: str = ""  # Why it could not be built or served.
    pages: dict[str, Page] = {}


class Summary(Struct, frozen=True):
    id: str
    at: str
    request: str
    scope: Scope
    status: Status
    verdict: Verdict | None
    files: tuple[str, ...]


class Edit(Struct, kw_only=True):
    id: str
    at: str
    request: str
    scope: Scope
    target: str = ""
    target_file: str = ""
    is_refactor: bool = False
    was_meant_to_show: bool = False  # It became a refactor only by an amendment.
    modify: tuple[str, ...] = ()
    create: tuple[str, ...] = ()
    generated: tuple[str, ...] = ()  # What Coherence itself wrote as a part of it.
    written: dict[str, Version] = {}  # The user's own files among those, as Coherence left them.
    free_ids: tuple[str, ...] = ()
    highest_id: int = 0  # That has been seen in use.
    status: Status = "open"
    settings: Ui  # As they were, so that an edit cannot loosen its own checks.
    loosened: tuple[str, ...] = ()  # How those ask less than they did, without a person's approval.
    framework: Framework
    past: Past
    modes: dict[str, int] = {}
    environment: dict[str, Version] = {}  # The `.env` files, which git ignores.
    baseline: Baseline
    report: Report | None = None
    changes: tuple[Change, ...] = ()  # As committed.
    build: str = ""  # The key of the build that was committed, and what it showed.
    pages: dict[str, Page] = {}
    end: Past | None = None

    @property
    def declared(self) -> tuple[str, ...]:
        return (*self.modify, *self.create)

    @property
    def summary(self) -> Summary:
        verdict = self.report.verdict if self.report else None
        return Summary(
            self.id, self.at, self.request, self.scope, self.status, verdict, self.declared
        )

    @property
    def must_look_the_same(self) -> bool:
        return self.is_refactor or self.scope == "design-system"
