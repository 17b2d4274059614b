"""Reads the header lines `depends on:` and `exposes:`, which bound a folder or one of its files."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator

from coherence.model.quoting import quoted
from coherence.model.spelling import suggest
from coherence.spec.model import Boundary, Invariant, Unfilled
from coherence.spec.outline import Line, Outline
from coherence.spec.values import comma_list, has_placeholder, project_path

DEEP = "/**"  # After a folder: the boundaries nested in it as well.
_ANYTHING = re.compile(r"[`\s]*anything[`.]*(?:,? (?:but|except) (.*))?", re.IGNORECASE)
_PATTERN = re.compile(r"[\w$*-]+(?:\.[\w$*-]+)*")


def read_boundaries(outlines: Collection[Outline], files: Collection[str]) -> tuple[Boundary, ...]:
    if not any(outline.boundaries for outline in outlines):
        return ()
    folders = {file.rpartition("/")[0] for file in files}
    paths = {*files, *(above for folder in folders for above in enclosing(folder))}
    found: dict[tuple[str, str], Boundary] = {}
    for outline in outlines:
        for subject, line in outline.boundaries:
            path = posixpath.normpath(f"{outline.folder}/{subject}")
            if subject and (not project_path(subject) or path not in paths):
                fix = "Name a source file by its path from this spec's folder."
                outline.report(line.number, f"{quoted(subject)} is not a file here.", fix)
            elif first := found.get((path, line.key)):
                message = f"`{line.key}:` is already set at {first.file}:{first.line}."
                outline.report(line.number, message, "Keep one line, with a comma list.")
            elif boundary := _read(outline, path, line, paths):
                found[path, line.key] = boundary
                _check_name(outline, boundary)
    return tuple(found.values())


def enclosing(path: str) -> Iterator[str]:
    """The path, each folder above it, and last the root. Nothing for a path outside it."""
    while path not in ("", ".") and not path.startswith("../"):
        yield path
        path = path.rpartition("/")[0]
    if path in ("", "."):
        yield "."


def as_invariants(boundaries: Iterable[Boundary]) -> Iterator[Invariant]:
    """So that each is selected, recorded, frozen and reviewed as any other rule is."""
    for each in (each for each in boundaries if not each.is_open):
        yield Invariant(
            component=each.component,
            name=each.name,
            sentence=f"{each.path} {each.verb} {each.text}.",
            file=each.file,
            line=each.line,
            boundary=each,
            kinds=(),
        )


def _read(outline: Outline, path: str, line: Line, paths: set[str]) -> Boundary | None:
    if has_placeholder(line.value):
        outline.unfilled.append(Unfilled(outline.file, line.number, line.key))
        return None
    anything = _ANYTHING.fullmatch(line.value)
    items = comma_list((anything[1] or "") if anything else line.value)
    if not items and not anything:
        outline.report(line.number, f"`{line.key}:` is empty.", "Write a comma list, or `none`.")
        return None
    if [item.lower() for item in items] in (["none"], ["nothing"]):
        items = []
    is_facade = line.key == "exposes"
    usable = _patterns(outline, line, items) if is_facade else _paths(outline, line, items, paths)
    place = outline.folder, outline.file, line.number
    return Boundary(*place, path, is_facade, tuple(usable), is_inverted=bool(anything))


def _paths(outline: Outline, line: Line, items: list[str], paths: set[str]) -> Iterator[str]:
    for item in items:
        path = project_path(item.removesuffix(DEEP))
        if path in paths:
            yield f"{path}{DEEP if item.endswith(DEEP) else ''}"
        else:
            alike = [p for p in paths if p == item.replace(".", "/") or p.endswith(f"/{item}")]
            how = "Name a folder or a file by its path from the project root."
            fix = f"Write {quoted(min(alike))}." if alike else suggest(item, paths, how)
            outline.report(line.number, f"{quoted(item)} is not in this project.", fix)


def _patterns(outline: Outline, line: Line, items: list[str]) -> Iterator[str]:
    for item in items:
        if _PATTERN.fullmatch(item):
            yield item
        else:
            fix = "Write it dotted, from this folder down: `api`, `store.load` or `api.*`."
            outline.report(line.number, f"{quoted(item)} is not a name that can be imported.", fix)


def _check_name(outline: Outline, boundary: Boundary) -> None:
    for bullet in outline.bullets("invariants"):
        if bullet.head.key == boundary.name:
            message = f"The name {quoted(boundary.name)} is that of line {boundary.line}'s rule."
            outline.report(bullet.head.number, message, "Give this bullet another name.")
