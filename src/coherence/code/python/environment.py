"""Finds the virtual environment that holds a project's dependencies."""

import os
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from coherence.workspace.git import in_main_checkout
from coherence.workspace.registry import top_of

_USUAL = (".venv", "venv", "env")


def find_environment(
    root: Path, named: str | None, scope: str = "", homes: Collection[str] = ()
) -> Path | None:
    """The project's own, else its main checkout's, else the one that is active."""
    found = _candidates(root, named, scope, tuple(homes), _active())
    return next((each for each in found if os.access(f"{each}/bin/python", os.F_OK)), None)


@lru_cache(maxsize=256)  # Each hook asks several times.
def _candidates(
    root: Path, named: str | None, scope: str, homes: tuple[str, ...], active: tuple[str, ...]
) -> list[Path]:
    checkouts = (root, top_of(root), in_main_checkout(root))
    names = [f"{scope or '.'}/.venv", *_USUAL, *(f"{folder}/.venv" for folder in homes)]
    return _environments(dict.fromkeys(checkouts), named, names, active)


def program_folders(folders: Iterable[Path], named: str | None) -> list[Path]:
    """Where the environments in these folders keep their programs, the preferred one first."""
    return [each / "bin" for each in _environments(folders, named, _USUAL, _active())]


def _environments(
    folders: Iterable[Path], named: str | None, names: Sequence[str], active: Iterable[str]
) -> list[Path]:
    """One that the config names is the only one."""
    if named:
        return [folder / named for folder in folders]
    return [*(folder / name for folder in folders for name in names), *map(Path, active)]


def _active() -> tuple[str, ...]:
    return tuple(filter(None, map(os.getenv, ("VIRTUAL_ENV", "CONDA_PREFIX"))))
