"""What an agent is told: the request, and what came before it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from coherence.journal.boundary import read_boundary
from coherence.memory.prompt import memory_for_prompt
from coherence.memory.skills import find_skill
from coherence.model.quoting import QUOTING, one_line, quoted
from coherence.tasks.model import Agent, Change, Decided, Task
from coherence.workspace.registry import top_of

_MOST_LISTED = 100


def prompt_for(task: Task, agent: Agent, handover: str) -> str:
    """Where our hooks run, they bring the memory."""
    request, root = task.request, Path(task.root)
    asked = request.prompt
    parts = [find_skill(root, request.skill).applied_to(asked) if request.skill else asked]
    parts += [f"It is done when: {request.success}"] if request.success else []
    parts += [f"Write only within: {request.boundary}"] if request.boundary else []
    if agent.starts_at_top and root != top_of(root):
        parts.append(f"The project is in the folder {quoted(str(root.relative_to(top_of(root))))}.")
    parts.append(handover)
    if request.memory and not agent.has_hooks:
        focus = [read_boundary(request.boundary, root)] if request.boundary else []
        parts.append(memory_for_prompt(root, focus))
    return "\n\n".join(filter(None, parts))


def handover_from(task: Task, changes: Sequence[Change], decided: Sequence[Decided]) -> str:
    return "\n".join(_handover(task, changes, decided)) if changes or decided else ""


def _handover(task: Task, changes: Sequence[Change], decided: Sequence[Decided]) -> Iterator[str]:
    yield f"{one_line(task.attempts[-1].agent)} began this task and could not go on. Finish it."
    if changes:
        yield "These files have changed so far. Read them first:"
        for change in changes[:_MOST_LISTED]:
            whose = "" if change.by == "agent" else ", perhaps by someone else"
            yield f"- {quoted(change.path)} ({change.how}{whose})"
        yield from ["- and more, which `git status` lists"] * (len(changes) > _MOST_LISTED)
    if decided:
        yield "It decided:"
        yield from (f"- {quoted(d.chose, 600)}, because {quoted(d.because, 600)}" for d in decided)
    yield QUOTING
