"""A repository's worktrees, read from git's own folder without the cost of starting git."""

import os
from contextlib import suppress
from pathlib import Path


def list_worktrees(common: Path | None) -> dict[str, str]:
    """The top of each, as `git worktree list` has them, with its own git folder."""
    if common is None:
        return {}
    found = {str(common.parent): str(common)} if common.name == ".git" else {}
    with suppress(OSError):
        for name in os.listdir(f"{common}/worktrees"):
            entry = f"{common}/worktrees/{name}"
            with suppress(OSError), open(f"{entry}/gitdir", "rb", buffering=0) as file:
                link = os.path.join(entry, os.fsdecode(file.read().rstrip(b"\n")))
                found[os.path.dirname(os.path.normpath(link))] = entry
    return found
