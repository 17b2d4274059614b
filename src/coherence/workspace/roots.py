"""Which project a folder belongs to, once a registry is taken into account."""

import os
from pathlib import Path

from coherence.model.problems import InputError, Problem
from coherence.model.quoting import quoted, shell_word
from coherence.workspace.config import load_config
from coherence.workspace.listing import Exclusions, list_files
from coherence.workspace.registry import holder_of, top_of
from coherence.workspace.root import CONFIG_NAME, find_root


def adopted_folders(root: Path) -> tuple[str, ...]:
    """Empty unless `root` is a registry's."""
    return load_config(root)[0].projects


def root_of(folder: Path) -> Path:
    top = top_of(folder.resolve())
    holder = holder_of(top, adopted_folders(top), str(folder))
    return top / holder if holder else Path(find_root(str(folder)))


def server_of(folder: Path) -> Path:
    """The root of the daemon that hears of events there."""
    top = top_of(folder.resolve())
    return top if adopted_folders(top) else Path(find_root(str(folder)))


def daemon_and_folder(root: Path) -> tuple[Path, str]:
    """Whose daemon checks a project, and the project's folder from there."""
    top = top_of(root)
    folder = root.relative_to(top).as_posix()
    return (top, folder) if folder != "." and folder in adopted_folders(top) else (root, ".")


def registry_problems(top: Path) -> list[Problem]:
    """Those of its own file, and each config below it that no event would ever reach."""
    config, problems = load_config(top)
    for path in list_files(top, Exclusions(top, config.ignore)):
        folder, _, name = path.rpartition("/")
        if name == CONFIG_NAME and folder not in ("", *config.projects) and (top / path).exists():
            word = shell_word("./" * folder.startswith("-") + folder)
            fix = f"Run `coherence adopt {word}`, or delete or `ignore` the file."
            problems.append(
                Problem(path, 1, "This folder is not listed, so it is not checked.", fix)
            )
    return problems


def from_root(root: Path, given: str, follow_links: bool = True) -> str:
    """A path from the current folder, else from the root. It need not exist yet."""
    tidied = os.path.realpath if follow_links else os.path.abspath
    here, rooted = (Path(tidied(base / given)) for base in (Path.cwd(), root))
    path = rooted if rooted.exists() and not here.exists() else here
    if not path.is_relative_to(root):
        raise InputError(f"{quoted(given)} is outside the project at {root}. Give a path in it.")
    return path.relative_to(root).as_posix()
