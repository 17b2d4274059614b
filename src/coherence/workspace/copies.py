"""A throw-away copy of the working tree, for trying a change without touching the original."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from coherence.workspace.git import HOOK_VARIABLES, git, is_repository, split_paths
from coherence.workspace.processes import unwinding_on_signals
from coherence.workspace.registry import top_of
from coherence.workspace.root import RECORDS_FOLDER

LEFT_OUT = frozenset(
    {".git", RECORDS_FOLDER, "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
    | {".import_linter_cache", ".tach", ".cache", ".vite", ".vite-temp", ".vitest"}
)
ENVIRONMENT_MARKERS = frozenset({"pyvenv.cfg", "conda-meta"})
# What git ignores is copied up to this size, so that writing to it is harmless. More is linked.
_MOST_BYTES, _BYTES_PER_FILE = 40_000_000, 10_000
NO_REINSTALL = {
    "npm_config_verify_deps_before_run": "false",  # pnpm would reinstall through the links.
}
_SETTINGS = NO_REINSTALL | {
    "PYTHONDONTWRITEBYTECODE": "1",  # An edit of the same size and second would go unseen.
    "UV_NO_SYNC": "1",  # `uv run` would point the shared environment at the copy.
}


class Copy(NamedTuple):
    root: Path  # What stands for the root that was given.
    env: dict[str, str]  # The caller's environment, such that imports resolve to the copy.


@contextmanager
def throwaway_copy(root: Path, wanted: Callable[[str], bool] = bool) -> Iterator[Copy]:
    """The whole worktree as it stands, without `.git`. Run programs in it with `copy.env`.

    Environments, installed packages, `.env` files and large ignored folders are links to the
    originals. `wanted` picks files by their name.
    """
    root = root.resolve()
    top = top_of(root)
    with unwinding_on_signals(), tempfile.TemporaryDirectory(prefix="coherence-copy-") as folder:
        scratch = Path(folder).resolve()
        copier = _Copier(top, scratch / "tree" / top.name, scratch, wanted)
        copier.folder(top)
        make_site(scratch / "site", top, copier.copy)
        yield Copy(copier.moved(root), copy_environment(top, copier.copy, scratch / "site"))


def lend_packages(top: Path, worktree: Path) -> None:
    """Gives a new worktree each `node_modules` as links. Workspace packages lead to its own."""
    copier = _Copier(top, worktree, worktree, bool)
    for path in (path for path in copier.ignored if path.name == "node_modules" and path.is_dir()):
        own = copier.moved(path)
        if own.parent.is_dir() and own.parent.resolve() == own.parent and not os.path.lexists(own):
            copier.folder(path, is_installed=True)


class _Copier:
    def __init__(self, top: Path, copy: Path, scratch: Path, wanted: Callable[[str], bool]) -> None:
        self._wanted = wanted
        self.top, self.copy, self._scratch = top, copy, scratch
        self.ignored = {top / path for path in ignored_paths(top)}

    def moved(self, path: Path) -> Path:
        return _moved(path, self.top, self.copy)

    def folder(self, source: Path, is_installed: bool = False) -> None:
        self.moved(source).mkdir(parents=True)
        with os.scandir(source) as entries:
            names = [e.name for e in entries if self._wanted(e.name) or not e.is_file()]
        for path in map(source.joinpath, names):
            if path.name in LEFT_OUT or path == self._scratch:
                continue
            if path.is_symlink():  # A workspace package is a link, and must lead into the copy.
                link, target = self.moved(path), self.moved(Path(os.path.realpath(path)))
                is_inner = target.is_relative_to(self.copy)  # Relative, so the copy may be moved.
                link.symlink_to(os.path.relpath(target, link.parent) if is_inner else target)
            elif path.is_dir() and _holds_packages(path, is_installed):
                self.folder(path, is_installed=True)
            elif is_installed or self._is_shared(path):
                self.moved(path).symlink_to(path)
            elif path.is_dir():
                self.folder(path)
            elif path.is_file():
                shutil.copy2(path, self.moved(path))

    def _is_shared(self, path: Path) -> bool:
        if not os.access(path, os.R_OK):
            return True
        if any(os.path.exists(path / marker) for marker in ENVIRONMENT_MARKERS):
            return True
        return path in self.ignored and (path.name.startswith(".env") or is_large(path))


def ignored_paths(top: Path) -> set[str]:
    """A folder that git ignores whole stands for all that it holds."""
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    listed = split_paths(git(top, *listing)) if is_repository(top) else []
    return {path.removesuffix("/") for path in listed}


def _moved(path: Path, top: Path, copy: Path) -> Path:
    return copy / path.relative_to(top) if path.is_relative_to(top) else path


def _holds_packages(folder: Path, is_installed: bool) -> bool:
    name = folder.name
    return name == "node_modules" or (is_installed and (name.startswith("@") or name == ".bin"))


def is_large(path: Path, most_bytes: int = _MOST_BYTES) -> bool:
    inside = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
    sizes = (
        file.lstat().st_size + _BYTES_PER_FILE for file in (inside if path.is_dir() else [path])
    )
    return any(total > most_bytes for total in accumulate(sizes))


def make_site(site: Path, original: Path, copy: Path) -> None:
    """A folder for PYTHONPATH, with which an editable install of `original` imports `copy`."""
    site.mkdir()
    shutil.copyfile(Path(__file__).with_name("copy_site.py"), site / "sitecustomize.py")
    (site / "original").symlink_to(original)
    (site / "copy").symlink_to(copy)


def copy_environment(top: Path, copy: Path, site: Path) -> dict[str, str]:
    """The caller's, such that imports resolve to the copy. `site` is from `make_site`."""
    env = {
        name: text for name, text in os.environ.items() if name not in HOOK_VARIABLES
    } | _SETTINGS
    env["GIT_CEILING_DIRECTORIES"] = str(copy.parent)
    for name, first in (("PYTHONPATH", [site]), ("NODE_PATH", [])):
        given = [
            _moved(Path(entry), top, copy) for entry in env.get(name, "").split(os.pathsep) if entry
        ]
        if entries := [*first, *given]:
            env[name] = os.pathsep.join(map(str, entries))
    return env
