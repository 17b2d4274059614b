"""`coherence init`: adopt a project in one command."""

import os
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from coherence.cli.common import json_option, project_root
from coherence.cli.record_output import show, show_json
from coherence.hosts.registry import HOSTS
from coherence.model.problems import InputError
from coherence.model.quoting import quoted
from coherence.workspace.registry import top_of

if TYPE_CHECKING:
    from coherence.adoption.proposals.rules import Proposal


@click.command()
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False))
@click.option("--dry-run", is_flag=True, help="Show what was found, and write nothing.")
@click.option("--yes", "-y", is_flag=True, help="Set up without asking. Accepts no proposed rule.")
@click.option("--accept", "ids", multiple=True, metavar="ID", help="Write this rule. Repeatable.")
@click.option(
    "--host",
    "hosts",
    multiple=True,
    type=click.Choice(list(HOSTS), case_sensitive=False),
    help="Install hooks for this host. Repeatable. Default: those that are found.",
)
@click.option("--ui", is_flag=True, help="Turn on verified UI edits. An empty folder gets an app.")
@click.option(
    "--app",
    type=click.Path(exists=True, file_okay=False),
    help="With --ui: the web application's folder. Default: the one that is found.",
)
@json_option
def init(
    folder: str | None,
    dry_run: bool,
    yes: bool,
    ids: tuple[str, ...],
    hosts: tuple[str, ...],
    ui: bool,
    app: str | None,
    as_json: bool,
) -> None:
    """Survey a project, write its config, install hooks and propose rules.

    With FOLDER, adopt only that folder of the repository. Nothing is overwritten, and running
    it again is safe.
    """
    if (app and not ui) or (ui and ids):
        raise click.UsageError("--app goes with --ui, and --accept without it.")
    if ui:
        from coherence.cli.init_ui import init_ui

        init_ui(_root(folder), Path(folder or "."), app, hosts, dry_run, yes, as_json)
        return
    from coherence.adoption.init import Adoption
    from coherence.cli import init_output as output
    from coherence.cli.progress import ProgressBar
    from coherence.cli.user_hooks import consent_to

    is_decided = dry_run or yes or bool(ids)
    asks = not is_decided and not as_json and sys.stdin.isatty()
    with ProgressBar("Listing files") as bar:
        adoption = Adoption(_root(folder), hosts, bar.show)
        with closing(adoption):  # Its language servers do not wait for a person's answers.
            proposals = adoption.chosen(ids) if ids else adoption.proposals()
    if not as_json:
        show([*output.findings(adoption), *output.planned(adoption)])
    is_set_up = (yes and not dry_run) or (asks and _agrees(bool(adoption.changes)))
    for change in adoption.changes if is_set_up else ():
        change.make()
    accepted = [adoption.accept(each) for each in proposals] if ids and not dry_run else []
    if not as_json:
        show(output.introduction(proposals, is_chosen=bool(ids)))
        for proposal in proposals:
            show(output.described(proposal))
            if asks and _accepts(proposal):
                accepted.append(adoption.accept(proposal))
    if not dry_run and (is_set_up or accepted or not adoption.changes):
        consent_to(adoption.root)
    if as_json:
        show_json(output.record(adoption, proposals, is_set_up, accepted))
    else:
        show(output.outcome(adoption, proposals, is_set_up, accepted))
    if not (is_decided or asks) and adoption.changes:
        raise InputError("Nothing was written, as nobody could be asked. Add --yes to set up.")


def _root(folder: str | None) -> Path:
    root = project_root() if folder is None else Path(os.path.realpath(folder))
    if top_of(root) == Path.home().resolve():
        raise InputError(
            f"{quoted(str(root))} belongs to your home folder, where hooks would apply to every "
            "project. Run `git init` in the project first."
        )
    return project_root(folder) if root == top_of(root) and (root / ".git").exists() else root


def _agrees(is_needed: bool) -> bool:
    return is_needed and click.confirm("\nWrite these?", default=True)


def _accepts(proposal: "Proposal") -> bool:
    return click.confirm(f"  Keep the rule {quoted(proposal.name)}?", default=False)
