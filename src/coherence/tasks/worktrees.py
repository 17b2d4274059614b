"""A task's own worktree. It lies outside the checkout, whose test runners would search it."""

import shutil
from contextlib import suppress
from pathlib import Path

from coherence.hosts.headless.registry import RUNS
from coherence.hosts.registry import HOSTS
from coherence.model.problems import CoherenceError
from coherence.tasks.model import WORKTREES, Task
from coherence.workspace.atomic import replace_file
from coherence.workspace.copies import lend_packages
from coherence.workspace.folders import data_folder
from coherence.workspace.git import git, in_main_checkout
from coherence.workspace.registry import top_of


def add_worktree(task: Task) -> None:
    """Makes it, and turns the task toward it."""
    top = top_of(Path(task.root))
    if any(RUNS[agent.name].trusts_by_folder for agent in task.agents if not agent.template):
        folder = in_main_checkout(top) / WORKTREES / task.id
        replace_file(folder.parent / ".gitignore", b"*\n")
    else:
        folder = data_folder(top) / task.id
    task.branch = f"coherence/{task.id}"
    git(top, "worktree", "add", "--quiet", "-b", task.branch, str(folder), "HEAD")
    lend_packages(top, folder)
    # The hooks that were found to work, whether or not they are committed.
    for host in (HOSTS[agent.name] for agent in task.agents if agent.has_hooks):
        for name in (host.settings, *host.companions):
            if (top / name).is_file() and not (folder / name).is_symlink():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(top / name, folder / name)
    task.root = str(folder / Path(task.root).relative_to(top))


def move_out(task: Task) -> None:
    """For one that had to lie within the checkout while its agent ran."""
    top = top_of(Path(task.root))
    if top.parent.name == WORKTREES:
        main = in_main_checkout(top)
        folder = data_folder(main) / task.id
        with suppress(CoherenceError):  # Git moves none with submodules, or to another disk.
            git(main, "worktree", "move", str(top), str(folder))
            task.root = str(folder / Path(task.root).relative_to(top))
