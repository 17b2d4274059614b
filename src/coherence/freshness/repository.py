"""The worktrees in which files are followed, and the policy that holds for each path."""

import os
from pathlib import Path
from typing import NamedTuple

from coherence.freshness.lookout import Lookout
from coherence.freshness.policy import PEER_LISTS, Policy, Tracking, load_policy
from coherence.model.problems import Problem
from coherence.workspace.config import Config, Level
from coherence.workspace.git import common_folder, git, ignored
from coherence.workspace.listing import FOREIGN_FOLDERS, Exclusions
from coherence.workspace.live_config import LiveConfig
from coherence.workspace.registry import top_of
from coherence.workspace.snapshots import Snapshots
from coherence.workspace.tree import signature
from coherence.workspace.worktrees import list_worktrees

# A program that was sent to the background goes on writing these.
_OUTPUT = (".log", ".out", ".err", ".pid")


class Place(NamedTuple):
    path: str  # Absolute, with links followed.
    label: str  # From the top of its worktree. Of a link's two names, the more closely tracked.


class _Project:
    def __init__(self, root: Path) -> None:
        self._root, self._config = root, LiveConfig(root)
        self._kept: tuple[object, tuple[Config, Policy, list[Problem]]] | None = None

    def read(self) -> tuple[Config, Policy, list[Problem]]:
        config = self._config.read()[0]
        signed = [config, *(signature(f"{self._root}/{name}") for name in PEER_LISTS)]
        if self._kept is None or self._kept[0] != signed:
            self._kept = signed, (config, *load_policy(self._root, config))
        return self._kept[1]


class Repository:
    """Long-lived, and safe to share between threads. `now` gives what holds at this moment."""

    def __init__(self, root: Path, stays: bool = False) -> None:
        self.lookout = Lookout(stays)
        self.root, self.top, self.common = root, top_of(root), common_folder(root)
        self.snapshots = Snapshots(root)
        self._projects: dict[str, _Project] = {}

    def now(self) -> "Layout":
        return Layout(self)

    def close(self) -> None:
        self.lookout.close()

    def project(self, folder: str) -> tuple[Config, Policy, list[Problem]]:
        """`folder` is from the top, and empty for the top itself."""
        if folder not in self._projects:
            self._projects[folder] = _Project(self.top / folder)
        return self._projects[folder].read()


class Layout:
    """For one event. Paths in other worktrees follow this one's policy."""

    def __init__(self, repository: Repository) -> None:
        self.repository, self.top = repository, str(repository.top)
        self.worktrees = {self.top: "", **list_worktrees(repository.common)}
        self._config, self._policy, problems = repository.project("")
        self.problems = list(problems)
        own = str(repository.root).removeprefix(self.top)[1:]
        self._folders = tuple(f"{folder}/" for folder in {own, *self._config.projects} if folder)
        self._inner: dict[str, Policy] = {}

    def place(self, spelled: str, even_if_off: bool = False) -> Place | None:
        """None for what is outside the repository, or no part of a project."""
        path = os.path.realpath(spelled)
        if (label := self._label(path)) is None or os.path.isdir(path):
            return None
        if path != spelled and (other := self._label(os.path.normpath(spelled))):
            label = max(label, other, key=self.tracking)
        return Place(path, label) if even_if_off or self.level(label) != "off" else None

    def top_of(self, path: str) -> str | None:
        return max((t for t in self.worktrees if path.startswith(f"{t}/")), key=len, default=None)

    def tracking(self, label: str) -> Tracking:
        found = self._policy.of(label)
        if not label.startswith(self._folders):
            return found
        folder, policy = self._holder(label)
        inner = label.removeprefix(folder)
        return policy.of(inner, found) if policy.level != "off" else Tracking.NONE

    def level(self, label: str) -> Level:
        return (self._holder(label)[1] if label.startswith(self._folders) else self._policy).level

    def is_disposable(self, place: Place) -> bool:
        """Builds and the like, which git ignores, and logs that it lacks. This starts git."""
        if self.tracking(place.label):
            return False
        top = Path(self.top_of(place.path) or self.top)
        path = os.path.relpath(place.path, top)
        if path.lower().endswith(_OUTPUT):
            return not (self.repository.common and git(top, "ls-files", f":(literal){path}"))
        return Exclusions(top, ()).covers(place.label) or bool(ignored(top, [path]))

    def _holder(self, label: str) -> tuple[str, Policy]:
        folder = max((f for f in self._folders if label.startswith(f)), key=len)
        if folder not in self._inner:
            _, self._inner[folder], problems = self.repository.project(folder[:-1])
            self.problems += (Problem(folder + p.file, p.line, p.message, p.fix) for p in problems)
        return folder, self._inner[folder]

    def _label(self, path: str) -> str | None:
        if (top := self.top_of(path)) is None:
            return None
        label = path[len(top) + 1 :]
        is_text = label.encode(errors="ignore").decode() == label  # The database holds only such.
        return label if is_text and FOREIGN_FOLDERS.isdisjoint(label.split("/")) else None
