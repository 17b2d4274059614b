"""What a scripted model can do, in words that belong to no host."""

from dataclasses import dataclass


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
    """Starts a subagent with a script of its own, and waits for it."""

    steps: tuple
    prompt: str = "Carry out the delegated task."


@dataclass(frozen=True)
class Say:
    """Tries to end the turn. A script that has run out says this to every request."""

    text: str = "Done."


@dataclass(frozen=True)
class Call:
    """One tool call in a host's own terms. The steps above are translated into these."""

    tool: str
    input: dict | str
    namespace: str | None = None
