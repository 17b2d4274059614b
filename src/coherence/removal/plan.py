"""What an uninstall will do. Working it out changes nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from coherence.model.problems import CoherenceError
from coherence.workspace.deleting import delete


class Step(NamedTuple):
    place: Path
    what: str
    take: Callable[[], object]


class Plan:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.kept: list[str] = []  # What stays on purpose, and how to remove it.
        self.problems: list[str] = []

    def add(self, place: Path, what: str, take: Callable[[], object]) -> None:
        if not any((step.place, step.what) == (place, what) for step in self.steps):
            self.steps.append(Step(place, what, take))

    def delete(self, path: Path, what: str) -> None:
        if path.exists() or path.is_symlink():
            self.add(path, what, partial(delete, path))

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """One file that cannot be read or written does not keep the rest in place."""
        try:
            yield
        except (CoherenceError, OSError) as error:
            self.problems.append(str(error))

    def carry_out(self) -> None:
        for step in self.steps:
            with self.attempt():
                step.take()
