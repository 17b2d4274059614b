"""`coherence rules`."""

from collections.abc import Collection, Iterator

import click

from coherence.cli.common import json_option, project_or_registry
from coherence.cli.record_output import show, show_json
from coherence.hosts import exclude
from coherence.hosts.claude import CLAUDE
from coherence.hosts.settings import SettingsFile
from coherence.hosts.wiring import host_folder, local_layer
from coherence.model.quoting import counted, one_line, quoted
from coherence.policy.proposals import Rule, read_rules


@click.command()
@click.option("--apply", is_flag=True, help="Add the entries to .claude/settings.json.")
@click.option(
    "--local", is_flag=True, help="Use .claude/settings.local.json, and read CLAUDE.local.md too."
)
@json_option
def rules(apply: bool, local: bool, as_json: bool) -> None:
    """Propose Claude Code deny entries for the rules in CLAUDE.md and AGENTS.md."""
    top = host_folder(project_or_registry())
    shared, personal = SettingsFile(top, CLAUDE.settings), local_layer(CLAUDE, top)
    settings = personal if local else shared
    present = {entry.replace(":*)", " *)") for entry in (*shared.denied(), *settings.denied())}
    files, found = read_rules(top, local)
    policy, prose = [r for r in found if r.deny], [r for r in found if not r.deny]
    proposed = dict.fromkeys(entry for rule in policy for entry in rule.deny)
    new = [entry for entry in proposed if entry not in present]
    if apply and new:
        for entry in new:
            settings.deny(entry)
        if local:
            exclude.hide(settings.folder, settings.name)
        settings.save()
    if as_json:
        outcome = {"settings": settings.name, "new": new, "applied": apply}
        show_json({"files": files, "rules": policy, "prose": prose, **outcome})
    elif not files:
        click.echo("There is no CLAUDE.md or AGENTS.md here. `coherence memory init` writes one.")
    else:
        show(
            [*_prose(prose), *_policy(policy, present), _outcome(new, settings.name, apply, local)]
        )


def _prose(prose: list[Rule]) -> Iterator[str]:
    if prose:
        yield f"Remains prose ({len(prose)}):"
        for rule in prose:
            yield _placed(rule, 120) + (f" ({one_line(rule.why)})" if rule.why else "")
        yield ""


def _policy(policy: list[Rule], present: Collection[str]) -> Iterator[str]:
    if policy:
        yield f"Can be policy ({len(policy)}):"
        for rule in policy:
            yield _placed(rule, 600)
            for entry in rule.deny:
                yield f"    {'=' if entry in present else '+'} {one_line(entry, 600)}"
            if rule.why:
                yield f"    The rest remains prose: {one_line(rule.why)}."
        yield ""


def _placed(rule: Rule, limit: int) -> str:
    return f"  {one_line(rule.file)}:{rule.line} {quoted(rule.sentence, limit)}"


def _outcome(new: list[str], name: str, apply: bool, local: bool) -> str:
    if not new:
        return f"Nothing to add to {name}."
    entries = counted(len(new), "entry", "entries")
    if apply:
        return f"Added {entries} to `permissions.deny` in {name}."
    return f"`coherence rules --apply{' --local' * local}` adds the {entries} marked + to {name}."
