"""What is on this machine only: daemons, state and caches."""

from functools import partial
from pathlib import Path

from coherence.code.file_cache import project_cache
from coherence.daemon import launch, wire
from coherence.journal.cache import cache_file
from coherence.lexicon.check import findings_file
from coherence.model.problems import InputError
from coherence.removal.plan import Plan
from coherence.tasks.news import supervised_in
from coherence.telemetry.consent import consent_file
from coherence.workspace.consent import token_file
from coherence.workspace.deleting import delete
from coherence.workspace.folders import (
    cache_folder,
    config_folder,
    data_home,
    repository_key,
    state_home,
)

_STATE = "the audit log, task reports, what agents were told, and snapshots for undo and rollback"


def refuse_while_tasks_run(top: Path, everywhere: bool) -> None:
    folders = state_home().glob("*" if everywhere else repository_key(top))
    if running := [id for folder in folders for id in supervised_in(folder)]:
        raise InputError(f"A task is still running. Wait, or end it: coherence kill {running[0]}")


def of_repository(plan: Plan, top: Path, roots: list[Path], purge: bool) -> None:
    """`roots` are those of every project in every worktree."""
    for root in roots:
        if launch.running(prefix := wire.project_prefix(str(root))):
            plan.add(root, "its daemon", partial(launch.stop, prefix))
    if token := token_file(top):
        plan.delete(token, "the mark that this repository is your own")
    key = repository_key(top)
    if plan.steps or (state_home() / key).exists():  # Taking hooks out makes the folder.
        plan.add(state_home() / key, _STATE, partial(_delete_state, state_home() / key))
    for root in roots:
        indexes = cache_file(root, "*")
        for path in (project_cache(root), findings_file(root), *indexes.parent.glob(indexes.name)):
            plan.delete(path, "a cache")
    _yours(plan, config_folder() / "projects" / key, "preferences for this repository", purge)
    _task_worktrees(plan, data_home() / key)


def of_machine(plan: Plan, purge: bool) -> None:
    if launch.running(prefix := f"{wire.user_prefix()}-"):
        plan.add(Path(wire.runtime_folder()), "all your daemons", partial(launch.stop, prefix))
    if plan.steps or state_home().exists():
        plan.add(state_home(), f"{_STATE}, of all repositories", partial(delete, state_home()))
    plan.delete(cache_folder(), "all caches")
    plan.delete(consent_file(), "your choice and id for telemetry")
    if set(config_folder().glob("*")) - {consent_file()}:
        _yours(plan, config_folder(), "preferences, skills and settings", purge)
    for folder in data_home().glob("*"):
        _task_worktrees(plan, folder)


def _delete_state(folder: Path) -> None:
    launch.stop(wire.project_prefix(wire.EVERYWHERE))  # It may hold the database, and comes back.
    delete(folder)


def _yours(plan: Plan, folder: Path, what: str, purge: bool) -> None:
    if purge:
        plan.delete(folder, f"your {what}")
    elif folder.exists():
        plan.kept.append(f"Your {what}, in {folder}. --purge deletes them.")


def _task_worktrees(plan: Plan, folder: Path) -> None:
    """They may hold the only copy of an agent's work."""
    if any(folder.glob("*")):
        plan.kept.append(f"Tasks' worktrees, in {folder}. `git worktree remove` deletes one.")
