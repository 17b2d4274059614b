"""Reads which test files a project has."""

from pathlib import Path

from coherence.oracles.setups import Suite
from coherence.workspace.config import load_config
from coherence.workspace.listing import Exclusions, list_files


def read_suite(root: Path) -> Suite:
    config, _ = load_config(root)
    return Suite(root, config, list_files(root, Exclusions(root, config.ignore)))
