"""Puts the plan together, in the order in which its steps must run."""

from pathlib import Path

from coherence.removal import local, project_files, wiring
from coherence.removal.plan import Plan
from coherence.workspace.consent import is_too_wide
from coherence.workspace.git import common_folder
from coherence.workspace.registry import top_of
from coherence.workspace.roots import adopted_folders
from coherence.workspace.worktrees import list_worktrees


def plan_removal(root: Path, for_user: bool, purge: bool) -> Plan:
    """Hooks go before daemons, which they would start again, and daemons before their files."""
    plan, top = Plan(), top_of(root)
    local.refuse_while_tasks_run(top, for_user)
    roots = list(dict.fromkeys([root, *(top / each for each in adopted_folders(top)), top]))
    is_project = not is_too_wide(root)
    if is_project:
        wiring.in_repository(plan, top, roots)
    if for_user:
        wiring.for_user(plan)
    if is_project:
        worktrees = {top, *map(Path, list_worktrees(common_folder(top)))}
        everywhere = [tree / each.relative_to(top) for tree in sorted(worktrees) for each in roots]
        local.of_repository(plan, top, everywhere, purge)
    if for_user:
        local.of_machine(plan, purge)
    # A project with its own config, in no registry, does not speak for the one around it.
    is_alone = root != top and not adopted_folders(top)
    for each in ([root] if is_alone else roots) if is_project else ():
        with plan.attempt():
            project_files.in_project(plan, each, purge)
    return plan
