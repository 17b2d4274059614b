"""What a feature is given beside the event."""

import os
from functools import cached_property
from pathlib import Path
from threading import RLock

from coherence.enforcement.project import Project
from coherence.lifecycle.ledger import Ledger
from coherence.workspace.state import State


class Context:
    """Each part is made on first use. Hold `lock` to use any of them."""

    def __init__(self, root: Path, stays: bool = False) -> None:
        self.root = root
        self._stays = stays
        self.lock = RLock()

    @cached_property
    def project(self) -> Project:
        project = Project(self.root)
        if self._stays:
            project.watch()
        return project

    @cached_property
    def state(self) -> State:
        return State(self.root)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.project, self.state)

    @property
    def is_in_use(self) -> bool:
        return "project" in self.__dict__

    def relative(self, path: str) -> str | None:
        real = Path(os.path.realpath(path))
        return real.relative_to(self.root).as_posix() if real.is_relative_to(self.root) else None

    def close(self) -> None:
        for name in ("project", "state"):
            if part := self.__dict__.pop(name, None):
                part.close()
        self.__dict__.pop("ledger", None)
