"""Detects a project's entrances, and again cheaply after a few files changed."""

from collections import defaultdict
from collections.abc import Iterator

from coherence.code.module_graph import ModuleGraph
from coherence.structure.detect import fetches
from coherence.structure.detect.files import Files
from coherence.structure.detect.frameworks.registry import FRAMEWORKS
from coherence.structure.detect.model import Detected, Detection
from coherence.structure.detect.program import Program
from coherence.structure.detect.ranking import arranged
from coherence.structure.detect.survey import Survey

_LIBRARIES = frozenset(library for framework in FRAMEWORKS for library in framework.libraries)


class Detector:
    def __init__(self, graph: ModuleGraph, test_folders: frozenset[str]) -> None:
        words: dict[str, list[str]] = defaultdict(list, typescript=list(fetches.MARKS))
        for framework in FRAMEWORKS:
            if framework.language:
                words[framework.language] += (*framework.signs, *framework.marks)
        self._graph, self._files = graph, Files(graph, test_folders, words)
        self._detection: Detection | None = None

    def detect(self) -> Detection:
        """For the files as `graph.tree` last saw them. Refresh the tree and the graph first."""
        files = self._files
        if files.refresh() or self._detection is None:
            self._detection = None
            program = Program(self._graph, files.outline, _LIBRARIES)
            too_deep: set[str] = set()
            entrances = arranged(self._entrances(program, too_deep))
            is_served = any(entrance.kind == "route" for entrance in entrances)
            asking = files.spelling("typescript", fetches.MARKS if is_served else ())
            found = tuple(fetches.find_fetches(Survey(program, files, asking), entrances))
            self._detection = Detection(
                entrances, found, tuple(sorted(files.unreadable | too_deep))
            )
        return self._detection

    def _entrances(self, program: Program, too_deep: set[str]) -> Iterator[Detected]:
        files = self._files
        for each in FRAMEWORKS:
            if not each.libraries or files.spelling(each.language, each.signs):
                picked = files.spelling(each.language, each.marks) if each.marks else []
                try:
                    yield from each.detect(Survey(program, files, picked))
                except RecursionError:  # Generated code, nested hundreds deep.
                    too_deep.update(picked)
