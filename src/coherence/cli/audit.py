"""`coherence audit`: read, export and verify the log of decisions."""

import heapq
import re
import sys
from collections.abc import Iterable
from itertools import islice
from operator import attrgetter
from pathlib import Path

import click
from msgspec.structs import asdict

from coherence.audit import reading
from coherence.audit.entry import ALLOWED, DECISIONS, DENIED, Entry
from coherence.audit.export import FORMATS
from coherence.audit.masking import in_one_line
from coherence.audit.verify import verify as verify_log
from coherence.cli.common import json_option, print_json, project_or_registry
from coherence.cli.times import local_time, read_time
from coherence.model.problems import InputError
from coherence.model.quoting import counted, one_line, quoted

_LISTED = 50
_BY_TIME = attrgetter("at")
all_option = click.option("--all", "everywhere", is_flag=True, help="Every project's log.")


@click.group(invoke_without_command=True)
@click.option("--denied", is_flag=True, help="Short for --decision denied.")
@click.option("--decision", type=click.Choice(DECISIONS, case_sensitive=False), default=None)
@click.option("--rule", default="", help="A rule, or a family such as git. `*` is any text.")
@click.option("--tool", default="", help="shell, write, read, other or permission.")
@click.option("--host", default="", help="Only this host's.")
@click.option("--session", default="", help="Only this session's or subagent's. Its start will do.")
@click.option("--agent", default="", help="Only this agent's.")
@click.option("--grep", "words", default="", metavar="TEXT", help="In the command, path or rule.")
@click.option("--since", default="", help="A date, a time, or an age such as 2h or 7d.")
@click.option("--until", default="", help="Only those before this time.")
@click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    metavar="N",
    help=f"The last N; 0 for all. Default: {_LISTED}, or all with --json and --export.",
)
@click.option("--export", type=click.Choice(list(FORMATS), case_sensitive=False))
@all_option
@json_option
@click.pass_context
def audit(
    context: click.Context,
    /,
    denied: bool,
    decision: str | None,
    limit: int | None,
    export: str | None,
    everywhere: bool,
    as_json: bool,
    **tests: str,
) -> None:
    """List what agents were allowed and denied, oldest first."""
    if context.invoked_subcommand:
        if any(context.params.values()):
            raise InputError("`verify` checks the whole log. Put its own options after it.")
        return
    if (export and as_json) or (denied and decision not in (None, DENIED)):
        raise InputError(
            f"Give only one of {'--export and --json' if export else 'the decisions'}."
        )
    times = {end: read_time(f"--{end}", tests[end]) for end in ("since", "until") if tests[end]}
    only = reading.Filter(**tests | times, decision=DENIED if denied else decision or "")
    logs, more = _logs(everywhere), False
    found: Iterable[Entry] = heapq.merge(
        *(reading.entries(log, only) for log in logs), key=_BY_TIME
    )
    if limit := (0 if export or as_json else _LISTED) if limit is None else limit:
        each = (reading.latest(log, only, limit + 1) for log in logs)
        last = list(islice(heapq.merge(*each, key=_BY_TIME, reverse=True), limit + 1))
        found, more = reversed(last[:limit]), len(last) > limit
    if export:
        FORMATS[export](found, sys.stdout)
    elif as_json:
        print_json({"entries": list(found), "more": more})
    else:
        lines = [_line(entry, everywhere) for entry in found]
        lines += [f"These are the last {limit}. --limit 0 shows all."] * more
        nothing = "No entry matches." if any(only) else "Nothing is logged here. The hooks do that."
        click.echo("\n".join(lines) or nothing)


@audit.command()
@click.option("--head", default="", metavar="HASH", help="A head that you noted earlier.")
@all_option
@json_option
def verify(head: str, everywhere: bool, as_json: bool) -> None:
    """Find altered and missing entries. Exits 1 if there are any."""
    if head and (everywhere or not re.fullmatch("[0-9a-f]{12,64}", head := head.strip().lower())):
        raise InputError(
            f"--head takes 12 or more digits of one log's hash, without --all. Got {quoted(head)}."
        )
    verdicts = {log: verify_log(log, head) for log in _logs(everywhere)}
    is_whole = all(verdict.ok for verdict in verdicts.values())
    if as_json:
        logs = [asdict(verdict) | {"log": str(log)} for log, verdict in verdicts.items()]
        print_json({"ok": is_whole, "logs": logs} if everywhere else logs[0])
    for log, verdict in () if as_json else verdicts.items():
        click.echo(f"{log}: " * everywhere + verdict.sentence)
        for fault in verdict.faults[:_LISTED]:
            click.echo(f"  {fault.what}")
        if rest := verdict.faults[_LISTED:]:
            click.echo(f"  and {counted(len(rest), 'more fault')}, which --json lists.")
        if verdict.ok and verdict.head:
            click.echo(f"  Head: {verdict.head}")
    sys.exit(0 if is_whole else 1)


def _logs(everywhere: bool) -> list[Path]:
    own = reading.log_of(project_or_registry())
    return sorted({own, *reading.every_log()}) if everywhere else [own]


def _line(entry: Entry, with_folder: bool) -> str:
    who = one_line(f"{entry.host} {entry.session[:8] if entry.host else ''} {entry.agent}", 60)
    decision = click.style(f"{one_line(entry.decision):<7}", "red", bold=True)
    is_waived = entry.decision == ALLOWED and bool(entry.waiver)
    notes = [entry.rule, "let through by " * is_waived + entry.waiver]
    notes += [f"score {entry.score}"] * (entry.score is not None)
    notes += [f"in {entry.folder}"] * with_folder
    said = one_line(", ".join(filter(None, notes)))
    return (
        f"{entry.seq:>5} {local_time(entry.at)} "
        f"{decision if entry.decision == DENIED else click.unstyle(decision)} {who}  "
        f"{one_line(entry.tool)} «{in_one_line(entry.subject, 160)}»{f'  {said}' * bool(said)}"
    )
