"""Tasks, their steps and their reports, in the terminal, as Markdown and as JSON."""

import re
from collections.abc import Iterable, Iterator

import click
import msgspec

from coherence.cli.common import print_json
from coherence.cli.times import local_time
from coherence.model.markdown import inline, span
from coherence.model.quoting import one_line, visible, with_texts
from coherence.tasks.model import Report, Step, Task
from coherence.tasks.narrator import narrate
from coherence.tasks.sections import heading, sections, task_value
from coherence.tasks.store import Store


def stream(steps: Iterable[Step], to_stderr: bool) -> None:
    for step in steps:
        counts = click.style(f"[{step.allowed} allowed, {step.denied} denied]", dim=True)
        click.echo(f"{counts} {step.verb} {step.subject}", err=to_stderr)
    click.echo(err=to_stderr)


def print_list(tasks: list[Task], as_json: bool) -> None:
    if as_json:
        return print_json({"tasks": list(map(task_value, tasks))})
    for task in tasks:
        agents = one_line(",".join(agent.name for agent in task.agents))
        status = "undone" if task.is_undone else task.status
        prompt = one_line(task.request.prompt, 60)
        click.echo(f"{task.id}  {local_time(task.began)}  {status:<11} {agents:<8} {prompt}")
    return None if tasks else click.echo('No task yet: coherence task "<prompt>" --agent claude')


def print_report(store: Store, id: str, markdown: bool, as_json: bool, diff: bool = False) -> None:
    task = store.find(id)
    report = (store.report(id) or Report()) if task.is_reported else None
    if as_json:
        told = {"summary": narrate(task, report), **msgspec.to_builtins(report)} if report else {}
        print_json(task_value(task) | with_texts(told | {"steps": store.steps(id)}, visible))
    elif report:
        click.echo("\n".join((_as_markdown if markdown else _as_text)(task, report, diff)))
    else:
        stream(store.steps(id), False)
        click.echo(f"Task {id} is running. `coherence kill {id}` ends it.")


def _as_text(task: Task, report: Report, diff: bool) -> Iterator[str]:
    yield from (click.style(heading(task), bold=True), narrate(task, report))
    for section in sections(task, report):
        yield from ("", click.style(section.title, bold=True))
        yield from (f"  {line}" for line in section.lines)
    for change in (each for each in report.files if diff and each.diff):
        yield from ("", click.style(one_line(change.path), bold=True), change.diff)


def _as_markdown(task: Task, report: Report, diff: bool) -> Iterator[str]:
    yield from (f"# {inline(heading(task))}", "", span(one_line(task.request.prompt, 1000)), "")
    yield from map(inline, narrate(task, report).splitlines())
    for section in sections(task, report):
        yield from ("", f"## {section.title}", "")
        yield from (f"- {inline(line)}" for line in section.lines)
    for change in (each for each in report.files if diff and each.diff):
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", change.diff)))
        yield from (
            "",
            f"### {span(one_line(change.path))}",
            "",
            f"{fence}diff",
            change.diff,
            fence,
        )
