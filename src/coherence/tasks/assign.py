"""From a request to a running task."""

import os
import shutil
from pathlib import Path

from coherence.hosts.registry import HOSTS
from coherence.journal.boundary import read_boundary
from coherence.journal.stamp import now
from coherence.memory.skills import find_skill
from coherence.model.problems import InputError, UnavailableError
from coherence.tasks.control import ensure_supervisor
from coherence.tasks.model import WORKTREES, Request, Task
from coherence.tasks.preflight import ready_agents
from coherence.tasks.store import Store
from coherence.workspace.atomic import replace_file
from coherence.workspace.base import commit_of
from coherence.workspace.consent import is_too_wide
from coherence.workspace.git import git, in_main_checkout, is_repository
from coherence.workspace.registry import top_of


def assign(store: Store, request: Request) -> tuple[Task, list[str]]:
    """The task, and what its user should know. Raises, having changed nothing, if none can run."""
    root = store.root
    _check(root, request)
    agents, warnings = ready_agents(root, request)
    if not agents:
        raise UnavailableError("\n".join(warnings))
    id = f"t-{os.urandom(4).hex()}"
    task = Task(id=id, request=request, agents=tuple(agents), root=str(root), began=now())
    if request.worktree:
        task.branch = f"coherence/{id}"
        task.root = str(_add_worktree(task) / root.relative_to(top_of(root)))
        if git(root, "status", "--porcelain", "--", ".", ":!.coherence"):
            warnings.append("The worktree starts from HEAD, without your uncommitted changes.")
    ensure_supervisor(store, task, is_new=True)
    return task, warnings


def _check(root: Path, request: Request) -> None:
    if not request.prompt.strip():
        raise InputError("The prompt is empty. Say what the agent is to do.")
    texts = (request.prompt, request.success, request.boundary, request.test, *request.command)
    if any(text.encode(errors="replace").decode() != text or "\0" in text for text in texts):
        raise InputError("The request is not valid UTF-8 text. Retype it.")
    if not request.agents:
        raise InputError("Name an agent, such as `--agent claude`.")
    if is_too_wide(root):
        raise InputError("This is your home folder. Run the task in a project.")
    if request.worktree and not (is_repository(root) and commit_of(root, "HEAD")):
        raise InputError("A worktree starts from a commit, and there is none. Commit first.")
    if request.skill:
        find_skill(root, request.skill)
    if request.boundary:
        read_boundary(request.boundary, root)


def _add_worktree(task: Task) -> Path:
    top = top_of(Path(task.root))
    folder = in_main_checkout(top) / WORKTREES / task.id
    replace_file(folder.parent / ".gitignore", b"*\n")
    git(top, "worktree", "add", "--quiet", "-b", task.branch, str(folder), "HEAD")
    # The hooks that were found to work, whether or not they are committed.
    for host in (HOSTS[agent.name] for agent in task.agents if agent.has_hooks):
        for name in (host.settings, *host.companions):
            if (top / name).is_file() and not (folder / name).is_symlink():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(top / name, folder / name)
    return folder
