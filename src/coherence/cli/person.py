"""The one way to ask for an act that is reserved for a person.

List the command in `lifecycle/reserved.py` too, so that the hook refuses it to an agent.
"""

import sys

import click

from coherence.hosts.environment import actor_in_environment
from coherence.model.problems import InputError


def confirm(act: str, question: str) -> None:
    """Returns only on a yes at a terminal. `act` follows "Only a person can"."""
    if not sys.stdin.isatty() or actor_in_environment():
        raise InputError(f"Only a person can {act}. Ask one to run this in a terminal.")
    click.confirm(question, abort=True, err=True)
