"""The `coherence` command. Each subcommand is imported only when it is called."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import ClassVar

import click

from coherence.model.problems import CoherenceError, InputError

# Name -> "module:attribute" within this package.
COMMANDS = {
    "init": "init:init",
    "status": "status:status",
    "scope": "scope:scope",
    "run": "run:run",
    "refute": "refute:refute",
    "baseline": "baseline:baseline",
    "diff": "diff:diff",
    "query": "query:query",
    "spec": "spec:spec",
    "scaffold": "scaffold:scaffold",
    "hooks": "hooks:hooks",
    "adopt": "adopt:adopt",
    "doctor": "doctor:doctor",
    "docs": "docs:docs",
    "lexicon": "lexicon:lexicon",
    "memory": "memory:memory",
    "economy": "economy:economy",
    "calibrate": "calibrate:calibrate",
    "mass": "mass:mass",
    "why": "why:why",
    "artifacts": "artifacts:artifacts",
    "track": "artifacts:track",
    "untrack": "artifacts:untrack",
    "wrote": "artifacts:wrote",
    "rules": "rules:rules",
    "journal": "journal:journal",
    "work": "work:work",
    "decide": "decide:decide",
    "retract": "decide:retract",
    "conjecture": "conjecture:conjecture",
    "resolved": "conjecture:resolved",
    "dismiss": "conjecture:dismiss",
    "defect": "defect:defect",
    "classify": "defect:classify",
    "experiment": "experiment:experiment",
    "unable": "escalate:unable",
    "escalate": "escalate:escalate",
    "acknowledge": "escalate:acknowledge",
    "enact": "enact:enact",
    "approve": "approve:approve",
    "guard": "guard:guard",
    "trust": "trust:trust",
    "permission": "permission:permission",
    "mcp": "mcp:mcp",
    "task": "task:task",
    "start": "scope:start",
    "kill": "task:kill",
    "budget": "budget:budget",
    "narrator": "narrator:narrator",
    "audit": "audit:audit",
    "report": "report:report",
    "pause": "pause:pause",
    "serve": "serve:serve",
}


class LazyGroup(click.Group):
    table: ClassVar[dict[str, str]] = COMMANDS

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *self.table]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.table:
            return self.commands.get(cmd_name)
        module, _, attribute = self.table[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"coherence.cli.{module}"), attribute)
        return command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="coherence-kit", prog_name="coherence")
def coherence() -> None:
    """Keep what coding agents build in line with what people meant."""


def main() -> None:
    # Searching the imported modules for garbage, early on and again at exit, finds none
    # and takes a sixth of a short command's time.
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)
    try:
        coherence(prog_name="coherence")
    except CoherenceError as error:
        click.echo(f"coherence: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        click.echo(f"coherence: {place}{error.strerror or error}", err=True)
        sys.exit(1)
