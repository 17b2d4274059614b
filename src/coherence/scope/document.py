"""The page's HTML, its files, and the JSON that it is sent."""

import base64
import re
import secrets
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath
from posixpath import normpath
from typing import Any, NamedTuple

import msgspec

from coherence.model.quoting import visible, with_texts
from coherence.scope.views.registry import VIEWS

_PAGE = Path(__file__).with_name("page")
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
# With Trusted Types and no policy, the browser refuses to turn any string into markup.
_POLICY = (
    "default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; img-src data:{1}; "
    "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_RELATIVE_IMPORT = re.compile(r"""(?<=from ")\.[^"]+|(?<=import\(`)\.[^`]+""")
_visible = lru_cache(1 << 14)(visible)


class Document(NamedTuple):
    html: str
    policy: str


def shown(value: object) -> Any:
    """Everything that reaches a page goes through here."""
    return with_texts(value, _visible)


@cache
def files() -> dict[str, str]:
    found = (path for path in sorted(_PAGE.rglob("*")) if path.suffix in MEDIA_TYPES)
    return {path.relative_to(_PAGE).as_posix(): path.read_text(encoding="utf-8") for path in found}


def live_page(actions: list[str]) -> Document:
    """`actions` are those that its reader may take."""
    nonce = secrets.token_urlsafe(16)
    script = f'<script type="module" nonce="{nonce}" src="page/app.js"></script>'
    own = " 'self'"
    policy = f"{_POLICY.format(nonce, own)}; connect-src 'self'; frame-ancestors 'none'"
    return Document(_html(nonce, "", script, {"actions": actions}), policy)


def snapshot_page(held: Mapping[str, object]) -> str:
    nonce = secrets.token_urlsafe(16)
    modules = {
        f"scope/{name}": _data_url(name, _with_mapped_imports(name, text))
        for name, text in files().items()
        if name.endswith(".js")
    }
    rules = _POLICY.format(nonce, "")
    policy = f'<meta http-equiv="Content-Security-Policy" content="{rules}">'
    scripts = (
        f'<script type="importmap" nonce="{nonce}">{_inert({"imports": modules})}</script>\n'
        f'<script type="module" nonce="{nonce}">import "scope/app.js";</script>'
    )
    return _html(nonce, policy, scripts, {"snapshot": held, "actions": []})


def _html(nonce: str, policy: str, scripts: str, start: Mapping[str, object]) -> str:
    views = (view for view in VIEWS.values() if view.is_held or "snapshot" not in start)
    tabs = [{"key": view.key, "title": view.title} for view in views if view.title]
    styles = "\n".join(text for name, text in files().items() if name.endswith(".css"))
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">{policy}
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Scope</title>
<link rel="icon" href="{_data_url("icon.svg", files()["icon.svg"])}">
<style nonce="{nonce}">{styles}</style>
<script type="application/json" id="start">{_inert({"tabs": tabs, **start})}</script>
{scripts}
</head>
<body><noscript>Scope needs JavaScript.</noscript><div id="app"></div></body>
</html>
"""


def _with_mapped_imports(name: str, text: str) -> str:
    """A module at a `data:` address has no folder to import from."""
    folder = PurePosixPath("scope", name).parent
    return _RELATIVE_IMPORT.sub(lambda match: normpath(folder / match[0]), text)


def _data_url(name: str, text: str) -> str:
    media_type = MEDIA_TYPES[PurePosixPath(name).suffix]
    return f"data:{media_type};base64,{base64.b64encode(text.encode()).decode()}"


def _inert(value: object) -> str:
    """JSON that cannot end the element that holds it."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")
