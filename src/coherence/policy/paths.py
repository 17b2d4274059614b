"""Tells a path from other code, and gives the patterns that match what it names."""

import posixpath
import re
from collections.abc import Collection
from pathlib import Path

_PATH = re.compile(r"(~/)?[\w.*/+-][\w.*/@+()\[\] -]*")
_WELL_KNOWN = re.compile(
    r"\.env(\.[\w.]+)?|\.(envrc|npmrc|pypirc|netrc|dev\.vars)|[\w-]+\.lockb?|[\w-]+-lock\.(json|yaml)"
)
# Not `.env.*`, which would deny `.env.example` too.
_ENV_FILES = ("", ".local", ".*.local", ".development", ".staging", ".production")


def patterns_of(text: str, top: Path, folder: str, files: Collection[str]) -> list[str]:
    """Empty if it may be no path, as `process.env`. `folder` is that of the file of rules."""
    if not _PATH.fullmatch(text) or ".." in text.split("/") or not text.strip("./*~ "):
        return []
    anywhere = f"/{_escaped(folder)}/**/" if folder else "**/"
    if text in (".env*", ".env.*"):
        return [f"{anywhere}.env{ending}" for ending in _ENV_FILES[text == ".env.*" :]]
    is_folder = text.endswith(("/", "/*", "/**"))
    name = re.sub(r"(/\*{0,2})+\Z", "", text).removeprefix("./").removeprefix("/")
    below = "/**" if is_folder else ""
    if text.startswith("~/"):
        return [_escaped(name) + below]
    # The part before any star says whether the path starts at the file of rules.
    fixed = posixpath.dirname(name.partition("*")[0]) if "*" in name else name
    if _WELL_KNOWN.fullmatch(text):
        return [anywhere + name]
    for start in (folder, "") if "/" in name else (folder,):
        if fixed and _exists(top / start / fixed):
            below = "/**" if (top / start / name).is_dir() else below
            return [f"/{_escaped(posixpath.join(start, name))}{below}"]
    if text.startswith("/") or " " in name:
        return []
    if text.startswith("./"):
        return [f"/{_escaped(posixpath.join(folder, name))}{below}"]
    is_glob = "*" in name and ("/" in name or bool(re.fullmatch(r"\*[\w-]*(\.\w+)+", name)))
    within = (f"/{file}" for file in files if not folder or file.startswith(f"{folder}/"))
    is_listed = bool(re.search(r"[./]", name)) and any(f"/{name}/" in f"{f}/" for f in within)
    if is_folder or is_glob or is_listed:
        return [anywhere + _escaped(name.removeprefix("**/")) + below]
    return []


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # A name too long for the file system.
        return False


def _escaped(path: str) -> str:
    return re.sub(r"[()\[\]]", r"\\\g<0>", path)
