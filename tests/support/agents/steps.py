"""What a scripted model can do, in words that belong to no host."""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Barrier


@dataclass(frozen=True)
class Read:
    path: str


@dataclass(frozen=True)
class Edit:
    path: str  # From the folder that the agent starts in.
    old: str  # Whole lines, without the last line break.
    new: str


@dataclass(frozen=True)
class Create:
    path: str
    text: str


@dataclass(frozen=True)
class Shell:
    command: str


@dataclass(frozen=True)
class Delegate:
    """Starts a subagent with a script of its own. Subagents are told apart by their prompts."""

    steps: tuple
    prompt: str = "Carry out the delegated task."
    wait: bool = True


@dataclass(frozen=True)
class Meet:
    """Put in two scripts, it keeps either from going on until the other has come as far."""

    barrier: Barrier = field(default_factory=lambda: Barrier(2, timeout=90))


@dataclass(frozen=True)
class Meanwhile:
    """Something that another does between two of the agent's steps."""

    act: Callable


@dataclass(frozen=True)
class Compact:
    """Fills the context, so that the host has the model summarise it and starts afresh."""


@dataclass(frozen=True)
class Refuse:
    """Answers this request, and every later one, with an HTTP error."""

    status: int


@dataclass(frozen=True)
class Say:
    """Tries to end the turn. A script that has run out says this to every request."""

    text: str = "Done."
    tokens: int = 10


@dataclass(frozen=True)
class Call:
    """One tool call in a host's own terms. The steps above are translated into these."""

    tool: str
    input: dict | str
    namespace: str | None = None
    tokens: int = 10  # The size of the context, as the model reports it with this call.
