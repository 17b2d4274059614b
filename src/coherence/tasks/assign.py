"""From a request to a running task."""

import os
from pathlib import Path

from coherence.journal.boundary import read_boundary
from coherence.journal.stamp import now
from coherence.memory.skills import find_skill
from coherence.model.problems import InputError, UnavailableError
from coherence.tasks.control import ensure_supervisor
from coherence.tasks.model import Request, Task
from coherence.tasks.preflight import ready_agents
from coherence.tasks.store import Store
from coherence.tasks.worktrees import add_worktree
from coherence.workspace.base import commit_of
from coherence.workspace.consent import is_too_wide
from coherence.workspace.git import git, is_repository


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
        add_worktree(task)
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
