"""Weakenings, as commands show them."""

from collections.abc import Iterator

import click

from coherence.model.weakenings import Weakened

base_option = click.option(
    "--base", metavar="REF", help="Look for weakened rules against the merge base with this."
)


def described(weakened: Weakened) -> Iterator[str]:
    """Nothing when all is well."""
    if weakened.unapproved:
        yield f"{click.style('fail   ', fg='red', bold=True)}  rules were weakened"
        yield from (f"  {weakening}" for weakening in weakened.unapproved)
        yield "  Fix: undo each, or have a person run `coherence approve <id>` at a terminal."
    if weakened.obstacle:
        yield f"{click.style('not run', fg='yellow', bold=True)}  the check for weakened rules"
        yield f"  {weakened.obstacle}"
