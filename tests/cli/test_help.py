import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from coherence.cli.catalog import ROWS
from coherence.cli.main import coherence


def help_of(*words):
    done = CliRunner().invoke(coherence, [*words, "--help"], prog_name="coherence")
    assert done.exit_code == 0, done.output
    return done.output


def test_the_first_five_commands_are_a_newcomers():
    first = help_of().split("Start here:\n")[1].split("\n\n")[0]

    names = [line.split()[0] for line in first.splitlines()]

    assert names == ["init", "status", "run", "scope", "docs"]


def test_each_command_has_one_line():
    lines = [line.split(maxsplit=1) for line in help_of().splitlines()]

    assert [name for name, row in ROWS.items() if [name, row.summary] not in lines] == []


def test_no_summary_is_cut():
    groups = [n for n in ROWS if isinstance(coherence.get_command(None, n), click.Group)]
    listings = [help_of(name).partition("\nCommands:\n")[2] for name in groups]

    assert all(listings)
    assert [line for text in listings for line in text.splitlines() if line.endswith("...")] == []


def test_help_as_a_module_imports_no_command():
    command = [sys.executable, "-v", "-m", "coherence", "--help"]

    done = subprocess.run(command, capture_output=True, text=True, check=True)

    assert done.stdout.startswith("Usage: coherence [OPTIONS]")
    imported = {line.split("'")[1] for line in done.stderr.splitlines() if line[:8] == "import '"}
    assert {name for name in imported if name.startswith("coherence.cli.")} == {
        "coherence.cli.main",
        "coherence.cli.catalog",
    }


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("stauts", "status"), ("query invariant", "invariants"), ("hooks instal", "install")],
)
def test_a_mistyped_command_gets_the_near_one(typed, meant):
    done = CliRunner().invoke(coherence, typed.split())

    assert done.exit_code == 2
    assert f"'{meant}'" in done.output.partition("Did you mean")[2]
