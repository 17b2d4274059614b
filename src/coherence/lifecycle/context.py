"""What a feature is given beside the event."""

import os
from functools import cached_property
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, NamedTuple

from coherence.enforcement.project import Project
from coherence.freshness.repository import Repository
from coherence.lifecycle.calls import Call
from coherence.lifecycle.ledger import Ledger
from coherence.weakening.watch import Watch
from coherence.workspace.config import Config
from coherence.workspace.live_config import LiveConfig
from coherence.workspace.state import State

if TYPE_CHECKING:
    from coherence.journal.index import Index


class Outcome(NamedTuple):
    """Of the tool call that has just ended."""

    began: float
    written: tuple[str, ...] = ()  # The actor's own changes and deletions, from the root.
    new: tuple[str, ...] = ()  # Files that came meanwhile, by anyone's doing,
    gone: tuple[str, ...] = ()  # and those that went.


class Context:
    """Each part is made on first use. Hold `lock` to use `project`, `ledger` or `outcome`."""

    is_strangers = False  # If so, none of the project's text may reach an agent.

    def __init__(self, root: Path, stays: bool = False, outer: "Context | None" = None) -> None:
        """`outer` is the registry's, for an adopted folder."""
        self.root = root
        self.lock: RLock = outer.lock if outer else RLock()
        self.outer_call: Call | None = None  # The registry's record of the call that has ended.
        self._outer = outer
        self.outcome = Outcome(0)
        self.told_of_lapse: set[str] = set()  # Actors, while the state cannot note what was said.
        self._stays = stays
        self._config = LiveConfig(root)
        self._making = RLock()
        self._state: State | None = None
        self._index: Index | None = None

    @property
    def config(self) -> Config:
        return self._config.read()[0]

    @property
    def state(self) -> State:
        if self._outer:
            return self._outer.state
        with self._making:
            self._state = self._state or State(self.root)
            return self._state

    @property
    def journal(self) -> "Index":
        from coherence.journal.index import Index

        with self._making:
            self._index = self._index or Index(self.root, watch=self._stays and not self._outer)
        self._index.refresh()
        return self._index

    @cached_property
    def project(self) -> Project:
        project = Project(self.root, self._outer.project.search if self._outer else None)
        if self._stays:
            project.watch()
        return project

    @cached_property
    def repository(self) -> Repository:
        return self._outer.repository if self._outer else Repository(self.root, self._stays)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.project, self.state)

    @cached_property
    def weakenings(self) -> Watch:
        return Watch(self.project, self.state)

    @property
    def is_in_use(self) -> bool:
        return "project" in self.__dict__

    def relative(self, path: str) -> str | None:
        real = Path(os.path.realpath(path))
        return real.relative_to(self.root).as_posix() if real.is_relative_to(self.root) else None

    def close(self) -> None:
        if "repository" in self.__dict__ and not self._outer:
            self.repository.close()
        for part in filter(None, (self.__dict__.get("project"), self._index, self._state)):
            part.close()
