"""Every framework's way to write a path, brought to one: `/users/{id}/{rest*}`."""

import re
from collections.abc import Iterable

from coherence.structure.detect.model import ANY_METHOD
from coherence.structure.detect.program import HOLE

METHODS = ("get", "post", "put", "patch", "delete", "head", "options")
UNKNOWN_PART = "{?}"
_ANGLED = re.compile(r"<(?:(\w+)(?:\([^)]*\))?:)?(\w+)>")
_BRACED = re.compile(r"\{(\w+):(\w+)\}")
_COLON = re.compile(r":(\w+)(?:\([^)]*\)|\{[^/]*\})?([*+?]?)|\{?\*(?!\})(\w*)\}?")
_GROUP = re.compile(r"\((?:\?P<(\w+)>)?((?:\\.|\[[^]]*\]|[^()\\])*)\)[?*+]?")


def join(*parts: str) -> str:
    """A closing slash is kept, since most frameworks tell it from none."""
    whole = "/" + "/".join(part for part in parts if part)
    return re.sub("/+", "/", whole).replace(HOLE, UNKNOWN_PART)


def from_angles(path: str) -> str:
    """Django's and Flask's `<int:id>`."""
    return _ANGLED.sub(lambda m: _parameter(m[2], m[1] == "path"), path)


def from_braces(path: str) -> str:
    """Starlette's `{rest:path}`."""
    return _BRACED.sub(lambda m: _parameter(m[1], m[2] == "path"), path)


def from_colons(path: str) -> str:
    """Express's and Hono's `:id` and `*`."""
    return _COLON.sub(
        lambda m: _parameter(m[1] or m[3] or "rest", not m[1] or m[2] in ("*", "+")), path
    )


def from_pattern(pattern: str) -> str:
    """A regular expression of Django's `re_path`."""

    def reduced(group: re.Match[str]) -> str:
        if not group[1] and group[2].startswith("?:"):
            return group[2][2:]
        return _parameter(group[1] or "value", group[2] in (".*", ".+"))

    count = 1
    while count:
        pattern, count = _GROUP.subn(reduced, pattern)
    plain = pattern.removeprefix("^").removesuffix("$").removesuffix(r"\Z").replace("/?", "/")
    return re.sub(r"\.[*+]", "{rest*}", plain).replace("\\", "")


def as_pattern(url: str) -> str:
    """A regular expression for the paths that it stands for."""
    pieces = re.split(r"(\{[^{}/]*\})", url)
    pieces[::2] = map(re.escape, pieces[::2])
    pieces[1::2] = [".*" if piece.endswith("*}") else "[^/]+" for piece in pieces[1::2]]
    return "".join(pieces)


def method_of(methods: Iterable[str]) -> str:
    return "|".join(dict.fromkeys(method.upper() for method in methods)) or ANY_METHOD


def _parameter(name: str, holds_slashes: bool) -> str:
    return f"{{{name}{'*' * holds_slashes}}}"
