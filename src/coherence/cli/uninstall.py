"""`coherence uninstall`."""

import sys
from pathlib import Path

import click

from coherence.cli.common import json_option, print_json, project_or_registry
from coherence.cli.person import confirm
from coherence.cli.user_hooks import installed_for_user
from coherence.model.quoting import one_line
from coherence.removal.plan import Plan
from coherence.removal.survey import plan_removal
from coherence.workspace.registry import top_of


@click.command()
@click.option("--user", is_flag=True, help="Also your user-level hooks, and all state and caches.")
@click.option(
    "--purge", is_flag=True, help="Also the config, specs, practices, lexicon and records."
)
@click.option("--dry-run", is_flag=True, help="Show what would be removed, and change nothing.")
@json_option
def uninstall(user: bool, purge: bool, dry_run: bool, as_json: bool) -> None:
    """Take Coherence out of this repository. For a person at a terminal.

    It lists the hooks, MCP entries, daemons, local state and caches that it will remove, and asks.
    """
    root = project_or_registry()
    plan = plan_removal(root, user, purge)
    if not user and installed_for_user():
        plan.kept.append("Your user-level hooks, which still run here. --user removes them.")
    plan.kept = list(dict.fromkeys(plan.kept))
    is_acting = bool(plan.steps) and not dry_run
    if is_acting or not as_json:
        click.echo(_described(plan, top_of(root)), err=as_json)
    if is_acting:
        known = len(plan.problems)
        confirm("uninstall Coherence", "Remove all that?")
        plan.carry_out()
        click.echo(_outcome(plan.problems[known:], plan, user), err=as_json)
    if as_json:
        steps = [{"path": str(step.place), "what": step.what} for step in plan.steps]
        print_json(
            {"remove": steps, "kept": plan.kept, "problems": plan.problems, "done": is_acting}
        )
    sys.exit(1 if plan.problems else 0)


def _described(plan: Plan, top: Path) -> str:
    def shown(path: Path) -> str:
        return str(path.relative_to(top) if top in path.parents else path)

    sections = {
        "To remove:": [f"{shown(step.place)}: {step.what}" for step in plan.steps],
        "Kept:": plan.kept,
        "Cannot be removed:": plan.problems,
    }
    lines = [] if plan.steps else ["There is nothing to remove."]
    for title, items in sections.items():
        lines += [title, *(f"  {one_line(item, 2000)}" for item in items)] if items else []
    return "\n".join(lines)


def _outcome(failures: list[str], plan: Plan, user: bool) -> str:
    lines = [f"Not removed: {one_line(failure, 2000)}" for failure in failures]
    if plan.problems:
        return "\n".join([*lines, "The rest is removed. Mend that, and run this again."])
    program = " Last, remove the program: `uv tool uninstall coherence-kit`, or the same with pip."
    return "Removed. Restart any agent that is running here." + program * user
