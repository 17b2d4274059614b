"""Reads every practice of a project, and those shipped. Reads no record and starts no process."""

from collections.abc import Collection
from functools import cache
from pathlib import Path

from coherence.model.problems import InputError
from coherence.model.quoting import one_line, quoted
from coherence.model.spelling import suggest
from coherence.practices.grammar import read_practice
from coherence.practices.model import PRACTICE_SUFFIX, Practice, Practices
from coherence.practices.outline import practice_bullets, read_practice_outline
from coherence.practices.wording import LONGEST, whole
from coherence.spec.load import load_specs
from coherence.spec.model import Specs
from coherence.spec.outline import Outline, load_outline
from coherence.spec.values import SPEC_SUFFIX
from coherence.workspace.config import load_config
from coherence.workspace.listing import Exclusions, list_files


def is_practice_file(path: str) -> bool:
    """In any case, so that a misnamed one is reported."""
    return path[-len(PRACTICE_SUFFIX) :].lower() == PRACTICE_SUFFIX


def file_beside(spec_file: str) -> str:
    return spec_file.removesuffix(SPEC_SUFFIX) + PRACTICE_SUFFIX


def project_files(root: Path) -> list[str]:
    return list_files(root, Exclusions(root, load_config(root)[0].ignore))


def read_project(root: Path) -> tuple[Specs, list[str]]:
    """The specs and the files, for a command that has neither yet."""
    files = project_files(root)
    return load_specs(root, load_config(root)[0], files), files


def load_practices(root: Path, specs: Specs, files: Collection[str]) -> Practices:
    """Whatever can be read, and a problem for whatever cannot."""
    found = sorted(set(filter(is_practice_file, files)))
    outlines = [o for file in found if (o := load_outline(root, file, read_practice_outline))]
    for outline in outlines:
        _check_place(outline, specs)
    invariants = {invariant.address for invariant in specs.invariants}
    own = []
    for keys in practice_bullets(outlines):
        own.append(practice := read_practice(keys, invariants))
        if len(whole(practice)) > LONGEST:
            message = f"{quoted(keys.name)} is too long to reach an agent whole."
            fix = f"Split it, or shorten it to {LONGEST:,} characters."
            keys.outline.report(keys.line, message, fix)
    return Practices(
        own=tuple(own),
        shipped=tuple(practice for practice in shipped()[0] if practice.reach == "kernel"),
        problems=tuple(sorted(problem for outline in outlines for problem in outline.problems)),
        unfilled=tuple(sorted(value for outline in outlines for value in outline.unfilled)),
    )


@cache
def shipped() -> tuple[list[Practice], Outline]:
    path = Path(__file__).with_name("shipped.md")
    outline = read_practice_outline(path.name, path.read_text(encoding="utf-8"))
    return [read_practice(keys, (), True) for keys in practice_bullets([outline])], outline


def select(practices: Practices, name: str) -> Practice:
    """By id, or by a name that only one has. The project's own come before those shipped."""
    name = name.strip()
    for group in (practices.own, practices.shipped):
        found = [p for p in group if p.id == name] or [p for p in group if p.name == name]
        if len(found) > 1:
            ids = one_line(", ".join(practice.id for practice in found), 800)
            raise InputError(f"Several practices are named {quoted(name)}. Use one of: {ids}.")
        if found:
            return found[0]
    known = {text for practice in practices.all for text in (practice.name, practice.id)}
    hint = suggest(name, known, "`coherence query practice` lists them.")
    raise InputError(f"No practice is named {quoted(name)}. {hint}")


def _check_place(outline: Outline, specs: Specs) -> None:
    spec = next((c.file for c in specs.components if c.folder == outline.folder), None)
    if spec is None:
        fix = "Move it beside one, or give the folder one with `coherence scaffold component`."
        outline.report(1, "This practice file has no spec beside it.", fix)
    elif outline.file != file_beside(spec):
        fix = f"Move its practices to {quoted(file_beside(spec))}."
        outline.report(1, "A practice file takes the name of the spec beside it.", fix)
