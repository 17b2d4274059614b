"""Everything that `coherence spec` knows: the specs, set against the tree and the records."""

from pathlib import Path

from msgspec import Struct

from coherence.journal.records import Decision, read_journal
from coherence.journal.store import read_history
from coherence.model.problems import Problem
from coherence.spec.floor import floor_problems
from coherence.spec.handlers import DeclaredNames, Sources, entrance_problems
from coherence.spec.ignore_entries import idle_ignore_entries
from coherence.spec.load import load_specs
from coherence.spec.model import Specs
from coherence.spec.states import Latest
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
    history, journal = read_history(root), read_journal(root)
    problems += specs.problems
    problems += idle_ignore_entries(root, config)
    problems += floor_problems(specs, history, journal.standing(Decision))
    if specs.entrances:
        problems += entrance_problems(specs, Sources(root, files, declared_names))
    return Review(
        name=config.name or root.name,
        specs=specs,
        latest=history.latest_entries(),
        problems=sorted(problems),
        damage=[*history.damage, *journal.damage],
        without_effect=[*config.without_effect, *specs.without_effect],
    )
