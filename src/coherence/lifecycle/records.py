"""The journal in an agent's context: at its start, as peers write, and at a file's first edit."""

import shlex
import sqlite3
import time
from collections.abc import Iterator, Sequence
from functools import partial

from coherence.journal.records import (
    Decision,
    Dismissal,
    Escalation,
    Lesson,
    Record,
    Resolution,
    subject,
)
from coherence.lifecycle.bypasses import settle
from coherence.lifecycle.context import Context
from coherence.lifecycle.installation import command_name
from coherence.lifecycle.wording import listed
from coherence.model.events import Event
from coherence.model.findings import WHILE_IN_CONTEXT, Finding
from coherence.model.quoting import one_line, quoted
from coherence.spec.bearing import bearing_on

_FEED_LINES = 12
_RECENT_DECISIONS = 8
_MOST_PER_FILE = 8
_MOST_FILES = 20  # Of one call's writes.
_VERBS = (
    'decide "<choice>" --over "<rejected>" --because "<why>" [--about <path>]',
    'defect "<what is wrong>" --evidence "<what shows it>" [--file <path>]',
    'conjecture "<surprise>" --could-be "<cause>" --discriminated-by "<test>"',
    'unable "<what you left undone>" --because "<why>"',
    'escalate "<what a person must settle>" --because "<why>"',
    'memory learn "<what you learned the hard way>" [--about <path>]',
    'memory handover "<where unfinished work stands, and what is next>"',
)


def open_escalations(event: Event, context: Context) -> Iterator[Finding]:
    lines = [
        f"- {each.id} {quoted(each.what, 200)}, because {quoted(each.because, 160)}"
        for each in reversed(context.journal.open_escalations())
    ]
    heading = "Open escalations. They wait for a person; do not settle them yourself:"
    for section in listed(heading, lines, 30, "coherence journal --kind escalation", room=4_000):
        yield Finding(section.text, essential=True)


def recent_decisions(event: Event, context: Context) -> list[Finding]:
    lines = [f"- {_line(each)}" for each in context.journal.latest(Decision, _RECENT_DECISIONS)]
    return listed("Recent decisions:", lines, _RECENT_DECISIONS, "coherence journal")


def how_to_record(event: Event, context: Context) -> Iterator[Finding]:
    cli, actor = command_name(), event.actor
    caller = shlex.join(["--session", one_line(actor.id), "--agent", one_line(actor.name)])
    lines = [
        f"Record what a later agent would need, as it happens. End each command with `{caller}`:",
        *(f"  {cli} {verb}" for verb in _VERBS),
        f"Look things up with `{cli} why <path>` and `{cli} journal search <words>`.",
    ]
    yield Finding("\n".join(lines), essential=True)


def join_feed(event: Event, context: Context) -> list[Finding]:
    """An actor that resumes keeps its place, and hears what it missed."""
    _cursor(_reader(event, context), context, context.journal.position())
    return []


def feed(event: Event, context: Context) -> Iterator[Finding]:
    actor, journal = _reader(event, context), context.journal
    end = journal.position()
    if (since := _cursor(actor, context, end)) == end:
        return
    news = journal.arrived_after(since, not_by=event.actor.id, limit=_FEED_LINES)
    advance = partial(_advance, actor, news.position)
    if not news.records:
        with context.state.transaction() as db:
            advance(db)
        return
    asks = any(isinstance(record, Escalation) for record in news.records)
    waiting = journal.open_escalations() if asks else []
    lines = [f"  {_line(record, record in waiting)}" for record in news.records]
    if more := news.total - len(lines):
        lines.append(f"  and {more} more: `coherence journal --subjects`")
    heading = "Others have recorded this. `coherence journal <id>` shows one whole:"
    # The key keeps two calls that run side by side from both delivering it.
    yield Finding("\n".join([heading, *lines]), once=(f"feed {since}",), on_said=advance)


def reasons_for_file(event: Event, context: Context) -> Iterator[Finding]:
    for path in context.outcome.written[:_MOST_FILES]:
        others = (r for r in context.journal.about(path) if r.session != event.actor.id)
        if records := [record for record in others if not isinstance(record, Lesson)]:
            answers = context.journal.answers_to([record.id for record in records])
            fates = {a.of: " (resolved)" for a in answers if isinstance(a, Resolution)}
            fates |= {a.of: " (dismissed)" for a in answers if isinstance(a, Dismissal)}
            lines = {
                f"{WHILE_IN_CONTEXT}about {r.id}": _line(r) + fates.get(r.id, "")
                for r in reversed(records)
            }
            lines |= _invariants_on(path, context)

            def text(keys: Sequence[str], path: str = path, lines: dict[str, str] = lines) -> str:
                shown = [f"- {lines[key]}" for key in keys[:_MOST_PER_FILE]]
                more = [f"- and {len(keys) - len(shown)} more"] if keys[_MOST_PER_FILE:] else []
                heading = (
                    f"This bears on {one_line(path)}. `coherence why <path>` gives the reasons:"
                )
                return "\n".join([heading, *shown, *more])

            yield Finding(text, once=tuple(lines))


def _invariants_on(path: str, context: Context) -> dict[str, str]:
    is_on = context.config.features.chokepoints != "off"
    entries = (result.entry for result in settle(context, patient=False).values()) if is_on else ()
    latest = {(entry.component, entry.name, str(entry.form)): entry for entry in entries}
    return {
        f"{WHILE_IN_CONTEXT}about {rule.address}": f"invariant {quoted(rule.name)}: "
        + quoted(rule.sentence, 120)
        for rule in bearing_on(context.project.specs, path, latest)
    }


def _line(record: Record, awaits_person: bool = False) -> str:
    flag = " ESCALATION, for a person:" if awaits_person else ""
    who = f"{record.glyph} {one_line(record.id, 40)} {one_line(record.agent, 40)}"
    return f"{who}{flag} {quoted(subject(record), 120)}"


def _reader(event: Event, context: Context) -> str:
    """Each project and worktree has an index of its own, and so its own positions."""
    return f"{event.actor.id} {context.root}"


def _cursor(actor: str, context: Context, otherwise: str) -> str:
    with context.state.transaction() as db:
        if row := db.execute("SELECT position FROM cursors WHERE actor = ?", (actor,)).fetchone():
            return str(row[0])
        _advance(actor, otherwise, db)
    return otherwise


def _advance(actor: str, position: str, db: sqlite3.Connection) -> None:
    db.execute("INSERT OR REPLACE INTO cursors VALUES (?, ?, ?)", (actor, position, time.time()))
