"""Sets the imports that the map is first drawn from against grimp's graph of Django."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from bench import fetch, table
from bench.corpora import CORPORA, repository
from coherence.code.python.layout import module_path
from coherence.structure.atlas import Atlas

GRIMP = "grimp==3.21"
_SCRIPT = """
import grimp, json
graph = grimp.build_graph("django", cache_dir=None)
print(json.dumps({m: sorted(graph.find_modules_directly_imported_by(m)) for m in graph.modules}))
"""
Edge = tuple[str, str]


def main() -> None:
    root = repository(CORPORA["django"])
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        with closing(Atlas(root)) as atlas:
            owners = atlas.components().owners
            drawn = {(i.source, i.target) for i in atlas.map().interfaces if i.kind == "import"}
            sites = {(site.file, site.target) for pair in drawn for site in atlas.sites(*pair)}
            files = [path for path in atlas.tree.followed if path.endswith(".py")]
            ours = {(path, i.target) for path in files for i in atlas.graph.imports_of(path)}
    theirs = _grimp(root, files)
    across = {(a, b) for a, b in theirs if a in owners and b in owners and owners[a] != owners[b]}
    compared = {
        "One file imports another": (ours, theirs),
        "… at a site of an interface": ({s for s in sites if s[0].endswith(".py")}, across),
        "Interfaces": (drawn, {(owners[a], owners[b]) for a, b in across}),
    }
    rows = [(what, len(a & b), len(a - b), len(b - a)) for what, (a, b) in compared.items()]
    print(table.markdown(("", "Both", "Coherence only", "grimp only"), rows))
    if differences := sorted({edge for a, b in compared.values() for edge in a ^ b}):
        sys.exit("\n".join(f"Differs: {source} -> {target}" for source, target in differences))


def _grimp(root: Path, files: list[str]) -> set[Edge]:
    python = fetch.python_environment(GRIMP) / "bin/python"
    graph = json.loads(subprocess.check_output([python, "-B", "-c", _SCRIPT], cwd=root))
    paths = {module_path(path).replace("/", "."): path for path in files}
    return {(paths[module], paths[to]) for module, targets in graph.items() for to in targets}


if __name__ == "__main__":
    main()
