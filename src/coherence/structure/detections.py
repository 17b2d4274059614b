"""Spares a command the detection of entrances when no file has changed since the last one."""

from contextlib import suppress
from pathlib import Path

from coherence.code.file_cache import digest, edition, is_settled, project_cache, write_cache
from coherence.structure.detect.detector import Detector
from coherence.structure.detect.model import Detection
from coherence.workspace.sealed import read_sealed, sealed
from coherence.workspace.tree import Tree


def remembered(detector: Detector, tree: Tree, test_folders: frozenset[str]) -> Detection:
    file = project_cache(tree.root) / "entrances.msgpack"
    editions = edition(), edition(Path(__file__).parent / "detect")
    key = repr((editions, digest(tree, lambda _: True), sorted(test_folders)))
    if (stored := read_sealed(file, tuple[str, Detection])) and stored[0] == key:
        return stored[1]
    is_kept = is_settled(tree.mark)
    detection = detector.detect()
    if is_kept:
        with suppress(UnicodeEncodeError):
            write_cache(file, sealed((key, detection)))
    return detection
