"""Drafts a practice, with a <placeholder> wherever a person has to decide."""

from pathlib import Path

from msgspec import Struct

from coherence.model.problems import InputError
from coherence.model.quoting import quoted
from coherence.model.spelling import suggest
from coherence.practices.load import file_beside, load_practices, read_project
from coherence.practices.when import read_triggers
from coherence.spec.values import squeezed
from coherence.workspace.atomic import replace_file
from coherence.workspace.inserting import with_lines

_TO_FILL = """\
  step: <the first thing to do>
    leaves: <the evidence that it produces>
  pitfall: <what once went wrong, with its record id or commit>
  because: <what goes wrong otherwise>
"""


class Draft(Struct, frozen=True):
    file: str  # The practice file that it belongs in.
    text: str


def draft_practice(root: Path, folder: str, name: str, sentence: str, when: str | None) -> Draft:
    specs, files = read_project(root)
    spec_files = {component.folder: component.file for component in specs.components}
    if folder not in spec_files:
        otherwise = "Give it one with `coherence scaffold component`."
        raise InputError(f"{quoted(folder)} has no spec. {suggest(folder, spec_files, otherwise)}")
    name, sentence = squeezed(name), squeezed(sentence)
    if not name or not sentence:
        raise InputError("Give the practice a name, and say in one sentence what it ensures.")
    if ":" in name:
        raise InputError("A name cannot hold a colon: the bullet is split at the first one.")
    if any(p.id == f"{folder}/{name}" for p in load_practices(root, specs, files).own):
        raise InputError(f"{quoted(name)} is taken in this component. Choose another name.")
    if when is None:
        when = "<command WORDS | edit GLOB adding TEXT | explicit>"
    else:
        read_triggers(when, _refuse)
    text = f"- {name}: {sentence}\n  when: {squeezed(when)}\n{_TO_FILL}"
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise InputError("Nothing was written: the text is not valid UTF-8.")
    return Draft(file_beside(spec_files[folder]), text)


def add_to_file(root: Path, draft: Draft) -> int:
    """Adds it at the end, and returns its line. Other lines keep their bytes."""
    path = root / draft.file
    content = path.read_bytes() if path.exists() else b""
    if b"\0" in content:
        raise InputError(f"Nothing was written: {draft.file} is not UTF-8. Save it as UTF-8.")
    replace_file(path, with_lines(content, draft.text.encode()))
    return len(content.splitlines()) + 1


def _refuse(message: str, fix: str) -> None:
    raise InputError(f"--when: {message} {fix}")
