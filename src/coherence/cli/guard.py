"""`coherence guard`."""

import os
import sys
from contextlib import closing

import click
from msgspec.structs import asdict

from coherence.cli.common import json_option, print_json, project_or_registry
from coherence.guard.judge import FAMILIES, own_rules
from coherence.guard.model import Rule
from coherence.lifecycle.context import Context
from coherence.lifecycle.guard import described, objections
from coherence.model.events import Actor, Event, Moment, Shell
from coherence.model.quoting import one_line
from coherence.shell.script import parse
from coherence.workspace.config import GuardRule, load_config


@click.group()
def guard() -> None:
    """See what the guard refuses, and why."""


@guard.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": True})
@click.argument("command")
@json_option
def explain(command: str, as_json: bool) -> None:
    """Judge a COMMAND, in quotes or `-` for stdin, without running it. Exits 1 if refused."""
    line = sys.stdin.read() if command == "-" else command
    event = Event(Moment.BEFORE_TOOL, "", Actor(""), os.getcwd(), Shell(line))
    with closing(Context(project_or_registry())) as context:
        found, level = list(objections(event, context)), context.config.features.guard
    script = parse(line, event.cwd)
    _written_rules()
    if as_json:
        reasons = [
            {"rule": each.rule.id, "command": one_line(each.shown), "stake": one_line(each.stake)}
            | {"harm": each.rule.harm, "instead": each.rule.instead}
            for each in found
        ]
        verdict = "deny" if found else "allow"
        print_json(
            {"verdict": verdict, "level": level, "complete": script.complete, "reasons": reasons}
        )
    else:
        programs = one_line(", ".join(dict.fromkeys(c.program or "?" for c in script.commands)))
        passed = f"allow: no rule objects to what it runs ({programs or 'nothing'})."
        click.echo("\n".join(f"deny: {described(each)}" for each in found) or passed)
        if not script.complete:
            click.echo("It is not valid bash, or too long to read whole.")
        if found and level != "enforce":
            click.echo(f"`features.guard` is {level}, so hooks would let it run.")
    sys.exit(1 if found else 0)


@guard.command()
@json_option
def export(as_json: bool) -> None:
    """Print every rule, with this project's own."""
    families = FAMILIES | {"this project": tuple(own_rules(_written_rules()))}
    if as_json:
        rows = [_row(family, rule) for family, rules in families.items() for rule in rules]
        return print_json({"rules": rows})
    for family, rules in families.items():
        click.echo(click.style(f"{family}\n", bold=True) if rules else "", nl=False)
        for rule in rules:
            form = f" [{rule.when} {rule.needs}".rstrip() + "]" if rule.when else ""
            click.echo(f"  {one_line(f'{rule.id}: would {rule.harm}{form}', 800)}")
    return None


def _written_rules() -> tuple[GuardRule, ...]:
    """Says what is wrong with the config, since a rule that was not read refuses nothing."""
    config, problems = load_config(project_or_registry())
    for problem in problems:
        click.echo(str(problem), err=True)
    return config.guard.rules


def _row(family: str, rule: Rule) -> dict[str, object]:
    row = asdict(rule)
    is_conditional = row.pop("probe") is not None or not rule.when
    return {"family": family, **row, "dependsOnCircumstances": is_conditional}
