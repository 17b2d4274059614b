"""One headless run: its command line, and what its output has said so far."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import msgspec
from msgspec import Struct

FaultKind = Literal["rate limit", "authentication", "budget", "error"]
READ, EDIT, RUN, USE, SAY = "Read", "Edit", "Run", "Use", "Say"

_MISSHAPEN = (
    msgspec.DecodeError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
)
_KEPT_WORDS = 20_000
_LIMITED = re.compile(r"\b429\b|rate.?limit|usage.?limit|quota|too many requests", re.IGNORECASE)
_REFUSED = re.compile(
    r"\b40[13]\b|unauthori[sz]ed|authenticat|api.?key|not (logged|signed) in", re.IGNORECASE
)


class Launch(NamedTuple):
    prompt: Path  # A file, in a folder that is this run's own.
    cwd: Path
    model: str = ""
    is_guarded: bool = True  # Our hooks will judge its commands, so it may have a shell.
    skips_permissions: bool = False
    dollars: float | None = None  # What is left of the budget.


class Step(NamedTuple):
    verb: str
    subject: str


class Fault(NamedTuple):
    kind: FaultKind
    message: str
    is_retried: bool = False  # The host goes on trying.


class Usage(Struct, frozen=True):
    input: int = 0  # With the cached ones.
    cached: int = 0
    output: int = 0
    cost: float | None = None  # In dollars, if the host says.

    def __add__(self, other: "Usage") -> "Usage":
        cost = (self.cost or 0) + (other.cost or 0) or None
        return Usage(
            self.input + other.input, self.cached + other.cached, self.output + other.output, cost
        )


def fault_of(message: str, status: object = None, is_retried: bool = False) -> Fault:
    """By the HTTP status where the host gives one, else by its words."""
    words = str(status or message)
    kind: FaultKind = "authentication" if _REFUSED.search(words) else "error"
    return Fault("rate limit" if _LIMITED.search(words) else kind, message, is_retried)


class Run:
    """By default the prompt goes to standard input, and each line of output is a JSON object."""

    reports_cost: ClassVar[bool] = False
    keeps_budget: ClassVar[bool] = False  # It stops itself at `Launch.dollars`.
    answers_interrupt: ClassVar[bool] = False  # On SIGINT it prints its cost, and exits.
    trusts_by_folder = False  # Not by repository, so a worktree elsewhere is a stranger to it.
    has_call_hooks: ClassVar[bool] = True
    litter: ClassVar[tuple[str, ...]] = ()  # Starts of the names of its own files in a project.

    def __init__(self, launch: Launch) -> None:
        self.launch, self.model = launch, launch.model
        self.usage = Usage()
        self.fault: Fault | None = None
        self.words = ""  # What the agent itself said.
        self.wrote: set[str] = set()  # Files that it reports as written, from `launch.cwd`.
        self.refused: dict[str, Step] = {}  # Calls that were not run, by their ids.
        self.unread = 0  # Lines that were torn, or of an unknown form.

    @classmethod
    def sign_in_problem(cls, program: str, cwd: Path) -> str:
        """Empty unless it is certain to lack credentials."""
        return ""

    def command(self, program: str) -> list[str]:
        raise NotImplementedError

    def stdin(self) -> Path | None:
        return self.launch.prompt

    def usage_file(self) -> Path | None:
        """Where the host notes its usage as it goes, once that file is known."""
        return None

    def read(self, source: Literal["out", "err", "usage"], line: str) -> list[Step]:
        """Never raises for what a line holds."""
        if not line.strip():
            return []
        try:
            if source == "out":
                return list(self._line(line))
            if source == "err":
                self._error_line(line)
            else:
                self._usage_event(msgspec.json.decode(line))
        except _MISSHAPEN:
            self.unread += source == "out"
        return []

    def ended(self, status: int) -> None:
        """For a host whose exit status says more than its output."""

    def _line(self, line: str) -> Iterator[Step]:
        return self._event(msgspec.json.decode(line))

    def _event(self, event: Any) -> Iterator[Step]:
        raise NotImplementedError

    def _error_line(self, line: str) -> None:
        pass

    def _usage_event(self, event: Any) -> None:
        pass

    def _say(self, text: object) -> Step:
        self.words = f"{self.words}\n{text}"[-_KEPT_WORDS:]
        return Step(SAY, str(text))

    def _recovered(self) -> None:
        if self.fault and self.fault.is_retried:
            self.fault = None

    def _model_option(self) -> list[str]:
        return [f"--model={self.model}"] if self.model else []


class Tools:
    """A host's names for the usual tools. `path` is what it calls the argument that is a file."""

    def __init__(
        self, path: str, read: str, edit: str, run: str, search: str, **others: tuple[str, str]
    ) -> None:
        """Several names have spaces between. `others` gives a verb, and its subject's argument."""
        usual = {read: (READ, path), edit: (EDIT, path), run: (RUN, "command")}
        usual[search] = "Search", "pattern"
        self._uses = {name: use for names, use in usual.items() for name in names.split()} | others

    def step(self, name: str, arguments: Any) -> Step:
        verb, key = self._uses.get(name, (USE, ""))
        return Step(verb, str(arguments.get(key) or name))
