"""The paths and globs by which a record or a boundary names part of the project."""

import posixpath
import re
from functools import lru_cache

_GLOB = re.compile(r"[*?\[{]")
_LINES = re.compile(r"(:\d+([:-]\d+)?|#L\d+(-L?\d+)?)$")


def clean(pattern: str) -> str:
    """Root-relative with forward slashes, and without a line number. The root is "."."""
    return posixpath.normpath(_LINES.sub("", pattern.strip()).replace("\\", "/").lstrip("/"))


def is_glob(pattern: str) -> bool:
    return _GLOB.search(pattern) is not None


def anchor(pattern: str) -> str:
    """The path that every match is at or below."""
    found = _GLOB.search(pattern)
    return pattern[: found.start()].rpartition("/")[0] or "." if found else pattern


def at_and_above(path: str) -> list[str]:
    parts = path.split("/")
    return [*("/".join(parts[:n]) for n in range(len(parts), 0, -1)), "."]


def covers(pattern: str, path: str) -> bool:
    """Whether a clean pattern names the path or a folder above it."""
    above = at_and_above(path)
    if pattern in above:  # Also `app/[id]`, which is a folder although it looks like a glob.
        return True
    return is_glob(pattern) and any(map(_compiled(pattern).match, above[:-1]))


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> re.Pattern[str]:
    from wcmatch import glob  # Slow to import, and most records name plain paths.

    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.FORCEUNIX
    try:
        expressions, _ = glob.translate(pattern, flags=flags)
    except Exception:  # wcmatch does not export its error for braces that expand too far.
        expressions = []
    return re.compile("|".join(expressions) or "(?!)")
