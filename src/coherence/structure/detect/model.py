"""Entrances as the code shows them, whether or not a spec declares them."""

from typing import Literal

from msgspec import Struct

from coherence.spec.model import TrustLevel

Kind = Literal["route", "page", "action", "tool", "task", "command"]
Via = Literal["middleware", "dependency", "decorator", "mixin", "permission", "wrapper", "layout"]
ANY_METHOD = "ANY"

# Every trust that detection suggests.
TRUST_LEVELS = {
    level.name: level
    for level in (
        TrustLevel("public", "anyone who can send a request", outside=True),
        TrustLevel("user", "callers who are asked to sign in or to show a key", outside=True),
        TrustLevel("agent", "a language model that calls tools", outside=True),
        TrustLevel("worker", "jobs that the system queued for itself", outside=False),
        TrustLevel("operator", "someone with a shell on the machine", outside=False),
    )
}


class Symbol(Struct, frozen=True):
    """A piece of code. One without a name is an inline function, or the whole file."""

    name: str  # Dotted from the module down; a library's begins with its module.
    file: str  # Empty for a library's.
    line: int = 0
    end_line: int = 0


class Before(Struct, frozen=True):
    """Something that the framework runs before the handler."""

    symbol: Symbol
    via: Via


class Detected(Struct, frozen=True, kw_only=True):
    name: str  # Unique in the project: `POST /api/users/{id}`, `manage.py prune`.
    kind: Kind
    framework: str
    file: str  # Where it is registered.
    line: int
    handler: Symbol
    method: str = ""  # `GET`, `GET|POST`, `WEBSOCKET` or ANY_METHOD; empty without a URL.
    url: str = ""  # Parameters read `{id}`, and `{rest*}` where they may hold slashes.
    trust: str = ""  # Suggested: a key of TRUST_LEVELS.
    group: str = ""
    before: tuple[Before, ...] = ()  # Outermost first.


class Fetch(Struct, frozen=True, kw_only=True):
    """A front end's request whose URL is written out, and the route that answers it."""

    file: str
    line: int
    symbol: str  # The top-level declaration around it; empty if there is none.
    method: str
    url: str
    entrance: str  # A `Detected.name`.


class Detection(Struct, frozen=True):
    entrances: tuple[Detected, ...] = ()  # Group by group, those most worth a look first.
    fetches: tuple[Fetch, ...] = ()
    unreadable: tuple[str, ...] = ()  # Files that may hold more.
