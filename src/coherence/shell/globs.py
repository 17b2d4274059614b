"""Shell globs, matched against a path without looking at the disk."""

import glob
import os
from fnmatch import fnmatchcase


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text or 0 <= text.find("[") < text.rfind("]") - 1


def anchored(pattern: str, cwd: str | None) -> str:
    return os.path.normpath(os.path.join(glob.escape(cwd or "/"), pattern))


def matches(pattern: str, path: str, or_inside: bool = False) -> bool:
    """`**` spans folders, as in zsh and with bash's globstar."""
    names = path.split("/")
    reached = {0}
    for step in pattern.replace("[^", "[!").split("/"):
        if step == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _fits(step, names[at])}
        if not reached:
            return False
    return or_inside or len(names) in reached


def _fits(step: str, name: str) -> bool:
    if name.startswith(".") and not step.startswith("."):
        return False
    return len(step) < 1024 and fnmatchcase(name, step)
