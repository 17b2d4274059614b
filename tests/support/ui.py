"""The sample web applications of tests/cases/ui, as a user would have them."""

import os
import shutil
from pathlib import Path

from support.project import Project

CASES = Path(__file__).parents[1] / "cases/ui"
PACKAGES = Path(__file__).parents[2] / ".tools/ui"


def ui_app(tmp_path: Path, framework: str) -> Path:
    """A committed repository of the "next" or "vite" application, with its packages installed.

    The packages are hard links: replace such a file, never write into it.
    """
    root = shutil.copytree(CASES / framework, tmp_path / framework)
    install_packages(framework, root)
    return Project(root).commit().root


def install_packages(framework: str, folder: Path) -> None:
    installed = PACKAGES / framework / "node_modules"
    assert installed.is_dir(), f"Run `make .tools/ui/{framework}/.installed` first."
    folder.mkdir(parents=True, exist_ok=True)
    link = os.link if installed.stat().st_dev == folder.stat().st_dev else shutil.copy2
    shutil.copytree(installed, folder / "node_modules", symlinks=True, copy_function=link)
