"""`coherence permission`."""

import os
from contextlib import closing
from fnmatch import fnmatchcase
from pathlib import Path

import click
from msgspec.structs import asdict

from coherence.audit.entry import GRANTED, REVOKED, Entry
from coherence.audit.log import append
from coherence.audit.masking import masked
from coherence.cli.common import json_option, print_json, project_or_registry
from coherence.cli.person import confirm
from coherence.cli.recording import callers_writer
from coherence.cli.user_hooks import installed_for_user
from coherence.doctor.user_level import STRANGERS
from coherence.guard import permissions
from coherence.guard.judge import FAMILIES, own_rules
from coherence.journal.refusals import check_texts
from coherence.journal.stamp import now
from coherence.lifecycle.caller import identify_caller
from coherence.model.problems import InputError
from coherence.model.quoting import one_line, quoted
from coherence.model.spelling import suggest
from coherence.weakening import approval
from coherence.weakening.guard import exception
from coherence.workspace.config import Permission, load_config
from coherence.workspace.consent import is_own
from coherence.workspace.root import CONFIG_NAME
from coherence.workspace.roots import server_of
from coherence.workspace.state import State

_ACT = "let a refused call through"


@click.group()
def permission() -> None:
    """Let through what the guard refuses. For a person, at a terminal."""


@permission.command()
@click.argument("command", default="")
@click.option("--once", metavar="ID", help="One refused call, once, within the hour.")
@click.option("--rule", default="", help="Only this rule's objections, as in git.clean.")
@click.option("--because", default="", help="Why it is safe here.")
def allow(command: str, once: str | None, rule: str, because: str) -> None:
    """Keep an exception for a COMMAND in the project's config. `*` stands for any text."""
    root = server_of(project_or_registry())
    if bool(once) == bool(command.strip() or rule):
        raise InputError("Give a command or --rule for the project, or else --once with an id.")
    if once:
        if not (shown := permissions.denied_call(root, once := once.strip().lower())):
            raise InputError(
                f"No call was refused here as {quoted(once)}. Copy the id from the refusal."
            )
        confirm(_ACT, f"{shown}\nLet it run once?")
        with closing(State(root)) as state:
            permissions.grant_pass(state, once)
        call = shown.rpartition("«")[2].removesuffix("»")  # It ends with the whole call.
        _log(root, GRANTED, f"pass {once}", call)
        return click.echo("The same call will pass once. Tell the agent to try it again.")
    rules = [
        *own_rules(load_config(root)[0].guard.rules),
        *(r for f in FAMILIES.values() for r in f),
    ]
    if rule and not any(fnmatchcase(each.id, rule) for each in rules):
        hint = suggest(rule, [each.id for each in rules], "`coherence guard export` lists them.")
        raise InputError(f"No rule is named {quoted(rule)}. {hint}")
    check_texts({"command": command or rule, "because": because or None})
    kept = Permission(command.strip(), rule, because)
    confirm(_ACT, f"Let every agent in this project run {permissions.described(kept)}?")
    permissions.add(root, kept)
    _log(root, GRANTED, "exception", kept.command or "*", kept.rule)
    if installed_for_user() and not is_own(root):
        click.echo(f"Note: {STRANGERS}", err=True)
    record = approval.approve(approval.Pending(root, exception(root, kept)), because or None)
    return click.echo(
        f"Kept in {CONFIG_NAME}, with approval {record.id}. Commit it and .coherence/: "
        "it holds for others once it is merged."
    )


@permission.command("list")
@json_option
def show(as_json: bool) -> None:
    """List the project's exceptions."""
    root = server_of(project_or_registry())
    kept = [
        (each, permissions.is_in_force(root, each)) for each in load_config(root)[0].guard.allow
    ]
    if as_json:
        return print_json({"allow": [asdict(each) | {"inForce": holds} for each, holds in kept]})
    waiting = " Not in force: confirm it with `coherence permission allow`, or merge it."
    lines = [
        f"{number}. {permissions.described(each)}"
        + (f": {one_line(each.because)}." if each.because else ".")
        + ("" if holds else waiting)
        for number, (each, holds) in enumerate(kept, 1)
    ]
    return click.echo("\n".join(lines) or "The project has no exceptions.")


@permission.command()
@click.argument("which")
def remove(which: str) -> None:
    """Take an exception out, by its number, command or rule."""
    root = server_of(project_or_registry())
    for index, each in enumerate(load_config(root)[0].guard.allow):
        if which.strip() in (str(index + 1), each.command or each.rule):
            with closing(State(root)) as state:
                permissions.remove(root, state, index, each)
            _log(root, REVOKED, "exception", each.command or "*", each.rule)
            writer = callers_writer(None, None, root=root)
            with closing(writer.index):
                approval.withdraw(writer, permissions.id_of(each), "the exception was removed")
            return click.echo(f"Removed {permissions.described(each)}.")
    raise InputError(f"No exception is {quoted(which)}. See `coherence permission list`.")


def _log(root: Path, decision: str, waiver: str, subject: str, rule: str = "") -> None:
    if load_config(root)[0].features.audit != "off" or not is_own(root):
        session, agent = identify_caller(root, None, None)
        entry = Entry(
            at=now(),
            decision=decision,
            rule=masked(rule),
            waiver=waiver,
            tool="permission",
            subject=masked(subject),
            session=session,
            actor=session,
            agent=agent,
            folder=masked(os.getcwd()),
        )
        append(root, entry)
