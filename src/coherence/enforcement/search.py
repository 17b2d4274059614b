"""A tree and its code, kept current for the one or several projects that search it."""

import posixpath
import time
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple, Protocol

from coherence.code.codebase import Codebase, is_code
from coherence.code.corpus import Changes
from coherence.code.module_graph import ModuleGraph
from coherence.code.targets import Target
from coherence.workspace.config import Config, load_config
from coherence.workspace.registry import top_of
from coherence.workspace.tree import Tree

_ONE_EVENT_SECONDS = 0.01  # Less than it takes a hook to start.
_GRAPH_STEP = 100  # Files per step of background work, so that a hook never waits long.


class Update(NamedTuple):
    paths: set[str]
    came_or_went: list[str]
    changes: list[Changes]
    reimported: set[str]  # The files whose imports may now differ.


class Member(Protocol):
    def open(self) -> None:
        """Starts afresh on the search's present tree and code."""

    def take_in(self, update: Update) -> None: ...

    def targets(self) -> Iterable[Target]: ...

    def catch_up(self) -> object: ...


class Search:
    def __init__(
        self,
        root: Path,
        ignore: Collection[str],
        python_environment: str | None,
        homes: Collection[str] = (),
    ) -> None:
        """`homes` are the folders of the projects below its root."""
        self.root = root
        self.members: list[Member] = []
        self.code_changes = 0  # Grows whenever some code has changed.
        self._settings = ignore, python_environment, homes
        self._watching = False
        self._looked: float
        self._open()

    @property
    def is_complete(self) -> bool:
        return all(references.is_complete for references in self.code.loaded.values())

    def close(self) -> None:
        self.code.close()
        self.tree.close()

    def watch(self) -> None:
        """For a process that stays: learn of changes from file events."""
        self._watching = True
        self.tree.watch()

    def refresh(self, thorough: bool = False) -> None:
        try:
            changed = self.tree.refresh(thorough)
            if not changed and time.monotonic() < self._looked + _ONE_EVENT_SECONDS:
                return
            self._looked = time.monotonic()
            came_or_went = [p for p in changed if (p in self._present) != (p in self.tree.followed)]
            self._present ^= set(came_or_went)
            code = set(filter(is_code, changed))
            reimported = self.modules.update(code, came_or_went)
            update = Update(changed, came_or_went, self.code.update(code), reimported)
            self.code_changes += bool(code)
            if changed or any(change.everything for change in update.changes):
                for member in self.members:
                    member.take_in(update)
        except BaseException:
            self.close()  # A change was seen and only partly taken in.
            self._open()
            raise

    def drop_unused(self) -> None:
        wanted = {target for member in self.members for target in member.targets()}
        for references in self.code.loaded.values():
            references.keep_only(wanted)

    def expect_edit(self, path: str) -> None:
        for references in self.code.loaded.values():
            references.rehearse(path)

    def work_ahead(self) -> bool:
        """Does one step of what a later hook would otherwise wait for. True while more remains."""
        if not self._watching:
            self.watch()
            self.refresh()
            return True
        loaded = self.code.loaded.values()
        if any(found.corpus.graph.read_some(_GRAPH_STEP) for found in loaded):
            return True
        if waiting := next((found for found in loaded if not found.is_complete), None):
            waiting.catch_up_a_little()
            for member in self.members:
                member.catch_up()
        return waiting is not None

    def _open(self) -> None:
        ignore, python_environment, homes = self._settings
        self.tree = Tree(self.root, ignore)
        if self._watching:
            self.tree.watch()
        self.code = Codebase(self.tree, python_environment, homes)
        self.modules = ModuleGraph(self.tree, homes)
        self._present: set[str] = set()
        self._looked = 0.0  # When the environments, which no file event covers, were last seen.
        for member in self.members:
            member.open()


def own_search(root: Path, config: Config) -> Search:
    """For a project that shares none."""
    top = root if config.references == "project" else top_of(root)
    if top == root:
        return Search(root, config.ignore, config.python_environment, config.projects)
    home = root.relative_to(top).as_posix()
    environment = config.python_environment and posixpath.join(home, config.python_environment)
    return Search(top, load_config(top)[0].ignore, environment, [home])
