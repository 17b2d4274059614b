"""`coherence report`: what agents did in a repository, as Markdown to pass on."""

import re
import sys
import time
from pathlib import Path

import click
import msgspec

from coherence.audit.reading import Filter, log_of
from coherence.audit.summary import WEEK, midnight
from coherence.cli.common import json_option, project_or_registry
from coherence.cli.report_sections import SECTIONS, Subject
from coherence.cli.times import local_time, read_time
from coherence.journal.stamp import now
from coherence.model.markdown import span
from coherence.model.problems import InputError
from coherence.model.quoting import one_line, with_texts
from coherence.workspace.atomic import replace_file
from coherence.workspace.registry import top_of

# How each form begins, even after an editor has saved it.
_OUR_START = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:# Agent audit of `.*`\s+From .+ to \d"
    rb'|\{\s*"since":\s*(?:null|"[^"]*"),\s*"summary":\s*\{(?s:.*?)"integrity":)'
)


@click.command()
@click.option("--today", is_flag=True, help="Since midnight.")
@click.option("--weekly", is_flag=True, help="The last 7 days.")
@click.option("--since", help="A date, a time, or an age such as 2h or 7d. Default: the whole log.")
@click.option("--session", default="", help="Only this session. Its start will do.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A new file to write, or an earlier report to replace.",
)
@json_option
def report(
    today: bool, weekly: bool, since: str | None, session: str, out: Path | None, as_json: bool
) -> None:
    """Write an audit of agents' calls, in Markdown. Exits 1 if the log was tampered with."""
    if today + weekly + bool(since) > 1:
        raise InputError("Give only one of --today, --weekly and --since.")
    if out and out.exists() and not _is_our_report(out):
        raise InputError(f"{out} exists and is not an earlier report. Give --out another name.")
    start = midnight(WEEK - 1 if weekly else 0) if today or weekly else ""
    root = project_or_registry()
    only = Filter(since=read_time("--since", since) if since else start, session=session)
    subject = Subject(root, log_of(root), only)
    sections = {key: read(subject) for key, read in SECTIONS.items()}
    if as_json:
        values = {key: section.value for key, section in sections.items()}
        whole = with_texts({"since": only.since or None, **values}, subject.shareable)
        text = msgspec.json.format(msgspec.json.encode(whole)).decode()
    else:
        parts = ("\n".join([f"## {s.title}", "", *s.lines]) for s in sections.values() if s.lines)
        text = "\n\n".join([_heading(subject), *parts])
    if out:
        replace_file(out, f"{text}\n".encode())
        click.echo(f"Wrote {out}.", err=as_json)
    else:
        click.echo(text)
    sys.exit(int(any(section.fails for section in sections.values())))


def _is_our_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _OUR_START.match(file.read(100_000)) is not None


def _heading(subject: Subject) -> str:
    only, name = subject.only, span(one_line(top_of(subject.root).name))
    start = local_time(only.since) if only.since else "the start of the log"
    session = f", session {span(one_line(only.session))}" if only.session else ""
    zone = time.strftime("%Z")
    return f"# Agent audit of {name}\n\nFrom {start} to {local_time(now())} {zone}{session}."
