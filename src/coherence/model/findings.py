"""What someone must hear, and the one reply that carries it."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from sqlite3 import Connection

# A `once` key that starts so is forgotten when the actor's context is compacted.
WHILE_IN_CONTEXT = "context "


class Force(StrEnum):
    NOTE = "note"
    HOLD = "hold"  # Keeps a turn from ending.
    DENY = "deny"  # Refuses a tool call before it runs.


class Finding(Struct, frozen=True):
    text: str | Callable[[Sequence[str]], str]  # A function is given the keys not yet heard.
    force: Force = Force.NOTE
    once: tuple[str, ...] = ()  # Said only if the actor has not yet heard one of these keys.
    essential: bool = False  # Given its room before the others, wherever it stands among them.
    insistent: bool = False  # A project's override text does not replace it.
    on_said: "Callable[[Connection], object] | None" = None  # Runs as it goes into a reply.
    # Its words for a given room. `text` then only claims a share: it also gets what others leave.
    within: Callable[[int], str] | None = None
    rule: str = ""  # Names a refusal in the audit log.


class Reply(Struct, frozen=True):
    """At most one of `deny` and `hold` is set. Empty means silence."""

    context: str = ""  # For the agent.
    notice: str = ""  # For the person.
    deny: str = ""
    hold: str = ""
    rule: str = ""  # What `deny` rests on.
