"""Notices that an agent has read or written an artifact, which no file event tells."""

import time
from pathlib import Path

from coherence.freshness import report
from coherence.model.problems import Problem
from coherence.workspace.state import read_state
from coherence.workspace.tree import signature

_PAUSE = 0.5  # Seconds between two looks.
_SUMS = "SELECT count(*), total(at) FROM views UNION ALL SELECT count(*), total(at) FROM files"


class Readers:
    """It looks only once its view has been opened."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._paths: list[str] = []  # Git may ignore some, and then the tree does not watch them.
        self._seen: object = None
        self._next_look = 0.0

    def artifacts(self) -> tuple[list[report.Artifact], list[Problem]]:
        sums = read_state(self._root, _SUMS)  # First, so that a change meanwhile is noticed.
        found, problems = report.artifacts(self._root)
        self._paths = [each.path for each in found if each.readers]
        self._seen = sums, self._signatures()
        return found, problems

    def has_changed(self) -> bool:
        if self._seen is None or time.monotonic() < self._next_look:
            return False
        self._next_look = time.monotonic() + _PAUSE
        if self._seen == (read_state(self._root, _SUMS), self._signatures()):
            return False
        self._seen = None  # Until the page asks again: it may have left this view.
        return True

    def _signatures(self) -> list[object]:
        return [signature(self._root / path) for path in self._paths]
