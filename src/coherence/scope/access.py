"""Who may read the page, and who may act on it."""

import secrets
from collections.abc import Mapping
from typing import NamedTuple

from coherence.journal.records import PERSON
from coherence.scope.view import Action


class Visitor(NamedTuple):
    session: str
    agent: str
    is_person: bool

    def may(self, action: Action) -> bool:
        """As at the command line: an agent does nothing, and a script only what asks for no yes."""
        return self.is_person or (self.agent == "unknown" and not action.needs_confirming)


class Access:
    """A token is the first part of every path. A cookie would go to all servers on this host."""

    def __init__(self, port: int, caller: tuple[str, str]) -> None:
        """`caller` is the session and agent of whoever started it."""
        self._port = port
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        self._persons, self._callers = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self._ticket: str | None = secrets.token_urlsafe(24)
        self._visitors = {
            self._persons: Visitor(PERSON, PERSON, True),
            self._callers: Visitor(*caller, False),
        }

    def link(self, is_person: bool) -> str:
        return self._link(self._persons if is_person else self._callers)

    def browser_link(self) -> str:
        """Leads once to a person's link. Other users can read a browser's command line."""
        return self._link(self._ticket or "")

    def redeem(self, token: str) -> str | None:
        if not (self._ticket and _is_same(token, self._ticket)):
            return None
        self._ticket = None
        return f"/{self._persons}/"

    def visitor(self, token: str) -> Visitor | None:
        return next((who for own, who in self._visitors.items() if _is_same(token, own)), None)

    def is_from_here(self, method: str, headers: Mapping[str, str]) -> bool:
        """The Host keeps out a name rebound to this machine, and the Origin another site."""
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        is_same_site = origin == f"http://{host}" or (origin is None and method == "GET")
        return host in self._hosts and is_same_site

    def _link(self, token: str) -> str:
        return f"http://127.0.0.1:{self._port}/{token}/"


def _is_same(given: str, own: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), own.encode())
