"""What someone must hear, and the one reply that carries it."""

from collections.abc import Callable, Sequence
from enum import StrEnum

from msgspec import Struct


class Force(StrEnum):
    NOTE = "note"
    HOLD = "hold"  # Keeps a turn from ending.
    DENY = "deny"  # Refuses a tool call before it runs.


class Finding(Struct, frozen=True):
    text: str | Callable[[Sequence[str]], str]  # A function is given the keys not yet heard.
    force: Force = Force.NOTE
    once: tuple[str, ...] = ()  # Said only if the actor has not yet heard one of these keys.


class Reply(Struct, frozen=True):
    """At most one of `deny` and `hold` is set. Empty means silence."""

    context: str = ""  # For the agent.
    notice: str = ""  # For the person.
    deny: str = ""
    hold: str = ""
