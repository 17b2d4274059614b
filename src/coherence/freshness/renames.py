"""Where a file that is gone has moved to."""

import os
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from coherence.freshness.lines import lines_of, split
from coherence.freshness.store import View
from coherence.workspace.listing import Exclusions, list_files
from coherence.workspace.snapshots import LARGEST, Snapshots, version_of

_MOST_CANDIDATES = 300
_ALIKE = 0.5  # As for git.


class Renames:
    def __init__(self, snapshots: Snapshots) -> None:
        self._snapshots = snapshots
        self._files = cache(lambda top: list_files(Path(top), Exclusions(Path(top), ())))

    def find(self, top: str, view: View, gone_at: float) -> str | None:
        """The likest file that has changed since, or that a moved folder holds under its name."""
        old, name = lines_of(self._snapshots, view.known), os.path.basename(view.path)
        ranked = []
        for path in self._files(top):
            with suppress(OSError):
                status = os.stat(absolute := f"{top}/{path}")
                changed = status.st_ctime
                if os.path.basename(path) == name:
                    changed = max(changed, os.stat(os.path.dirname(absolute)).st_ctime)
                if changed >= view.at - 0.01 and 0 < status.st_size <= LARGEST:
                    ranked.append((abs(changed - gone_at), absolute))
        best, likeness = None, _ALIKE
        for _, path in sorted(ranked)[:_MOST_CANDIDATES]:
            with suppress(OSError):
                if version_of(content := Path(path).read_bytes()) == view.known:
                    return path
                lines = split(content.decode("utf-8-sig", "replace"))
                matcher = SequenceMatcher(
                    None, list(filter(None, old or ())), [*filter(None, lines)]
                )
                if old and (ratio := matcher.quick_ratio()) > likeness:
                    best, likeness = path, ratio
        return best
