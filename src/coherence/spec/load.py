"""Reads every spec of a project. Reads no source file and starts no process."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from coherence.model.problems import Problem
from coherence.model.quoting import quoted
from coherence.spec.boundaries import as_invariants, read_boundaries
from coherence.spec.entrances import read_entrance, with_derived_trust
from coherence.spec.invariants import Declared, Origin, read_invariant
from coherence.spec.keys import Keys, read_bullets
from coherence.spec.model import Component, Entrance, Invariant, Specs
from coherence.spec.origin import exempt_folders
from coherence.spec.outline import Outline, load_outline
from coherence.spec.trust import read_trust_levels
from coherence.spec.values import SPEC_SUFFIX, comma_list, project_path
from coherence.workspace.config import Config, config_problem

_SECTIONS_WITHOUT_EFFECT = ("mirrors", "folded", "overrides")


def load_specs(root: Path, config: Config, files: Collection[str]) -> Specs:
    """Whatever can be read, and a problem for whatever cannot."""
    problems: list[Problem] = []
    outlines = list(_read_outlines(root, files))
    components = _read_components(outlines)
    levels = read_trust_levels(outlines, _entry_folder(root, config, problems))
    entrances = [
        (keys, read_entrance(keys, levels)) for keys in read_bullets(outlines, "entrances")
    ]
    bullets = list(read_bullets(outlines, "invariants"))
    declared = Declared(
        root=root,
        files=files,
        default_origin=_default_origin(root, config, files, problems),
        levels=levels,
        entrances=_by_name([entrance for _, entrance in entrances]),
        invariants={n for b in bullets for n in (b.name, f"{b.outline.folder}/{b.name}")},
    )
    boundaries = read_boundaries(outlines, files)
    invariants = (*(read_invariant(keys, declared) for keys in bullets), *as_invariants(boundaries))
    crossings = [each for each in invariants if each.crossing and each.chokepoint]
    trusted = tuple(with_derived_trust(keys, entrance, crossings) for keys, entrance in entrances)
    return Specs(
        invariants=invariants,
        problems=tuple(sorted(problems + [p for o in outlines for p in o.problems])),
        components=components,
        boundaries=boundaries,
        trust_levels=tuple(levels.values()),
        entrances=trusted,
        unfilled=tuple(sorted(value for outline in outlines for value in outline.unfilled)),
        without_effect=_without_effect(outlines, invariants),
    )


def _read_outlines(root: Path, files: Collection[str]) -> Iterator[Outline]:
    for file in sorted({file for file in files if file.endswith(SPEC_SUFFIX)}):
        if outline := load_outline(root, file):
            yield outline


def _read_components(outlines: list[Outline]) -> tuple[Component, ...]:
    components: dict[str, Component] = {}
    for outline in outlines:
        header = Keys(outline, outline.header, ("owners", "model"))
        if first := components.get(outline.folder):
            message = f"This folder already has the spec {quoted(first.file)}."
            outline.report(1, message, "Merge the two, or move one to a folder of its own.")
            continue
        owners = tuple(comma_list(header["owners"]))
        components[outline.folder] = Component(
            outline.folder, outline.file, outline.title, header.sentence, owners
        )
    return tuple(components.values())


def _entry_folder(root: Path, config: Config, problems: list[Problem]) -> str:
    folder = project_path(config.entry_dir)
    if folder and os.path.isdir(root / folder):
        return folder
    message = f"`entryDir` is {quoted(config.entry_dir)}, which is not a folder of this project."
    fix = "Name the folder of the entry spec by its path from the project root."
    problems.append(config_problem(root, ("entryDir",), message, fix))
    return "."


def _default_origin(
    root: Path, config: Config, files: Collection[str], problems: list[Problem]
) -> Origin:
    def report(message: str, fix: str) -> None:
        problems.append(config_problem(root, ("chokepointFrom",), message, fix))

    text = config.chokepoint_from
    exempt = exempt_folders(text, root, files, report)
    return Origin(text, "default" if text == "anywhere" else "config", exempt)


def _by_name(entrances: list[Entrance]) -> dict[str, list[Entrance]]:
    by_name: dict[str, list[Entrance]] = {}
    for entrance in entrances:
        by_name.setdefault(entrance.name, []).append(entrance)
    return by_name


def _without_effect(outlines: list[Outline], invariants: Collection[Invariant]) -> tuple[str, ...]:
    used = {
        f"## {name}": any(o.bullets(name) for o in outlines) for name in _SECTIONS_WITHOUT_EFFECT
    }
    used["model:"] = any(line.key == "model" for o in outlines for line in o.header.lines)
    for key in ("unless", "peer"):
        used[f"{key}:"] = any(getattr(invariant, key) for invariant in invariants)
    return tuple(syntax for syntax, is_used in used.items() if is_used)
