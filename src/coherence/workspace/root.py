"""Finds the project that a folder belongs to. The hook client imports this: only `os`."""

import os

CONFIG_NAME = "coherence.config.json"
RECORDS_FOLDER = ".coherence"


def ancestors(folder: str) -> list[str]:
    """The folder and those above it, as far as the top of its git worktree."""
    found = [os.path.realpath(folder)]
    while not os.path.exists(found[-1] + "/.git") and found[-1] != "/":
        found.append(os.path.dirname(found[-1]))
    return found


def worktree_top(folder: str) -> str | None:
    top = ancestors(folder)[-1]
    return top if os.path.exists(top + "/.git") else None


def marked_root(folder: str) -> str | None:
    """The nearest folder with a config or, failing that, with records."""
    folders = ancestors(folder)
    for marker in (CONFIG_NAME, RECORDS_FOLDER):
        for candidate in folders:
            if os.path.exists(f"{candidate}/{marker}"):
                return candidate
    return None


def find_root(folder: str) -> str:
    return marked_root(folder) or worktree_top(folder) or os.path.realpath(folder)


def served_from(folder: str) -> str:
    """Whose daemon to ask: that of a registry, which serves all that it lists, or the root's."""
    top = worktree_top(folder)
    try:
        with open(f"{top}/{CONFIG_NAME}", "rb") as config:
            # Parsing would cost every hook an import. The daemon sends a wrong guess on.
            if top and b'"projects"' in config.read().lower():
                return top
    except OSError:
        pass
    return find_root(folder)
