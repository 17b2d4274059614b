"""A config at the top of a repository that lists its adopted folders under `projects`."""

import os
import posixpath
from collections.abc import Collection, Iterator
from pathlib import Path

from coherence.model.quoting import quoted
from coherence.workspace.root import worktree_top


def top_of(folder: Path) -> Path:
    return Path(worktree_top(str(folder)) or folder)


def tidy(folder: str) -> str:
    return posixpath.normpath(folder.strip().replace("\\", "/"))


def is_within(path: str, folder: str) -> bool:
    """Both are from the same root, which is "."."""
    return folder in (".", path) or path.startswith(f"{folder}/")


def why_not_adoptable(top: Path, folder: str, others: Collection[str]) -> str:
    """Empty if it is."""
    if folder == ".":
        return "The top of the repository cannot be one of its own projects."
    if posixpath.isabs(folder) or not Path(os.path.realpath(top / folder)).is_relative_to(top):
        return f"{quoted(folder)} is not a path within the repository."
    if not (top / folder).is_dir() or (top / folder).resolve() != top / folder:
        return f"{quoted(folder)} is not a folder."
    for other in others:
        if other == folder:
            return f"{quoted(folder)} is adopted already."
        if is_within(folder, other) or is_within(other, folder):
            return f"{quoted(folder)} and the adopted {quoted(other)} lie one within the other."
    return ""


def sort_out(top: Path, listed: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each listed folder, with why it cannot be a project if it cannot."""
    accepted: list[str] = []
    for folder in map(tidy, listed):
        if not (fault := why_not_adoptable(top, folder, accepted)):
            accepted.append(folder)
        yield folder, fault


def holder_of(top: Path, folders: Collection[str], path: str) -> str | None:
    """The adopted folder that holds an absolute path."""
    inner = os.path.relpath(os.path.realpath(path), top)
    return next((folder for folder in folders if is_within(inner, folder)), None)


def address_from_top(folder: str, address: str) -> str:
    """Tells apart the invariants of adopted folders, whose own addresses may be equal."""
    return address if folder == "." else f"{folder}/{address.removeprefix('./')}"
