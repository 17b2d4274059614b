"""Which definitions each file uses, kept in the user's cache and brought level with the files."""

import fcntl
import gc
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from functools import partial
from pathlib import Path

from msgspec import Struct

from coherence.code.codebase import is_code
from coherence.code.file_cache import edition, is_settled, project_cache, write_cache
from coherence.code.import_model import is_aside
from coherence.code.languages import LANGUAGES, language_of
from coherence.code.module_graph import ModuleGraph
from coherence.code.outline import Definition, Kind
from coherence.enforcement.classify import is_test_path
from coherence.enforcement.project import Project
from coherence.memory.repo_map.skeletons import Skeletons, read_skeleton
from coherence.workspace.parallel import spread
from coherence.workspace.sealed import read_sealed, sealed
from coherence.workspace.tree import UNREADABLE, Signature, Tree

_LARGEST = 1 << 20  # Anything larger is generated.
_NOT_WRITTEN_HERE = re.compile(
    r"(?:^|/)_*(?:vendor|vendored|third_party|generated|dist|migrations)_*/|[.-]min\.js$|_pb2\.pyi?$"
)
# What a hook will wait for: about a second's work.
_QUICK_BYTES, _QUICK_LINKS = 2_000_000, 2_500


class Symbol(Struct, frozen=True, gc=False, array_like=True):
    path: str
    name: str
    kind: Kind
    line: int
    length: int  # In lines.

    @classmethod
    def of(cls, path: str, defined: Definition) -> "Symbol":
        return cls(
            path, defined.name, defined.kind, defined.line, defined.end_line - defined.line + 1
        )


class File(Struct, gc=False, array_like=True):
    signature: Signature
    skeleton: bytes = b""  # Empty for one that only helps to resolve imports.
    asks: tuple[int, ...] = ()  # Places in `Index.names`.


class Name(Struct, gc=False, array_like=True):
    """What other files ask a file for. An edit there renews this answer, and not each asker."""

    target: str
    chain: str
    home: Symbol | None = None
    rests_on: tuple[str, ...] = ()


class Index(Struct):
    """Its paths are those of the tree that the project searches."""

    edition: str = ""
    files: dict[str, File] = {}
    names: list[Name] = []


def level_index(project: Project, patient: bool) -> Index | None:
    """As the files now are. Unless `patient`, None if that would take long."""
    graph = ModuleGraph(project.search.tree, project.search.modules.homes)
    file, index = _file_of(project.root), _load(project)
    present = {p: signed for p, signed in graph.tree.followed.items() if _is_followed(p)}
    changed = {
        p for p, s in present.items() if p not in index.files or index.files[p].signature != s
    }
    gone = index.files.keys() - present.keys()
    if not changed and not gone:
        return index
    unread, size = [], 0
    for path in (path for path in sorted(changed) if _is_mapped(project, path, present[path])):
        unread.append(path)
        if (size := size + present[path].size) > _QUICK_BYTES and not patient:
            return None
    redirected = _redirected(graph, index, changed | gone)
    if not patient and len(redirected) > _QUICK_LINKS:
        return None
    for path in gone:
        del index.files[path]
    for path in changed:
        index.files[path] = File(present[path] if is_settled(present[path].changed) else UNREADABLE)
    for path, skeleton in zip(unread, spread(partial(read_skeleton, graph), unread), strict=True):
        index.files[path].skeleton = skeleton
    _link(index, Skeletons(graph, index.files), changed | gone | redirected)
    write_cache(file, sealed(index))
    return index


@contextmanager
def building(root: Path, wait: bool) -> Iterator[bool]:
    """For a process of its own, about to do long work. False if another is at it already."""
    lock, is_free = _file_of(root).with_suffix(".lock"), True
    with ExitStack() as stack:
        with suppress(OSError):  # Without a cache to write, there is no work to share.
            if not lock.exists():
                write_cache(lock, b"")
            held = stack.enter_context(lock.open("rb"))
            try:
                fcntl.flock(held, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            except BlockingIOError:
                is_free = False
        gc.disable()  # It would walk the growing index again and again.
        stack.callback(gc.enable)
        yield is_free


def _file_of(root: Path) -> Path:
    return project_cache(root) / "repo-map.msgpack"


def _load(project: Project) -> Index:
    config = project.config
    own = max(file.stat().st_mtime_ns for file in Path(__file__).parent.glob("*.py"))
    shaped_by = sorted(config.test_folders), config.ignore, project.extent.home
    wanted = repr((edition(), own, shaped_by, sorted(project.search.modules.homes)))
    stored = read_sealed(_file_of(project.root), Index)
    return stored if stored and stored.edition == wanted else Index(wanted)


def _is_followed(path: str) -> bool:
    return is_code(path) and (path.isascii() or os.fsencode(path).decode(errors="replace") == path)


def _is_mapped(project: Project, path: str, signed: Signature) -> bool:
    own = project.extent.to_own(path)
    is_product = not (is_test_path(own, project.config.test_folders) or is_aside(own))
    is_readable = bool(language_of(path)) and 0 <= signed.size <= _LARGEST
    return (
        is_product
        and is_readable
        and project.extent.owns(path)
        and not _NOT_WRITTEN_HERE.search(own)
    )


def _redirected(graph: ModuleGraph, index: Index, touched: set[str]) -> set[str]:
    """The known files whose imports may lead elsewhere, now that these have changed."""
    found: set[str] = set()
    for language in LANGUAGES if index.files else ():
        sources = filter(language.is_source, touched)
        moved = [path for path in sources if (path in index.files) != (path in graph.tree.followed)]
        words = None
        if not any(map(language.is_support, touched)):
            if not moved:
                continue
            before = ModuleGraph(_as_it_was(graph.tree, index), graph.homes).reader(moved[0])
            words = graph.reader(moved[0]).words_changed(before, moved)
        sought = [word.encode() for word in words] if words and len(words) <= 20 else [b""]
        found.update(
            path
            for path, file in index.files.items()
            if file.skeleton and any(map(file.skeleton.__contains__, sought))
            if language.is_source(path)
        )
    return found


def _as_it_was(tree: Tree, index: Index) -> Tree:
    earlier = copy(tree)
    earlier.followed = {path: file.signature for path, file in index.files.items()}
    return earlier


def _link(index: Index, skeletons: Skeletons, stale: set[str]) -> None:
    places = {(name.target, name.chain): place for place, name in enumerate(index.names)}
    for path in stale & index.files.keys():
        asked = sorted(skeletons.asked_by(path)) if index.files[path].skeleton else []
        for key in (key for key in asked if key not in places):
            places[key] = len(index.names)
            index.names.append(Name(*key))
        index.files[path].asks = tuple(places[key] for key in asked)
    for name in index.names:
        if not name.rests_on or not stale.isdisjoint(name.rests_on):
            found, rests_on = skeletons.home_of(name.target, name.chain)
            name.rests_on, name.home = tuple(rests_on), None
            if found:
                name.home = Symbol.of(
                    found.path, skeletons.outline(found.path).definitions[found.name]
                )
