"""Sets the imports that the map is first drawn from against grimp's graph of Django."""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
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
UNEXPLAINED = "Unexplained"
Edge = tuple[str, str]  # From one file to another.


def main() -> None:
    root = repository(CORPORA["django"])
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        with closing(Atlas(root)) as atlas:
            owners = atlas.components().owners
            interfaces = {
                (i.source, i.target) for i in atlas.map().interfaces if i.kind == "import"
            }
            sites = (site for pair in interfaces for site in atlas.sites(*pair))
            drawn = {(site.file, site.target) for site in sites if site.file.endswith(".py")}
            files = [path for path in atlas.tree.followed if path.endswith(".py")]
            ours = {
                (path, found.target) for path in files for found in atlas.graph.imports_of(path)
            }
    theirs, seen = _grimp(root, files)
    classes: dict[str, list[Edge]] = defaultdict(list, {"Both": sorted(ours & theirs)})
    for edge in sorted(ours ^ theirs):
        classes[_explain(edge, edge in ours, seen)].append(edge)
    rows = [(name, f"{len(edges):,}") for name, edges in classes.items()]
    print(table.markdown(("Imports from one file of another", "Count"), rows))
    for name, edges in classes.items():
        for source, target in edges if name != "Both" else ():
            print(f"{name}: {source} -> {target}")

    across = {(a, b) for a, b in ours if a in owners and b in owners and owners[a] != owners[b]}
    expected = {(owners[a], owners[b]) for a, b in theirs if a in owners and b in owners}
    expected = {(source, target) for source, target in expected if source != target}
    tally = Counter(
        "Both"
        if pair in interfaces & expected
        else "Map only"
        if pair in interfaces
        else "grimp only"
        for pair in interfaces | expected
    )
    print(f"\n{table.markdown(('Interfaces', 'Count'), sorted(tally.items()))}")
    for source, target in sorted(interfaces ^ expected):
        print(f"Differs: {source} -> {target}")
    if UNEXPLAINED in classes or drawn != across:
        sys.exit(f"Some differences are unexplained. Not drawn as read: {sorted(drawn ^ across)}")


def _grimp(root: Path, files: list[str]) -> tuple[set[Edge], set[str]]:
    """Its edges, and the files that it read."""
    python = fetch.python_environment(GRIMP) / "bin/python"
    graph = json.loads(subprocess.check_output([python, "-c", _SCRIPT], cwd=root))
    paths = {module_path(path).replace("/", "."): path for path in files}
    edges = {(paths.get(m, m), paths.get(to, to)) for m, targets in graph.items() for to in targets}
    return edges, {paths.get(module, module) for module in graph}


def _explain(edge: Edge, is_ours: bool, seen: set[str]) -> str:
    if is_ours and not seen.issuperset(edge):
        return "Coherence only: a file that grimp does not read"
    if is_ours and edge[0] == edge[1]:
        return "Coherence only: a module imports from itself"
    return UNEXPLAINED


if __name__ == "__main__":
    main()
