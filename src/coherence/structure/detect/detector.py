"""Detects a project's entrances, and again cheaply after a few files changed."""

from coherence.code.module_graph import ModuleGraph
from coherence.structure.detect.model import Detection


class Detector:
    def __init__(self, graph: ModuleGraph, test_folders: frozenset[str]) -> None:
        self._graph, self._test_folders = graph, test_folders

    def detect(self) -> Detection:
        """For the files as `graph.tree` last saw them. Refresh the tree and the graph first."""
        return Detection()
