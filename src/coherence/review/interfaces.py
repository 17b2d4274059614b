"""The interfaces between components that a branch opened or closed, read from its imports."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from coherence.code.languages import language_of
from coherence.code.module_graph import ModuleGraph, decoded
from coherence.enforcement.classify import is_test_path
from coherence.enforcement.project import Project
from coherence.review.past import differences
from coherence.structure.folders import Components, Folders
from coherence.structure.model import Site, View
from coherence.workspace.base import at_commit
from coherence.workspace.listing import Exclusions
from coherence.workspace.registry import top_of
from coherence.workspace.tree import UNREADABLE, Tree

Pair = tuple[str, str]


class InterfaceChanges(NamedTuple):
    new: dict[Pair, list[Site]]
    removed: dict[Pair, list[Site]]  # With their sites at the base.


def interface_changes(project: Project, commit: str) -> InterfaceChanges:
    """Both sides are divided into today's components, so that a new spec changes nothing."""
    root, config, top = project.root, project.config, top_of(project.root)
    home = "" if root == top else f"{root.relative_to(top).as_posix()}/"
    excluded = Exclusions(root, config.ignore)

    def is_counted(path: str) -> bool:
        is_test = is_test_path(path, config.test_folders)
        return bool(language_of(path)) and not is_test and not excluded.covers(path)

    listed = (path.removeprefix(home) for path in differences(top, commit) if path.startswith(home))
    changed = set(filter(is_counted, listed))
    if config.projects or not changed:
        return InterfaceChanges({}, {})
    base = at_commit(root, commit)
    now, before = _graph(project, project.tree.followed), _graph(project, base.files)
    present = set(filter(is_counted, project.tree.followed))
    specified = [component.folder for component in project.specs.components]
    components = Folders(present | (changed & base.files), specified).shown(View())
    opened = _pairs(components, _present_sites(now, sorted(changed & present)))
    texts = base.read_all(sorted(changed & base.files))
    closed = _pairs(components, _past_sites(before, texts))
    # An interface that an unchanged file has is there on both sides.
    sources = {source for source, _ in opened.keys() ^ closed.keys()}
    rest = (path for path in present - changed if components.owners[path] in sources)
    lasting = _pairs(components, _present_sites(now, rest)).keys() | (opened.keys() & closed.keys())
    return InterfaceChanges(
        *({p: side[p] for p in sorted(side.keys() - lasting)} for side in (opened, closed))
    )


def _graph(project: Project, files: Collection[str]) -> ModuleGraph:
    """Resolves imports among just these files."""
    tree = Tree(project.root, ())
    tree.followed = dict.fromkeys(files, UNREADABLE)
    return ModuleGraph(tree)


def _present_sites(graph: ModuleGraph, paths: Iterable[str]) -> Iterator[Site]:
    for path in paths:
        with suppress(OSError):  # The map leaves it out too, and says so.
            yield from (Site(path, i.line, i.target, i.name) for i in graph.imports_of(path))


def _past_sites(graph: ModuleGraph, texts: dict[str, bytes]) -> Iterator[Site]:
    for path, raw in texts.items():
        for found in graph.reaches_in(path, decoded(path, raw)):
            if found.written.way == "statement":
                yield Site(path, found.line, found.target, found.name)


def _pairs(components: Components, sites: Iterable[Site]) -> dict[Pair, list[Site]]:
    found: dict[Pair, list[Site]] = defaultdict(list)
    for site in sites:
        source, target = components.owners[site.file], components.owners.get(site.target)
        if target and target != source:
            found[source, target].append(site)
    return found
