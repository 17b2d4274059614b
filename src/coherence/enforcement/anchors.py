"""Finds the code that a spec's `protects:` or `chokepoint:` names."""

import os
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from coherence.code.codebase import Codebase
from coherence.code.language import Language
from coherence.code.languages import language_of
from coherence.code.model import Declaration
from coherence.code.targets import Target
from coherence.enforcement.classify import is_test_path
from coherence.enforcement.extent import Extent
from coherence.model.quoting import one_line, quoted
from coherence.model.spelling import suggest
from coherence.spec.model import Thing

_FORMS = "Write `symbol`, `symbol in file`, `Class.member in file`, a module's path or `folder/`."


class Anchor(Struct, frozen=True):
    target: Target
    languages: tuple[Language, ...]  # A package may hold both.
    hidden: bool = False


class Unresolved(Struct, frozen=True):
    reason: str


def resolve(
    code: Codebase, thing: Thing, component: str, test_folders: frozenset[str], extent: Extent
) -> Anchor | Unresolved:
    """Only the project's own files are looked at. The anchor's path is the search's."""
    component = extent.to_searched(component)
    if thing.kind == "prose":
        return Unresolved(f"{quoted(thing.text)} is not the name of any code. {_FORMS}")
    if thing.kind == "symbol":
        found = _symbols(code, extent, thing, component)
    elif thing.kind == "module" and (files := _files(code, extent, thing.path, component)):
        found = [Anchor(Target(path), _languages([path])) for path in files]
    else:
        found = _packages(code, extent, thing.path, component)
    # Tests and other components are passed over only to tell namesakes apart.
    found = [a for a in found if extent.owns(a.target.path)]
    found = [a for a in found if not is_test_path(a.target.path, test_folders)] or found
    found = [a for a in found if a.target.path.startswith(f"{component}/")] or found
    if len(found) == 1:
        return found[0]
    if not found:
        return Unresolved(
            f"{quoted(thing.text)} was not found. {_hint(code, extent, thing, component)}"
        )
    places = (
        " in ".join(filter(None, (a.target.name, extent.to_own(a.target.path)))) for a in found
    )
    return Unresolved(
        f"{quoted(thing.text)} is ambiguous. Write one of: {one_line(', '.join(sorted(places)))}."
    )


def _files(code: Codebase, extent: Extent, path: str, component: str) -> list[str]:
    """The exact path, from the root or the component, else each that ends with it."""
    tree = code.tree
    for exact in _spellings(code, extent, path, component):
        if exact in tree.followed and language_of(exact):
            return [exact]
    return sorted(p for p in tree.followed if p.endswith(f"/{path}") and language_of(p))


def _spellings(code: Codebase, extent: Extent, path: str, component: str) -> list[str]:
    root = code.tree.root
    written = [os.path.normpath(f"{base}/{path}") for base in (extent.home, component)]
    return [*written, *(os.path.relpath(os.path.realpath(root / p), root) for p in written)]


def _packages(code: Codebase, extent: Extent, path: str, component: str) -> list[Anchor]:
    for exact in _spellings(code, extent, path, component):
        if languages := _languages(code.files_below(exact)):
            return [Anchor(Target(exact, is_package=True), languages)]
    sources = [source for source in code.tree.followed if f"/{path}/" in f"/{source}"]
    folders = {source[: f"/{source}".index(f"/{path}/")] + path for source in sources}
    anchors = (
        Anchor(Target(f, is_package=True), _languages(code.files_below(f))) for f in sorted(folders)
    )
    return [anchor for anchor in anchors if anchor.languages]


def _languages(paths: Iterable[str]) -> tuple[Language, ...]:
    return tuple(sorted(set(filter(None, map(language_of, paths))), key=lambda found: found.name))


def _symbols(code: Codebase, extent: Extent, thing: Thing, component: str) -> list[Anchor]:
    word = thing.name.rpartition(".")[2]
    if thing.path:
        paths = _files(code, extent, thing.path, component)
    else:
        paths = [
            p
            for found in code.every_language()
            for p in found.corpus.files_with(word)
            if extent.owns(p)
        ]
    declared: dict[tuple[str, str], Declaration] = {}
    for path in paths:
        if source := code.source(path):
            for declaration in source.declarations(word):
                declared.setdefault((path, declaration.name), declaration)
    # The name as written wins; failing that a member, and then a local, may bear it.
    ranked = [
        [key for key in declared if key[1] == thing.name],
        [k for k, d in declared.items() if k[1].endswith(f".{thing.name}") and not d.is_local],
        [key for key in declared if key[1].endswith(f".{thing.name}")],
    ]
    return [_anchor(path, declared[path, name]) for path, name in next(filter(None, ranked), [])]


def _anchor(path: str, declared: Declaration) -> Anchor:
    target = Target(
        path,
        declared.name,
        is_member=declared.is_member,
        is_field=declared.is_field,
        is_local=declared.is_local,
    )
    return Anchor(target, _languages([path]), declared.hidden)


def _hint(code: Codebase, extent: Extent, thing: Thing, component: str) -> str:
    otherwise = "If it was renamed or moved, update the spec."
    files = _files(code, extent, thing.path, component) if thing.path else []
    if thing.kind == "symbol" and thing.path:
        elsewhere = _symbols(code, extent, replace(thing, path=""), component)
        homes = {a.target.path for a in elsewhere if a.target.name == thing.name}
        if len(homes) == 1:
            home = quoted(extent.to_own(homes.pop()))
            return f"Did you mean {home}? It declares {quoted(thing.name)}."
    if thing.path and not files:
        name = os.path.basename(thing.path)
        nearby = [p for p in code.tree.followed if os.path.basename(p)[:2] == name[:2]]
        own = [extent.to_own(path) for path in nearby if extent.owns(path)]
        return suggest(thing.path, own[:2000], otherwise)
    if not thing.path:
        files = sorted(
            p for p in code.tree.followed if os.path.dirname(f"./{p}").endswith(component)
        )
    sources = (code.of_file(p).corpus.sources.get(p) for p in [*filter(language_of, files)][:20])
    names = {name for s in sources if s for name in s.names_like(thing.name)}
    return suggest(thing.name, names, otherwise)
