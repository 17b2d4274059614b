"""A report in words that the terminal, Markdown and the page all show."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, to_builtins

from coherence.model.quoting import counted, one_line, quoted, shell_word, visible, with_texts
from coherence.tasks.model import Attempt, Change, Invariant, Report, Task
from coherence.workspace.registry import top_of


class Section(Struct, frozen=True):
    title: str
    lines: list[str]  # Safe to show.


def sections(task: Task, report: Report) -> list[Section]:
    tests = [
        line
        for test in report.tests
        for line in (f"{test.runner}: {test.verdict}, {test.detail}", *test.failures)
    ]
    unguarded = [agent.name for agent in task.agents[: len(task.attempts)] if not agent.has_hooks]
    found = {
        "Files": list(map(_file, report.files)),
        "Claimed, but not changed": list(map(one_line, report.false_claims)),
        "Tests, as run by Coherence": tests,
        "Invariants, before and after": list(map(_invariant, report.invariants)),
        "Weakened rules": list(report.weakenings),
        "Not run": list(report.not_run),
        "Denied calls": [f"{quoted(each.call)} by {each.rule}" for each in task.denials],
        "Decisions": [f"{d.id} {d.chose}, because {d.because}" for d in report.decisions],
        "Agents": [
            *map(_attempt, task.attempts),
            f"{counted(task.allowed, 'call')} allowed, {len(task.denials)} denied",
            *(
                f"{one_line(name)} ran without our hooks, so no call of its own was judged"
                for name in unguarded
            ),
        ],
        "Worktree": list(_worktree(task)),
    }
    return [Section(title, lines) for title, lines in found.items() if lines]


def heading(task: Task) -> str:
    cause = f" ({task.cause})" if task.cause else ""
    return f"Task {task.id}: {task.status}{cause}{', undone' * task.is_undone}"


def task_value(task: Task) -> dict[str, object]:
    """What a script or a page may see of it."""
    whole = to_builtins(task)
    kept = {key: value for key, value in whole.items() if key not in ("request", "agents", "wrote")}
    agent = task.attempts[-1].agent if task.attempts else task.agents[0].name
    tokens = {key: getattr(task.usage, key) for key in ("input", "cached", "output")}
    value = {"prompt": task.request.prompt, "agent": agent, "tokens": tokens, "cost": task.cost}
    shown: dict[str, object] = with_texts(kept | value, visible)
    return shown


def _file(change: Change) -> str:
    parts: list[str] = [change.how]
    parts.append(
        "lines not counted" if change.added is None else f"+{change.added} -{change.removed}"
    )
    scores = [str(s) for s in (change.trust_before, change.trust_after) if s is not None]
    parts += [f"trust {' → '.join(scores)}"] if scores else []
    parts += {"agent": [], "unattributed": ["unattributed"]}.get(change.by, ["also by another"])
    return f"{one_line(change.path)}: {', '.join(parts)}"


def _invariant(each: Invariant) -> str:
    why = f"bypassed at {', '.join(each.places[:10])}" if each.places else each.reason
    states = f"{each.before or 'new'} → {each.after or 'not checked'}"
    return f"{each.name}: {states}{f', {why}' if why else ''}"


def _attempt(attempt: Attempt) -> str:
    used, name = (
        attempt.usage,
        one_line(attempt.agent) + f" ({attempt.model})" * bool(attempt.model),
    )
    tokens = f"{used.input:,} tokens in ({used.cached:,} cached), {used.output:,} out"
    parts = [attempt.outcome + f" {quoted(attempt.cause)}" * bool(attempt.cause)]
    parts += [tokens if used.input + used.output else "tokens unknown", f"cost {attempt.cost}"]
    parts += [f"{counted(attempt.unread_lines, 'line')} of output not understood"] * bool(
        attempt.unread_lines
    )
    return f"{name}: {'; '.join(parts)}"


def _worktree(task: Task) -> Iterator[str]:
    if task.branch and Path(task.root).is_dir():
        folder = shell_word(str(top_of(Path(task.root))))
        yield f"The changes are in {folder}. Commit them there, then: git merge {task.branch}"
        yield f"To drop the folder: git worktree remove --force {folder}"
