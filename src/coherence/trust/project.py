"""Scores a project, or some of its folders, under its own config."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from coherence.model.problems import InputError, Problem
from coherence.model.quoting import quoted
from coherence.trust.allowances import covers, fault_of
from coherence.trust.model import Trust
from coherence.trust.scan import score_files
from coherence.workspace.config import Config, TrustSettings, config_problem, load_config
from coherence.workspace.listing import Exclusions, list_files, walk_files
from coherence.workspace.registry import is_within


def scan_project(
    root: Path, within: Sequence[str] = (), strict: bool = False
) -> tuple[Trust, list[Problem]]:
    """`within` are files and folders from the root. One that git ignores is read if it is named."""
    config, problems = (Config(), []) if strict else load_config(root)
    exclusions = Exclusions(root, config.ignore)
    listed = list_files(root, exclusions)
    paths = [] if within else listed
    for place in within:
        if not (root / place).exists():
            raise InputError(f"There is no file or folder {quoted(place)}.")
        inside = [path for path in listed if is_within(path, place)]
        is_folder = (root / place).is_dir()
        paths += inside or (walk_files(root, place, exclusions) if is_folder else [place])
    allowed = list(config.trust.allow)
    for folder in config.projects:
        own = load_config(root / folder)[0].trust.allow
        allowed += (replace(e, path=f"{folder}/{e.path.removeprefix('./')}") for e in own if e.path)
    settings = replace(config, trust=TrustSettings(tuple(allowed)))
    found = score_files(root, paths, settings, strict=strict)
    problems += (problem for file in found.files for problem in file.problems)
    return found, [*problems, *([] if within else _idle(root, config, found))]


def _idle(root: Path, config: Config, found: Trust) -> Iterator[Problem]:
    allowed = [risk for file in found.files for risk in file.allowed]
    for index, each in enumerate(config.trust.allow):
        is_used = any(risk.rule == each.rule and covers(each, risk.file) for risk in allowed)
        if fault := fault_of(each.rule, each.because.strip(), is_used):
            yield config_problem(root, ("trust", "allow", index), *fault)
