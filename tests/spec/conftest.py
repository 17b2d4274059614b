from textwrap import dedent

import pytest

from coherence.spec.load import load_specs
from coherence.workspace.config import load_config
from coherence.workspace.listing import Exclusions, list_files


@pytest.fixture
def load(project):
    """Writes files, and reads the project's specs."""

    def load(files):
        root = project.write(files).root
        config, _ = load_config(root)
        return load_specs(root, config, list_files(root, Exclusions(root, config.ignore)))

    return load


@pytest.fixture
def spec():
    """A spec's text. The first line of `body` is line 5."""
    return lambda body: "# Shop\n\nSells things.\n\n" + dedent(body).lstrip("\n")
