"""`coherence task` and `coherence kill`."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import click

from coherence.cli import task_output
from coherence.cli.common import json_option, print_json, project_or_registry, project_root
from coherence.model.problems import InputError
from coherence.model.quoting import counted, one_line, quoted
from coherence.model.spelling import closest
from coherence.tasks import control
from coherence.tasks.model import Report, Request
from coherence.tasks.store import Store

markdown_option = click.option("--markdown", is_flag=True, help="Print the report as Markdown.")


class _Tasks(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, *ctx.help_option_names):
            if " " not in args[0] and (near := closest(args[0], list(self.commands))):
                raise InputError(
                    f"Did you mean `task {near}`? If {quoted(args[0])} is a prompt, use `task run`."
                )
            args = ["run", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_Tasks)
def task() -> None:
    """Hand a task to an agent: coherence task "<prompt>" --agent claude."""


@task.command()
@click.argument("prompt")
@click.option("--agent", "names", default="", help="Its name. With several, a,b takes over from a.")
@click.option("--command", "template", help="Any other CLI, such as 'mytool --ask {prompt}'.")
@click.option("--model", default="", help="The first agent's model. Default: its own choice.")
@click.option("--skill", default="", help="A template to put the prompt in.")
@click.option("--memory/--no-memory", default=True, help="Whether it gets the project's memory.")
@click.option("--worktree", is_flag=True, help="Run in a git worktree of its own.")
@click.option(
    "--deadline",
    type=click.FloatRange(0, 604_800, min_open=True),
    default=3600,
    show_default=True,
    help="Seconds after which the agent is ended.",
)
@click.option("--success", default="", help="What will be true when it is done.")
@click.option("--boundary", default="", help="Where it may write, as for a work order.")
@click.option("--test", default="", help="The command that runs the tests. Default: detected.")
@click.option("--tests/--no-tests", "run_tests", default=True, help="Whether we run tests.")
@click.option("--detach", is_flag=True, help="Print the id, and leave it running.")
@click.option("--skip-permissions", is_flag=True, help="Pass the host's flag that allows anything.")
@click.option("--without-hooks", is_flag=True, help="Start even if our hooks would not run.")
@markdown_option
@json_option
def run(
    names: str, template: str | None, detach: bool, markdown: bool, as_json: bool, **fields: Any
) -> None:
    """Run an agent on a PROMPT (- reads it from standard input). `run` may be left out.

    Exits 1 unless the agent finished and the report has no finding.
    """
    from coherence.tasks.assign import assign
    from coherence.tasks.preflight import AD_HOC

    agents = [name.strip() for name in names.split(",") if name.strip()]
    command = _words(template) if template is not None else ()
    if fields["prompt"] == "-":
        fields["prompt"] = sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape")
    chosen = tuple(dict.fromkeys([*agents, *[AD_HOC] * bool(command)]))
    with _store(project_root()) as store:
        started, warnings = assign(store, Request(agents=chosen, command=command, **fields))
        for warning in warnings:
            click.echo(warning, err=True)
        if detach:
            return print_json({"id": started.id}) if as_json else click.echo(started.id)
        is_aside = as_json or markdown
        try:
            click.echo(f"Task {started.id}. Ctrl+C ends it.", err=is_aside)
            task_output.stream(control.follow(store, started.id), is_aside)
        except KeyboardInterrupt:
            _end(store, started.id)
        task_output.print_report(store, started.id, markdown, as_json)
        is_done = store.find(started.id).status == "done"
        sys.exit(int(not is_done or (store.report(started.id) or Report()).has_findings))


@task.command("list")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@json_option
def list_tasks(limit: int, as_json: bool) -> None:
    """List this repository's tasks, the latest first."""
    with _store() as store:
        for each in store.latest():
            control.ensure_supervisor(store, each)
        task_output.print_list(store.latest(limit), as_json)


@task.command()
@click.argument("id")
@click.option("--follow", is_flag=True, help="Show its steps, and wait for its end.")
@click.option("--diff", is_flag=True, help="Add the changed lines.")
@markdown_option
@json_option
def show(id: str, follow: bool, diff: bool, markdown: bool, as_json: bool) -> None:
    """Show a task's report, or its steps so far."""
    with _store() as store:
        found = store.find(id)
        if follow:
            task_output.stream(control.follow(store, found.id), as_json or markdown)
        elif not control.ensure_supervisor(store, found):
            _wait(store, found.id)  # After a crash, for the report.
        task_output.print_report(store, found.id, markdown, as_json, diff)


@task.command()
@click.argument("id")
@click.option("--leave-edited", is_flag=True, help="Restore what can be, and leave the rest.")
def undo(id: str, leave_edited: bool) -> None:
    """Restore the files that a task changed. Refuses if one was edited since."""
    from coherence.tasks.undo import undo as undo_task

    with _store() as store:
        undone = undo_task(store, store.find(id), leave_edited)
    for path, why in undone.left.items():
        click.echo(f"Left {one_line(path)}: {why}.")
    click.echo(f"Restored {counted(len(undone.restored), 'file')}.")


@click.command()
@click.argument("id")
def kill(id: str) -> None:
    """End a task, with every process that it started."""
    with _store() as store:
        found = store.find(id)
        _end(store, found.id)
        click.echo(f"Ended {found.id}. Its report: coherence task show {found.id}")


@contextmanager
def _store(root: Path | None = None) -> Iterator[Store]:
    with closing(Store(root or project_or_registry())) as store:
        yield store


def _end(store: Store, id: str) -> None:
    control.kill(store, store.find(id))
    _wait(store, id)


def _wait(store: Store, id: str) -> None:
    for _ in control.follow(store, id):
        pass


def _words(template: str) -> tuple[str, ...]:
    try:
        words = tuple(shlex.split(template))
    except ValueError as error:
        raise InputError(f"--command cannot be read: {error}.") from error
    if not words:
        raise InputError("--command is empty. Give one such as 'mytool --ask {prompt}'.")
    return words
