"""A task, as it is asked for and as it is kept."""

from typing import Literal

from msgspec import Struct, field

from coherence.hosts.headless.run import Usage
from coherence.workspace.past import Past, Version

Status = Literal["running", "done", "failed", "killed", "timed out", "over budget", "crashed"]
Verdict = Literal["pass", "fail", "not run"]
DENIED, NOTE = "Denied", "Note"  # The verbs of steps that are ours.
# Within the checkout, for a host that trusts by folder.
WORKTREES = ".coherence-worktrees"
TURNED_AWAY = ("rate limit", "authentication")  # The outcomes at which the next agent takes over.


class Request(Struct, frozen=True, kw_only=True, rename="camel"):
    prompt: str
    agents: tuple[str, ...]  # Each takes over from the one before.
    model: str = ""  # For the first.
    command: tuple[str, ...] = ()  # The template of the agent named "command".
    skill: str = ""
    memory: bool = True
    worktree: bool = False
    deadline: float = 3600
    success: str = ""
    boundary: str = ""
    test: str = ""
    run_tests: bool = True
    skip_permissions: bool = False
    without_hooks: bool = False


class Agent(Struct, frozen=True, rename="camel"):
    """One that can start."""

    name: str
    program: str
    model: str = ""
    template: tuple[str, ...] = ()
    has_hooks: bool = False
    starts_at_top: bool = False


class Cost(Struct, frozen=True):
    usd: float | None = None
    basis: Literal["reported", "estimate", "partial", "unknown"] = "unknown"

    def __str__(self) -> str:
        if self.usd is None:
            return "unknown"
        before = {"estimate": "about ", "partial": "at least "}.get(self.basis, "")
        return before + dollars(self.usd) + " (estimate)" * (self.basis == "estimate")


class Attempt(Struct, rename="camel"):
    agent: str
    model: str = ""
    usage: Usage = Usage()
    cost: Cost = Cost()
    outcome: str = ""  # "done", a kind of fault, or the task's status.
    cause: str = ""
    words: str = ""
    unread_lines: int = 0


class Step(Struct, frozen=True):
    at: str
    verb: str
    subject: str
    allowed: int  # The counts so far.
    denied: int


class Denial(Struct, frozen=True):
    call: str
    rule: str


class Task(Struct, kw_only=True, rename="camel"):
    id: str
    request: Request
    agents: tuple[Agent, ...]
    root: str  # The project's folder, in the task's worktree if it has one.
    began: str
    ended: str = ""
    status: Status = "running"
    cause: str = ""
    work: str = ""
    branch: str = ""
    attempts: list[Attempt] = []
    allowed: int = 0
    denials: list[Denial] = []
    wrote: dict[str, float] = {}  # When a host's stream last said so, by path from the top.
    is_reported: bool = False
    is_undone: bool = False

    @property
    def usage(self) -> Usage:
        return sum((attempt.usage for attempt in self.attempts), Usage())

    @property
    def cost(self) -> Cost:
        """An attempt that was turned away at once cost nothing."""
        costs = [a.cost for a in self.attempts if a.usage.input or a.outcome not in TURNED_AWAY]
        known = [cost.usd for cost in costs if cost.usd is not None]
        if len(known) < max(len(costs), 1):
            return Cost(sum(known), "partial") if any(known) else Cost()
        is_estimate = any(cost.basis == "estimate" for cost in costs)
        return Cost(sum(known), "estimate" if is_estimate else "reported")


class Start(Past, frozen=True):
    """The worktree before the agent."""

    invariants: dict[str, Verdict] = field(default_factory=dict)
    bypasses: dict[str, int] = field(default_factory=dict)
    weakenings: tuple[str, ...] = ()


class Change(Struct, frozen=True, kw_only=True, rename="camel"):
    path: str  # From the top of the worktree.
    how: Literal["added", "changed", "deleted"]
    by: Literal["agent", "agent and another", "unattributed"]
    added: int | None = None  # None: binary, too large or secret.
    removed: int | None = None
    trust_before: int | None = None
    trust_after: int | None = None
    diff: str = ""
    before: Version | None  # None: unknown.
    after: Version


class TestRun(Struct, frozen=True):
    runner: str
    verdict: Verdict
    detail: str
    failures: tuple[str, ...] = ()


class Invariant(Struct, frozen=True, rename="camel"):
    name: str
    before: Verdict | None
    after: Verdict | None
    places: tuple[str, ...] = ()  # Of its bypasses now.
    reason: str = ""
    places_before: int = 0

    @property
    def is_worse(self) -> bool:
        has_turned = self.after in ("fail", "not run") and self.after != self.before
        return has_turned or len(self.places) > self.places_before


class Decided(Struct, frozen=True):
    id: str
    chose: str
    because: str


class Report(Struct, frozen=True, kw_only=True, rename="camel"):
    files: tuple[Change, ...] = ()
    false_claims: tuple[str, ...] = ()  # Files that the agent said it changed, and did not.
    tests: tuple[TestRun, ...] = ()
    invariants: tuple[Invariant, ...] = ()
    weakenings: tuple[str, ...] = ()
    decisions: tuple[Decided, ...] = ()
    not_run: tuple[str, ...] = ()

    @property
    def has_findings(self) -> bool:
        return bool(
            self.false_claims
            or self.weakenings
            or self.not_run
            or any(test.verdict == "fail" for test in self.tests)
            or any(invariant.is_worse for invariant in self.invariants)
        )


def dollars(amount: float) -> str:
    """A small amount never reads as nothing."""
    if amount >= 0.1 or not amount:
        return f"${amount:,.2f}"
    return f"${amount:.4f}" if amount >= 0.0001 else "under $0.0001"
