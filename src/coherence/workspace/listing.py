"""Which files are the project's."""

import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from coherence.workspace.git import git, is_repository, split_paths
from coherence.workspace.root import RECORDS_FOLDER

# Never a project's own code, whether or not git ignores them.
FOREIGN_FOLDERS = frozenset(
    {".git", RECORDS_FOLDER, "node_modules", "site-packages", "__pycache__"}
)
# A folder holding one of these is a nested checkout or a virtual environment.
FOREIGN_MARKERS = frozenset({".git", "pyvenv.cfg"})


class Exclusions:
    """What is left out although git lists it: foreign folders and the config's `ignore`."""

    def __init__(self, root: Path, ignore: Iterable[str]) -> None:
        entries = [entry.removeprefix("./").rstrip("/") for entry in ignore]
        anchored = ["/" in entry.rstrip("/") for entry in ignore]
        self._root = root
        self._names = FOREIGN_FOLDERS | {e for e, a in zip(entries, anchored, strict=True) if not a}
        self._paths = {e.lstrip("/") for e, a in zip(entries, anchored, strict=True) if a}
        self._folders = {"": False}

    def covers(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return name in self._names or path in self._paths or self.covers_folder(folder)

    def covers_folder(self, folder: str) -> bool:
        if folder not in self._folders:
            self._folders[folder] = self.covers(folder) or any(
                os.access(f"{self._root}/{folder}/{marker}", os.F_OK) for marker in FOREIGN_MARKERS
            )
        return self._folders[folder]


def list_files(root: Path, exclusions: Exclusions) -> list[str]:
    """Root-relative paths. A tracked file that was deleted is still among them."""
    if is_repository(root):
        paths = split_paths(
            git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        )
    else:
        paths = list(walk_files(root, "", exclusions))
    return [path for path in paths if not exclusions.covers(path)]


def below(in_order: Sequence[str], folder: str) -> Sequence[str]:
    """Those of the sorted paths that lie in the folder."""
    return in_order[bisect_left(in_order, f"{folder}/") : bisect_left(in_order, f"{folder}0")]


def walk_files(root: Path, start: str, exclusions: Exclusions) -> Iterator[str]:
    """Files under a folder, and links to folders, which are not followed."""
    with os.scandir(root / start) as entries:
        for entry in entries:
            path = f"{start}/{entry.name}" if start else entry.name
            if not entry.is_dir(follow_symlinks=False):
                yield path
            elif not exclusions.covers_folder(path):
                yield from walk_files(root, path, exclusions)
