"""A saved login, and how to tell that a page wants one."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

import msgspec
from msgspec import Struct

from coherence.edits.pixels.hosts import LOOPBACK, is_loopback, origin_of
from coherence.model.problems import InputError
from coherence.model.quoting import quoted

_LOGIN_PATH = re.compile(
    r"/([\w-]+[-_])?(log[-_]?in|logon|sign[-_]?(in|on|up))(\.\w+)?(/|$)"
    r"|/(register|authori[sz]e|authenticate|anmeld(en|ung)|sessions?/new|openid-connect/auth"
    r"|(reset|forgot)[-_]?password)/?$"
    r"|^(/[a-z]{2}(-[a-z]{2})?)?/(o?auth2?|sso|saml2?|oidc)(/start)?/?$",
    re.IGNORECASE,
)
_PROVIDER = re.compile(
    r"^(accounts?|auth|id|identity|login|signin|sso)\.|\.(auth0|okta|clerk|authkit|amazoncognito)\."
    r"|[?&](client_id|redirect_uri|SAMLRequest)="
)
_SHORTEST_SECRET = 8


class _Cookie(Struct, rename="camel"):
    name: str
    value: str
    domain: str
    path: str = "/"
    expires: float = -1
    http_only: bool = False
    secure: bool = False
    same_site: Literal["Strict", "Lax", "None"] = "Lax"


class _Item(Struct):
    name: str
    value: str


class _Origin(Struct):
    origin: str
    localStorage: list[_Item] = []
    indexedDB: list[dict[str, Any]] = []


class Login(Struct):
    """Playwright's storage state."""

    cookies: list[_Cookie]
    origins: list[_Origin] = []

    def state_at(self, base_url: str) -> Any:
        """With all that was saved for loopback moved to where the pages are served now."""
        cookies = [
            msgspec.structs.replace(cookie, domain=domain)
            for cookie in self.cookies
            for domain in (LOOPBACK[:2] if _is_own(cookie.domain) else [cookie.domain])
        ]
        ours = _Origin(origin_of(base_url))
        others = []
        for origin in self.origins:
            if is_loopback(urlsplit(origin.origin).hostname or ""):
                ours.localStorage += origin.localStorage
                ours.indexedDB += origin.indexedDB
            else:
                others.append(origin)
        origins = [o for o in (ours, *others) if o.localStorage or o.indexedDB]
        return msgspec.to_builtins(Login(cookies, origins))

    def secrets(self) -> list[str]:
        """The longest first, because one may hold another."""
        values = [cookie.value for cookie in self.cookies]
        values += [item.value for origin in self.origins for item in origin.localStorage]
        found = {*values, *map(unquote, values), *_tokens([o.indexedDB for o in self.origins])}
        found.update(_tokens(list(found)))
        return sorted((v for v in found if len(v) >= _SHORTEST_SECRET), key=lambda v: (-len(v), v))


def read_login(root: Path, name: str | None) -> Login:
    if name is None:
        return Login([])
    try:
        return msgspec.json.decode((root / name).read_text(encoding="utf-8-sig"), type=Login)
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
    except (ValueError, msgspec.DecodeError):  # Its message could quote the file.
        cause = "is not a Playwright storage-state file"
    raise InputError(f"`ui.loginState` names {quoted(name)}, which {cause}. Save the login again.")


def is_login_path(url: str) -> bool:
    parts = urlsplit(url)
    return any(_LOGIN_PATH.search(path.partition("?")[0]) for path in (parts.path, parts.fragment))


def is_among_logins(path: str) -> bool:
    """A password form at an address such as `/auth/admin` is that page's own."""
    return re.match(r"(/#)?/(o?auth2?|sso)/", path, re.IGNORECASE) is not None


def is_identity_provider(url: str) -> bool:
    return is_login_path(url) or bool(_PROVIDER.search(url.partition("://")[2]))


def _is_own(domain: str) -> bool:
    return domain.strip(".[]") in LOOPBACK


def _tokens(values: object) -> Iterator[str]:
    """The parts of stored JSON that look like keys: long, and with a digit."""
    return (word for word in re.findall(r"[\w.+/=-]{16,}", str(values)) if re.search(r"\d", word))
