"""Finds `ignore` entries that leave nothing out, which are usually misspelled."""

import os
from collections.abc import Iterator
from pathlib import Path

from coherence.model.problems import Problem
from coherence.model.quoting import quoted
from coherence.model.spelling import suggest
from coherence.workspace.config import Config, config_problem
from coherence.workspace.git import git, ignored, is_repository, split_paths
from coherence.workspace.listing import FOREIGN_FOLDERS, Exclusions, list_files


def idle_ignore_entries(root: Path, config: Config) -> Iterator[Problem]:
    entries = {entry: entry.removeprefix("./").strip("/") for entry in config.ignore}
    absent = {
        entry: path
        for entry, path in entries.items()
        if path not in FOREIGN_FOLDERS and not os.path.lexists(root / path)
    }
    names = _names_in_tree(root) if absent else set()
    for entry, path in absent.items():
        matches_anywhere = "/" not in entry.rstrip("/") and path in names
        if not matches_anywhere and not _git_ignores(root, path):
            otherwise = "Remove it, or write a name or a path from the root. Globs are not read."
            yield config_problem(
                root,
                ("ignore", config.ignore.index(entry)),
                f"The `ignore` entry {quoted(entry)} matches nothing.",
                otherwise if "/" in path or "*" in path else suggest(path, names, otherwise),
            )


def _names_in_tree(root: Path) -> set[str]:
    paths = list_files(root, Exclusions(root, ()))
    if is_repository(root):
        options = ("--others", "--ignored", "--exclude-standard", "--directory")
        paths += split_paths(git(root, "ls-files", "-z", *options))
    return {name for path in paths for name in path.split("/")}


def _git_ignores(root: Path, path: str) -> bool:
    """Build output that is absent today is still worth an entry."""
    # A rule such as `dist/` covers an absent folder only when asked about something inside it.
    return ".." not in path.split("/") and bool(ignored(root, [path, f"{path}/file"]))
