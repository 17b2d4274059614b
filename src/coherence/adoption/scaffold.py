"""Drafts a spec or a bullet, with a <placeholder> wherever a person has to decide."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from coherence.model.problems import InputError
from coherence.model.quoting import quoted
from coherence.model.spelling import suggest
from coherence.spec.checklist import KINDS, shapes_for
from coherence.spec.load import load_specs
from coherence.spec.model import Component, Specs
from coherence.spec.outline import read_outline
from coherence.spec.trust import split_crossing
from coherence.spec.values import SPEC_SUFFIX, comma_list, squeezed
from coherence.workspace.atomic import replace_file
from coherence.workspace.config import load_config
from coherence.workspace.git import ignored
from coherence.workspace.inserting import with_lines
from coherence.workspace.listing import Exclusions, list_files

ROOT_INTENT = "The rules of the whole project."
_WORDS_IN_A_NAME = 5


class Draft(Struct, frozen=True):
    """What a person said about a new invariant."""

    sentence: str
    name: str | None
    kinds: str | None
    crossing: str | None
    chokepoint: bool
    totality_oracle: bool
    protects: str = ""
    door: str = ""
    entrances: str = ""


class Bullet(Struct, frozen=True):
    file: str  # The spec that it belongs in.
    text: str
    kinds: list[str]


def scaffold_component(root: Path, folder: str, intent: str) -> str:
    """Writes the spec, and returns its path."""
    if existing := next((root / folder).glob(f"*{SPEC_SUFFIX}"), None):
        raise InputError(f"{existing.relative_to(root)} exists, and a folder holds one spec.")
    title, file = title_and_file(root, folder)
    if Exclusions(root, load_config(root)[0].ignore).covers(file) or ignored(root, [file]):
        raise InputError(f"{file} would be ignored, and so never read. Choose another folder.")
    text = f"# {title}\n\n{squeezed(intent)}\n\n## invariants\n"
    if read_outline(file, text).problems:
        raise InputError("Give the intent as plain sentences: what is the component for?")
    replace_file(root / file, _encoded(text))
    return file


def title_and_file(root: Path, folder: str) -> tuple[str, str]:
    """For a new spec in this folder."""
    words = re.findall(r"[^\W_]+", (root / folder).name)
    title = "".join(word[0].upper() + word[1:] for word in words) or "Component"
    return title, os.path.normpath(f"{folder}/{title}{SPEC_SUFFIX}")


def draft_invariant(root: Path, folder: str, draft: Draft) -> Bullet:
    config, _ = load_config(root)
    specs = load_specs(root, config, list_files(root, Exclusions(root, config.ignore)))
    component = _component(specs, folder)
    return Bullet(component.file, invariant_text(specs, folder, draft), _kinds(draft.kinds or ""))


def invariant_text(specs: Specs, folder: str, draft: Draft) -> str:
    kinds = _kinds(draft.kinds or "")
    lines = [f"- {_name(draft, specs, folder)}: {squeezed(draft.sentence)}"]
    lines += [f"  {key}: {value}" for key, value in _keys(draft, specs, kinds)]
    return "".join(f"{line}\n" for line in lines)


def add_to_spec(root: Path, bullet: Bullet, section: str = "invariants") -> int:
    """Adds it at the end of its section, and returns its line. Other lines keep their bytes."""
    content = (root / bullet.file).read_bytes()
    lines = content.splitlines()
    text = b"\n".join(lines).decode("utf-8-sig", errors="replace")
    end = read_outline(bullet.file, text).section_ends.get(section)
    heading = "" if end else f"\n## {section}\n"
    replace_file(root / bullet.file, with_lines(content, _encoded(heading + bullet.text), end))
    return len(lines[:end]) + heading.count("\n") + 1


def _encoded(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise InputError("Nothing was written: the text is not valid UTF-8.") from error


def _component(specs: Specs, folder: str) -> Component:
    components = {component.folder: component for component in specs.components}
    if folder not in components:
        otherwise = "Give it one with `coherence scaffold component`."
        raise InputError(f"{quoted(folder)} has no spec. {suggest(folder, components, otherwise)}")
    return components[folder]


def _name(draft: Draft, specs: Specs, folder: str) -> str:
    words = re.findall(r"[\w'-]+", draft.sentence.lower())
    name = squeezed(draft.name or "") or " ".join(words[:_WORDS_IN_A_NAME])
    if not words:
        raise InputError("Say in one sentence what must always hold.")
    if ":" in name:
        raise InputError("A name cannot hold a colon: the bullet is split at the first one.")
    if any((bullet.component, bullet.name) == (folder, name) for bullet in specs.invariants):
        raise InputError(f"{quoted(name)} is taken in this component. Choose another with --name.")
    return name


def _kinds(text: str) -> list[str]:
    kinds = comma_list(text.lower())
    for kind in kinds if kinds != ["none"] else ():
        if kind not in KINDS:
            raise InputError(f"Unknown kind {quoted(kind)} in --kinds. {suggest(kind, KINDS)}")
    return kinds


def _keys(draft: Draft, specs: Specs, kinds: list[str]) -> Iterator[tuple[str, str]]:
    if draft.chokepoint or draft.protects or draft.door or not draft.totality_oracle:
        given = [squeezed(draft.protects), squeezed(draft.door)]
        # One of the two alone would be a problem in the spec, so it waits as a placeholder.
        protects, door = (text if all(given) else text and f"<probably {text}>" for text in given)
        yield "protects", protects or "<symbol in file, module or package/>"
        yield "chokepoint", door or "<the symbols or modules that may use it>"
    if draft.totality_oracle:
        yield "over", "<the whole set that the test covers>"
        yield "via", "<the test's title>"
    yield "because", "<what goes wrong otherwise>"
    if draft.crossing is not None:
        yield "crossing", _crossing(draft.crossing, specs)
    elif draft.entrances:
        yield "crossing", "<their trust> -> <the level that it guards>"
    if draft.entrances:
        yield "entrances", draft.entrances
    yield "kinds", ", ".join(kinds) or "<a comma list, or none>"
    for shape in shapes_for(kinds):
        yield "checklist", f"{shape.name} declared as <invariant> | dismissed: <reason>"


def _crossing(text: str, specs: Specs) -> str:
    crossing = split_crossing(squeezed(text))
    if crossing is None:
        raise InputError('Write --crossing as "level -> level", in quotes.')
    levels = [level.name for level in specs.trust_levels]
    for side in (crossing.entering, crossing.reached):
        if side not in levels:
            fix = suggest(side, levels, "Declare it under `## trust levels` in the entry spec.")
            raise InputError(f"Unknown trust level {quoted(side)}. {fix}")
    return f"{crossing.entering} -> {crossing.reached}"
