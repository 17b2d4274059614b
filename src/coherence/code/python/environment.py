"""Finds the virtual environment that holds a project's dependencies."""

import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from coherence.workspace.git import in_main_checkout
from coherence.workspace.root import worktree_top

_USUAL = (".venv", "venv", "env")


def find_environment(
    root: Path, named: str | None, scope: str = "", homes: Collection[str] = ()
) -> Path | None:
    """The project's own, else its main checkout's, else the one that is active."""
    checkouts = (root, Path(worktree_top(str(root)) or root), in_main_checkout(root))
    names = [f"{scope or '.'}/.venv", *_USUAL, *(f"{folder}/.venv" for folder in homes)]
    found = _environments(dict.fromkeys(checkouts), named, names)
    return next((each for each in found if os.access(each / "bin/python", os.F_OK)), None)


def program_folders(folders: Iterable[Path], named: str | None) -> list[Path]:
    """Where the environments in these folders keep their programs, the preferred one first."""
    return [each / "bin" for each in _environments(folders, named, _USUAL)]


def _environments(folders: Iterable[Path], named: str | None, names: Sequence[str]) -> list[Path]:
    """One that the config names is the only one."""
    if named:
        return [folder / named for folder in folders]
    active = filter(None, map(os.getenv, ("VIRTUAL_ENV", "CONDA_PREFIX")))
    return [*(folder / name for folder in folders for name in names), *map(Path, active)]
