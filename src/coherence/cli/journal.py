"""`coherence journal`: read the records."""

from datetime import datetime, timedelta

import click

from coherence.cli.common import json_option, project_root
from coherence.cli.record_output import listed, show, show_json
from coherence.cli.times import read_time
from coherence.journal.defects import classification
from coherence.journal.index import Filter, Index
from coherence.journal.records import JOURNAL_KINDS, KINDS, Defect, Record, references
from coherence.journal.stamp import timestamp
from coherence.model.problems import InputError
from coherence.model.quoting import one_line, quoted

_FOUND, _LISTED = 20, 50


@click.command()
@click.argument("words", nargs=-1, metavar="[ID | search WORDS...]")
@click.option("--session", help="Only this session's.")
@click.option("--agent", help="Only this agent's.")
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    type=click.Choice(list(KINDS), case_sensitive=False),
    metavar="KIND",
    help="Only this kind, such as decision or defect. Repeatable.",
)
@click.option("--work", help="Only those bound to this work order.")
@click.option("--since", help="A date, a time, an age such as 2h or 7d, or the id of a record.")
@click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    metavar="N",
    help=f"At most N; 0 for all. Default: the last {_LISTED} (all with --json), or {_FOUND} found.",
)
@click.option("--subjects", is_flag=True, help="One line for each.")
@json_option
def journal(
    words: tuple[str, ...],
    session: str | None,
    agent: str | None,
    kinds: tuple[str, ...],
    work: str | None,
    since: str | None,
    limit: int | None,
    subjects: bool,
    as_json: bool,
) -> None:
    """List the records, show one with its citations, or search them."""
    index = Index(project_root())
    words = words[1:] if len(words) == 2 and words[0] == "show" else words  # As in `task show`.
    is_search = words[:1] == ("search",)
    if len(words) > 1 and not is_search:
        raise InputError("Give one id. To look for words, use `coherence journal search <words>`.")
    if words and not is_search:
        return _show_one(index, _record(index, words[0]), subjects, as_json)
    only = Filter(kinds, session, agent, work, _time(index, since) if since else None)
    if limit is None:
        limit = _FOUND if is_search else 0 if as_json else _LISTED
    asked = limit + 1 if limit else 10**9
    if is_search:
        found = index.search(" ".join(words[1:]), asked, only)
        records = found[: limit or None]
    else:
        found = index.records(only._replace(kinds=kinds or JOURNAL_KINDS), asked)
        records = found[-limit:]
    has_more, damage = len(found) > len(records), index.damage()
    if as_json:
        return show_json({"records": records, "more": has_more, "damage": damage})
    show(listed(index, records, subjects) if records else ["No record matches."])
    if has_more:
        show(["There are more records. --limit 0 shows all."])
    return show(f"{one_line(p.file)}:{p.line}: {p.message}\n  Fix: {p.fix}" for p in damage)


def _record(index: Index, id: str) -> Record:
    """The feed names other worktrees' records, so an id finds those too."""
    if record := index.get(one_line(id).lower(), anywhere=True):
        return record
    raise InputError(f"No record is {quoted(id)}. Try `coherence journal search <words>`.")


def _show_one(index: Index, record: Record, subjects: bool, as_json: bool) -> None:
    named = {id: index.get(id, anywhere=True) for id in references(record)}
    cites = [each for each in named.values() if each]
    elsewhere = [id for id, each in named.items() if not each]
    citing = index.citing(record.id)
    value = {"record": record, "cites": cites, "notHere": elsewhere, "citedBy": citing}
    lines = list(listed(index, [record], subjects))
    if isinstance(record, Defect):
        value["classification"] = folded = classification(record, index.answers(record.id))
        if folded != classification(record, ()):
            lines.append(f"Classified: {one_line(', '.join(map(' '.join, folded.items())))}")
    for heading, records in (("Cites:", cites), ("Cited by:", citing)):
        if records:
            lines += [heading, *(f"  {line}" for line in listed(index, records, subjects=True))]
    lines += [f"Cites {one_line(id)}, which is not on this branch." for id in elsewhere]
    if as_json:
        show_json(value)
    else:
        show(lines)


def _time(index: Index, since: str) -> str:
    text = one_line(since).partition("~")[0]  # PostHog Coherence's cursor is <time>~<id>.
    record = index.get(text.lower(), anywhere=True)
    at = read_time("--since", record.at if record else text, ", or the id of a record")
    is_after = bool(record) or "~" in since
    return timestamp(datetime.fromisoformat(at) + timedelta(milliseconds=is_after))
