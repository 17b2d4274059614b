"""Reads a lexicon file. One bad entry costs only itself."""

import posixpath
import shlex
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from coherence.lexicon.model import Concept, Entries, Lexicon
from coherence.lexicon.words import words_of
from coherence.model.problems import InputError, Problem
from coherence.model.quoting import quoted
from coherence.workspace.config import Config, config_problem
from coherence.workspace.settings_file import SettingsFile

RETIRED_NAME = "glossary.json"


def lexicon_path(config: Config) -> str:
    return posixpath.normpath(config.lexicon)


def load_lexicon(root: Path, config: Config) -> Lexicon:
    """Empty if the project has none."""
    name = lexicon_path(config)
    if problem := _misplaced(root, name, is_named=config.lexicon != Config().lexicon):
        return Lexicon(name, Entries(), (problem,))
    return parse_lexicon(root, config)


def parse_lexicon(root: Path, config: Config, text: str | None = None) -> Lexicon:
    """`text` stands in for the file's."""
    lexicon = _read(root, lexicon_path(config), text)
    entries = replace(lexicon.entries, project=config.name or lexicon.entries.project)
    return replace(lexicon, entries=entries, also_accepted=config.well_known)


def require_sound(lexicon: Lexicon) -> Lexicon:
    """For what would go wrong on a part of it."""
    if lexicon.problems:
        raise InputError("\n".join(map(str, lexicon.problems[:10])))
    return lexicon


@cache
def tool_lexicon() -> Lexicon:
    """Coherence's own terms. They explain, and bind nobody's text."""
    return _read(Path(__file__).parent, "tool.json")


def _misplaced(root: Path, name: str, is_named: bool) -> Problem | None:
    folder = posixpath.dirname(name)
    retired, wanted = (posixpath.join(folder, each) for each in (RETIRED_NAME, "lexicon.json"))
    if not (root / name).resolve().is_relative_to(root.resolve()):
        return config_problem(root, ("lexicon",), "It is outside the project.", "Move it inside.")
    is_retired = name == retired or (not (root / name).exists() and has_concepts(root / retired))
    if is_retired:
        move = ["git", "mv", "--"] if name.startswith("-") else ["git", "mv"]
        fix = shlex.join([*move, retired, wanted if name == retired else name])
        fix += ", and change `lexicon` in the config." if name == retired else ""
        return Problem(retired, 1, "A lexicon under this retired name is not read.", fix)
    if is_named and not (root / name).exists():
        fix = 'Correct the path, or create the file with {"concepts": []}.'
        return config_problem(root, ("lexicon",), f"{quoted(name)} does not exist.", fix)
    return None


def has_concepts(path: Path) -> bool:
    """An application may have a glossary of its own."""
    return path.is_file() and b'"concepts"' in path.read_bytes()


def _read(root: Path, name: str, text: str | None = None) -> Lexicon:
    file = SettingsFile(root, name, takes_any_key=True)
    entries = file.read(Entries, text)
    if file.keys() and "concepts" not in file.keys() and not file.problems:  # noqa: SIM118
        file.report((), "It has no `concepts`.", 'Add "concepts": [].')
    usable: dict[tuple[str, ...], Concept] = {}
    for index, concept in enumerate(entries.concepts):
        at, words = ("concepts", index), words_of(concept.name)
        if not words:
            file.report(at, "This concept has no name.", 'Add "name".')
        elif words in usable:
            file.report(at, f"{quoted(concept.name)} is declared twice.", "Merge the two entries.")
        else:
            usable[words] = replace(concept, name=concept.name.strip())
            _check(file, at, concept)
    entries = replace(entries, concepts=tuple(usable.values()))
    return Lexicon(name, entries, tuple(sorted(file.problems)))


def _check(file: SettingsFile, at: tuple[str, int], concept: Concept) -> None:
    name = quoted(concept.name)
    if not concept.definition.strip():
        file.report(at, f"{name} has no definition.", 'Add "definition", in a sentence or two.')
    own = set(map(words_of, concept.names))
    for index, rejected in enumerate(concept.alternatives):
        place = (*at, "rejected", index)
        if not rejected.text:
            file.report(place, f"{name} rejects something unnamed.", 'Add "alternative".')
        elif words_of(rejected.text) in own:
            message = f"{name} both accepts and rejects {quoted(rejected.text)}."
            file.report(place, message, "Keep it in one of the two places.")
