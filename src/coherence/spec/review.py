"""Everything that `coherence spec` knows: the specs, set against the tree and the records."""

from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from coherence.journal.index import Index
from coherence.journal.store import read_history
from coherence.model.problems import Problem
from coherence.spec.floor import floor_problems
from coherence.spec.handlers import DeclaredNames, Sources, entrance_problems
from coherence.spec.ignore_entries import idle_ignore_entries
from coherence.spec.load import load_specs
from coherence.spec.model import Specs
from coherence.spec.states import Latest
from coherence.spec.values import SPEC_SUFFIX
from coherence.workspace.config import load_config
from coherence.workspace.listing import Exclusions, list_files


class Review(Struct, frozen=True):
    name: str
    specs: Specs
    latest: Latest
    problems: list[Problem]
    damage: list[Problem]  # Of the records. It is no fault of the specs.
    without_effect: list[str]


def review_specs(root: Path, declared_names: DeclaredNames) -> Review:
    config, problems = load_config(root)
    files = list_files(root, Exclusions(root, config.ignore))
    specs = load_specs(root, config, files)
    history = read_history(root)
    problems += specs.problems
    problems += _misnamed_specs(files)
    problems += idle_ignore_entries(root, config)
    with closing(Index(root)) as journal:
        problems += floor_problems(specs, history, journal)
        damage = [*history.damage, *journal.damage()]
    if specs.entrances:
        problems += entrance_problems(specs, Sources(root, files, declared_names))
    return Review(
        name=config.name or root.name,
        specs=specs,
        latest=history.latest_entries(),
        problems=sorted(problems),
        damage=damage,
        without_effect=[*config.without_effect, *specs.without_effect],
    )


def _misnamed_specs(files: Collection[str]) -> Iterator[Problem]:
    for file in files:
        if file.lower().endswith(SPEC_SUFFIX) and not file.endswith(SPEC_SUFFIX):
            fix = f"End its name with `{SPEC_SUFFIX}` in lower case. If it is no spec, `ignore` it."
            yield Problem(file, 1, "This file is not read as a spec.", fix)
