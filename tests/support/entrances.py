"""Detection as lines of text: `name -> handler [what runs first]`."""

from coherence.code.module_graph import ModuleGraph
from coherence.structure.detect.detector import Detector
from coherence.workspace.tree import Tree


class Detecting:
    def __init__(self, project):
        self._tree = Tree(project.root, ())
        self._graph = ModuleGraph(self._tree)
        self._detector = Detector(self._graph, frozenset({"tests", "test"}))
        self._present = set()

    def __call__(self):
        changed = self._tree.refresh()
        self._graph.update(changed, self._present ^ self._tree.followed.keys())
        self._present = set(self._tree.followed)
        return self._detector.detect()


def detect(project, files):
    return Detecting(project.write(files))()


def lines(detection):
    return {
        f"{each.name} -> {each.handler.name or each.handler.file}"
        + (f" [{' '.join(map(_short, each.before))}]" if each.before else "")
        for each in detection.entrances
    }


def _short(before):
    return before.symbol.name.rpartition(".")[2] or "inline"
