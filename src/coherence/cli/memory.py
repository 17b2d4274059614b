"""`coherence memory`, and its commands that write."""

from contextlib import closing
from typing import Any, ClassVar

import click

from coherence.cli.common import agent_option, json_option, project_root, session_option
from coherence.cli.main import LazyGroup
from coherence.cli.record_output import show, show_json
from coherence.cli.recording import callers_writer, cite_option, named_paths, recording
from coherence.journal.records import Lesson, Record
from coherence.journal.refusals import is_placeholder, refusal
from coherence.journal.writer import Writer
from coherence.memory.briefing import NAME, start_briefing
from coherence.memory.handover import NOTE, clear_note, write_note
from coherence.memory.lessons import LONGEST_LESSON
from coherence.memory.preferences import add_preferences, forget_preference, preference_file
from coherence.model.problems import InputError
from coherence.model.quoting import one_line


class _Commands(LazyGroup):
    table: ClassVar[dict[str, str]] = {
        "init": "memory:init",
        "show": "memory_show:show_part",
        "learn": "memory:learn",
        "handover": "memory:handover",
        "prefer": "memory:prefer",
        "map": "memory_show:map_",
        "import": "memory:import_",
    }


@click.group(cls=_Commands)
def memory() -> None:
    """What every agent starts with: the briefing, a handover, lessons and a map of the code."""


@click.command()
def init() -> None:
    """Write a starter AGENTS.md, where there is none."""
    is_new = start_briefing(project_root())
    click.echo(f"Wrote {NAME}. Fill it in and commit it." if is_new else f"{NAME} exists already.")


@click.command()
@click.argument("text", metavar="LESSON")
@click.option("--about", multiple=True, help="A file, folder or glob that it bears on. Repeatable.")
@cite_option
@recording
def learn(writer: Writer, text: str, about: tuple[str, ...], **fields: Any) -> Record:
    """Record a LESSON for later agents. `coherence retract` withdraws it."""
    _refuse_placeholder(text)
    if len(text) > LONGEST_LESSON:
        raise refusal(f"A lesson has at most {LONGEST_LESSON} characters. Shorten it, or split it.")
    paths = named_paths(writer.root, about)
    return writer.write(Lesson, text=text, about=() if "." in paths else paths, **fields)


@click.command()
@click.argument("text", required=False)
@click.option("--clear", is_flag=True, help="Remove the note.")
@click.option("--session", "--agent", hidden=True, multiple=True, expose_value=False)
def handover(text: str | None, clear: bool) -> None:
    """Leave TEXT for the next agent in this worktree, in place of the last note."""
    if (text is None) != clear:
        raise InputError("Give a text or --clear. `coherence memory show handover` shows the note.")
    if text is None:
        return click.echo(
            "Cleared the note." if clear_note(project_root()) else "There is no note."
        )
    _refuse_placeholder(text)
    write_note(project_root(), text)
    return click.echo(f"Left the note in {NOTE}, which git ignores.")


@click.command()
@click.argument("text")
@click.option("--everywhere", is_flag=True, help="For all your projects.")
@click.option("--forget", is_flag=True, help="Remove it.")
def prefer(text: str, everywhere: bool, forget: bool) -> None:
    """Keep TEXT as a preference of your own. It is never committed."""
    file = preference_file(None if everywhere else project_root())
    if not forget:
        add_preferences(file, [text])
    elif not forget_preference(file, text):
        raise InputError(f"{file} has no such line. See `coherence memory show preferences`.")
    click.echo(f"{'Removed it from' if forget else 'Kept it in'} {file}.")


@click.command("import")
@click.option("--dry-run", is_flag=True, help="Say what it would do, and write nothing.")
@session_option
@agent_option
@json_option
def import_(dry_run: bool, session: str | None, agent: str | None, as_json: bool) -> None:
    """Bring in a .codehere folder. The folder is left as it is."""
    from coherence.memory.codehere import read_folder
    from coherence.memory.importing import plan_import

    writer = callers_writer(session, agent)
    with closing(writer.index):
        contents = read_folder(writer.root)
        steps = plan_import(contents, writer)
        for step in () if dry_run else steps:
            if step.do:
                step.do()
    if as_json:
        rows: dict[bool, list[object]] = {True: [], False: []}
        for step in steps:
            rows[bool(step.do)].append({"what": step.what, "to": step.to})
        left = {"skipped": rows[False], "restate": contents.protocols, "unread": contents.unread}
        return show_json({"dryRun": dry_run, "imported": rows[True], **left})
    verb = "Would import" if dry_run else "Imported"
    lines = [
        f"{verb} {step.what} to {step.to}."
        if step.do
        else f"Skipped {step.what}: {step.to} exists, and differs."
        for step in steps
    ] or ["Nothing new to import."]
    lines += [
        f"Needs restating: {path}. Its rules are not enforced until coherence.config.json has them."
        for path in contents.protocols
    ]
    lines += [f"Not imported: {path}." for path in contents.unread[:20]]
    lines += [f"And {len(contents.unread) - 20} more files."] if contents.unread[20:] else []
    return show(one_line(line, 1_000) for line in lines)


def _refuse_placeholder(text: str) -> None:
    if is_placeholder(text):
        raise refusal("That is still the placeholder. Put it in your own words.")
