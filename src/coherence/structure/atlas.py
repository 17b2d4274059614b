"""Keeps a project's map: draws it, follows edits, and refines it a step at a time."""

from collections.abc import Callable, Iterable
from pathlib import Path

from coherence.spec.status import Status
from coherence.structure.model import Map, Progress, Site, View


class Atlas:
    """Writes only to the user's cache. Use it from one thread at a time.

    A live page calls `refresh` and `refine` in turn, and `map` when either says so.
    """

    def __init__(
        self, root: Path, watch: bool = False, report: Callable[[Progress], None] | None = None
    ) -> None:
        """`watch` uses file events in place of scans. `report` hears how long work is going."""
        raise NotImplementedError

    def refresh(self) -> set[str]:
        """Takes in edits to code, specs and the config. Returns the paths that changed."""
        raise NotImplementedError

    def map(self, view: View | None = None, statuses: Iterable[Status] = ()) -> Map:
        """The map as far as it is known. `statuses` are the caller's check of the invariants."""
        raise NotImplementedError

    def sites(self, source: str, target: str, view: View | None = None) -> list[Site]:
        """The sites of the interface between two components of that view."""
        raise NotImplementedError

    def refine(self, seconds: float = 0.1) -> bool:
        """Traces routes, then confirms sites, for about that long. True while more is left."""
        raise NotImplementedError

    def close(self) -> None:
        """Saves the cache and stops the language servers."""
        raise NotImplementedError
