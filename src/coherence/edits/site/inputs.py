"""Which files of the user's worktree a build may need."""

import os
from pathlib import Path
from posixpath import dirname, join, normpath, relpath

from coherence.edits.site.contents import FOLDER, Contents, Hashes, Walk
from coherence.workspace.copies import ENVIRONMENT_MARKERS, LEFT_OUT, ignored_paths, is_large
from coherence.workspace.folders import cache_folder, state_home

_TOOL_STATE = LEFT_OUT | {".next", "next-env.d.ts", ".turbo", ".eslintcache", ".DS_Store"}
_IGNORED_NOISE = frozenset({"coverage", "test-results", "playwright-report", ".claude", ".idea"})
_OUTPUTS = ("dist", "out", "build")
_MOST_BYTES_IN_A_PACKAGE = 400_000_000


def is_tool_state(path: str, name: str) -> bool:
    """What tools keep for themselves. Each copy has its own, and the user's is never read."""
    return (
        name in _TOOL_STATE
        or name.endswith(".tsbuildinfo")
        or (name == ".tmp" and path.endswith("node_modules/.tmp"))
    )


def read_inputs(top: Path, app: str, note: Path) -> Contents:
    """Ignored files are among them, since generated code and a sibling's build usually are."""
    return _Inputs(top, app, Hashes(note)).contents()


class _Inputs(Walk):
    """No link leads out of the result, but to a Python environment: the target is taken in."""

    def __init__(self, top: Path, app: str, hashes: Hashes) -> None:
        super().__init__(top, self._is_unneeded, hashes)
        self._app = app
        self._ignored = ignored_paths(top)
        self._ours = {relpath(folder.resolve(), top) for folder in (cache_folder(), state_home())}
        self._places = {str(top): ""}  # Where each real folder is among the entries.
        self._leaving: list[tuple[str, str, bool]] = []
        self._within = ""  # The link being followed.

    def folder(self, prefix: str, is_installed: bool) -> None:
        here = f"{self.top}/{prefix}"
        if prefix and not is_installed and _is_environment(here):
            self.entries[prefix[:-1]] = ("link", os.path.realpath(here), 0)
        elif not prefix or is_installed or not _is_another_worktree(here):
            super().folder(prefix, is_installed)
        while not prefix and self._leaving:
            # Outermost first, so that links into a folder that is taken in stay links.
            self._leaving.sort(key=lambda link: (len(link[0]), link), reverse=True)
            self._take_in(*self._leaving.pop())

    def link(self, path: str, target: str, is_package: bool) -> None:
        reached = normpath(join(dirname(path), target))
        if reached.startswith(self._within) and not reached.startswith(("/", "..")):
            super().link(path, target, is_package)
        else:
            self._leaving.append((os.path.realpath(self.top / path), path, is_package))

    def _take_in(self, real: str, path: str, is_package: bool) -> None:
        target = Path(real)
        if known := next((f for f in (target, *target.parents) if str(f) in self._places), None):
            place = Path("/", self._places[str(known)], target.relative_to(known))
            super().link(path, relpath(place, f"/{dirname(path)}"), is_package)
        elif os.path.isfile(real) and os.access(real, os.R_OK):
            self.file(path, target.stat(), is_package=False)
        elif os.path.isdir(real) and not self.top.is_relative_to(target):
            is_unlimited = is_package or path.endswith("node_modules") or _is_environment(real)
            if is_unlimited or not is_large(target, _MOST_BYTES_IN_A_PACKAGE):
                self._places[real], self._within, self.entries[path] = path, f"{path}/", FOLDER
                self.folder(f"{path}/", is_package)

    def _is_unneeded(self, path: str, name: str) -> bool:
        if is_tool_state(path, name) or path in self._ours:
            return True
        if path not in self._ignored or name == "node_modules" or _is_environment(self.top / path):
            return False
        if name in _IGNORED_NOISE or name.endswith(".log"):
            return True
        if name in _OUTPUTS and dirname(path) == self._app:
            return True
        is_in_app = path.startswith(join(self._app, ""))
        if is_in_app or (self.top / path).with_name("package.json").exists():
            return is_large(self.top / path, _MOST_BYTES_IN_A_PACKAGE)
        return is_large(self.top / path)


def _is_environment(folder: str | Path) -> bool:
    return any(os.access(f"{folder}/{marker}", os.F_OK) for marker in ENVIRONMENT_MARKERS)


def _is_another_worktree(folder: str) -> bool:
    """A submodule also has a `.git` file, and is part of the project."""
    pointer = f"{folder}.git"
    if not os.path.isfile(pointer):
        return False
    return Path(os.fsdecode(Path(pointer).read_bytes()).strip()).parent.name == "worktrees"
