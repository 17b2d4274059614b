"""Finds the virtual environment that holds a project's dependencies."""

import os
from collections.abc import Collection
from pathlib import Path

from coherence.workspace.git import in_main_checkout
from coherence.workspace.root import worktree_top


def find_environment(
    root: Path, named: str | None, scope: str = "", homes: Collection[str] = ()
) -> Path | None:
    """The project's own, else its main checkout's, else the one that is active."""
    names = [named] if named else [f"{scope or '.'}/.venv", ".venv", "venv", "env"]
    if not named:
        names += [f"{folder}/.venv" for folder in homes]
    checkouts = (root, Path(worktree_top(str(root)) or root), in_main_checkout(root))
    candidates = [os.path.join(home, n) for home in dict.fromkeys(checkouts) for n in names]
    if not named:
        candidates += filter(None, (os.environ.get("VIRTUAL_ENV"), os.environ.get("CONDA_PREFIX")))
    return next((Path(f) for f in candidates if os.access(f"{f}/bin/python", os.F_OK)), None)
