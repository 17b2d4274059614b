"""Drafts specs from tach's or import-linter's settings. Start at `draft_import`."""

import os
import posixpath
import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from coherence.adoption.codeowners import CodeOwners
from coherence.adoption.declared import Declared, Guarded, Header
from coherence.adoption.from_import_linter import read_import_linter
from coherence.adoption.from_tach import read_tach
from coherence.adoption.scaffold import title_and_file
from coherence.checkers.settings import (
    FILES,
    IMPORT_LINTER,
    TACH,
    TACH_DOMAIN,
    settings_in,
    settings_over,
)
from coherence.model.problems import InputError
from coherence.model.quoting import one_line, quoted
from coherence.model.spelling import suggest
from coherence.spec.boundaries import DEEP, enclosing
from coherence.spec.load import load_specs
from coherence.spec.model import Boundary, Specs, Thing
from coherence.spec.values import SPEC_SUFFIX
from coherence.workspace.atomic import replace_file
from coherence.workspace.config import load_config
from coherence.workspace.listing import Exclusions, list_files
from coherence.workspace.registry import is_within, top_of

READERS = {TACH: read_tach, IMPORT_LINTER: read_import_linter}


class SpecDraft(Struct, frozen=True):
    file: str
    text: str  # The whole spec or, where one exists, only the lines to add to it.
    exists: bool


class Drafts(Struct, frozen=True):
    settings: tuple[str, ...]  # The files that were read. None: the checker is not in use.
    specs: tuple[SpecDraft, ...]
    notes: tuple[str, ...]  # What was not carried over, or not exactly.


def draft_import(root: Path, checker: str, only: Collection[str] = ()) -> Drafts:
    """Writes and runs nothing. `only` are dotted names or paths. Raises InputError."""
    config = load_config(root)[0]
    files = _files(root, config.ignore)
    known = {path for file in files for path in enclosing(file)}
    found = _settings(root, checker, files)
    declared = Declared([], [], [], {})
    for settings in found:
        read = READERS[checker](settings, _files(settings.parent, ()))
        _take(declared, read, settings.parent, root, known)
    chosen = [path for name in only for path in _paths_of(name, declared, known)] or ["."]
    stated = load_specs(root, config, files)
    lines: dict[str, list[str]] = defaultdict(list)
    # A border binds the modules nested in it unless they have their own, so those come along.
    for header in sorted(declared.headers, key=lambda each: (each.path, each.is_facade)):
        if any(is_within(header.path, path) for path in chosen) and not _has_header(stated, header):
            lines[_folder(header.path)].append(_header_line(header))
    bullets: dict[str, list[str]] = defaultdict(list)
    for guarded in _each_named_once(declared.guarded):
        is_chosen = any(is_within(guarded.protects, path) for path in chosen)
        if is_chosen and not _has_rule(stated, guarded):
            bullets[_folder(guarded.protects)].append(_bullet(guarded))
    existing = {posixpath.dirname(f) or ".": f for f in files if f.endswith(SPEC_SUFFIX)}
    owners, specs = CodeOwners(top_of(root)), []
    for folder in sorted({*lines, *bullets}):
        rules = [*lines[folder], *["", "## invariants"] * bool(bullets[folder]), *bullets[folder]]
        if file := existing.get(folder):
            specs.append(SpecDraft(file, "\n".join([*rules, ""]), exists=True))
        else:
            title, file = title_and_file(root, folder)
            opening = f"# {title}", "", f"Its boundaries were drafted from {checker}'s settings."
            text = "\n".join([*opening, *_owners_line(owners, root, folder), *rules, ""])
            specs.append(SpecDraft(file, text, exists=False))
    names = tuple(os.path.relpath(settings, root) for settings in found)
    return Drafts(names, tuple(specs), tuple(dict.fromkeys(declared.notes)))


def write_drafts(root: Path, drafts: Drafts) -> list[str]:
    """A spec that exists is never touched. Returns the files written."""
    new = [draft for draft in drafts.specs if not draft.exists]
    for draft in new:
        replace_file(root / draft.file, draft.text.encode(errors="replace"))
    return [draft.file for draft in new]


def _files(folder: Path, ignore: Collection[str]) -> list[str]:
    listed = list_files(folder, Exclusions(folder, ignore))
    return [path for path in listed if os.path.isfile(folder / path)]


def _settings(root: Path, checker: str, files: Collection[str]) -> list[Path]:
    """Those over the project or, failing that, the outermost ones within it."""
    if over := settings_over(checker, root, root):
        return [over]
    folders = {posixpath.dirname(f) for f in files if posixpath.basename(f) in FILES[checker]}
    found = {folder: file for folder in folders if (file := settings_in(checker, root / folder))}
    return sorted(file for f, file in found.items() if sum(is_within(f, o) for o in found) == 1)


def _take(into: Declared, read: Declared, home: Path, root: Path, known: Collection[str]) -> None:
    """Makes the paths the project's, and leaves out what lies beyond it."""

    def own(*paths: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(moved, paths))))

    def moved(item: str) -> str:
        deep = DEEP if item.endswith(DEEP) else ""
        path = os.path.relpath(home / item.removesuffix(DEEP), root)
        return path + deep if path in known else ""

    into.notes.extend(read.notes)
    into.modules.update({name: [*own(*paths)] for name, paths in read.modules.items()})
    for header in read.headers:
        items = header.items if header.is_facade else own(*header.items)
        into.headers.extend(replace(header, path=path, items=items) for path in own(header.path))
        if own(header.path) and len(items) < len(header.items):
            into.notes.append("An import of code outside this project, or ignored, is not bound.")
    for guarded in read.guarded:
        doors = own(*guarded.doors)
        if own(guarded.protects) and len(doors) < len(guarded.doors):
            into.notes.append(f"{quoted(guarded.name)} is left out: it has a door elsewhere.")
        else:
            kept = (replace(guarded, protects=path, doors=doors) for path in own(guarded.protects))
            into.guarded.extend(kept)


def _paths_of(name: str, declared: Declared, known: Collection[str]) -> list[str]:
    path = posixpath.normpath(name)
    if found := declared.modules.get(name) or [path] * (path in known):
        return found
    hint = suggest(name, declared.modules, "Give a dotted name, or a path from the project root.")
    raise InputError(f"{quoted(name)} is not a module of this project. {hint}")


def _folder(path: str) -> str:
    return (posixpath.dirname(path) or ".") if path.endswith(".py") else path


def _header_line(header: Header) -> str:
    subject = f"{posixpath.basename(header.path)} " if header.path.endswith(".py") else ""
    boundary = Boundary(component="", file="", line=0, **asdict(header))
    line = f"{subject}{boundary.verb}: {boundary.text}"
    # A line may go on only after a comma.
    words = " ".join(f"{part.replace(' ', chr(0))}," for part in line.split(", "))[:-1]
    return textwrap.fill(
        words, 100, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    ).replace(chr(0), " ")


def _each_named_once(guarded: Collection[Guarded]) -> Iterator[Guarded]:
    """Two contracts may protect one module."""
    seen: dict[str, int] = defaultdict(int)
    for each in guarded:
        seen[each.name] += 1
        yield replace(each, name=f"{each.name} {seen[each.name]}") if seen[each.name] > 1 else each


def _bullet(guarded: Guarded) -> str:
    def thing(path: str) -> str:
        return path if path.endswith(".py") else f"{path}/"

    return (
        f"- {guarded.name}: Only its allowed importers use it.\n"
        f"  protects: {thing(guarded.protects)}\n"
        f"  chokepoint: {', '.join(map(thing, guarded.doors))}\n"
        f"  because: {one_line(guarded.because, 1000) or '<what goes wrong otherwise>'}"
    )


def _owners_line(owners: CodeOwners, root: Path, folder: str) -> list[str]:
    """A team often owns a module through its `tach.domain.toml`."""
    marker = TACH_DOMAIN if (root / folder / TACH_DOMAIN).exists() else "__init__.py"
    who = owners.of(os.path.relpath(root / folder / marker, top_of(root)))
    return [f"owners: {one_line(', '.join(who), 1000)}"] if who else []


def _has_header(specs: Specs, header: Header) -> bool:
    """By what it says, since people reorder and rewrap a list."""
    return any(
        (each.path, each.is_facade, each.is_inverted, set(each.items))
        == (header.path, header.is_facade, header.is_inverted, set(header.items))
        for each in specs.boundaries
    )


def _has_rule(specs: Specs, guarded: Guarded) -> bool:
    """By what it protects and through which doors, since people rename and reword a bullet."""

    def is_named(things: Sequence[Thing], paths: Sequence[str], folder: str) -> bool:
        meant = [{posixpath.normpath(f"{at}/{t.path}") for at in (folder, ".")} for t in things]
        is_whole = len(things) == len(paths) and not any(thing.name for thing in things)
        return is_whole and all(any(path in each for each in meant) for path in paths)

    return any(
        is_named([form.protects], [guarded.protects], each.component)
        and is_named(form.doors, guarded.doors, each.component)
        for each in specs.invariants
        if (form := each.chokepoint)
    )
