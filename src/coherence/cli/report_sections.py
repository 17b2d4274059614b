"""The parts of `coherence report`. A new one is one function and one row."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from coherence.audit import summary
from coherence.audit.entry import ALLOWED, DENIED, GRANTED, REVOKED, Entry
from coherence.audit.masking import in_one_line
from coherence.audit.reading import Filter, entries
from coherence.audit.verify import verify
from coherence.cli.times import local_time
from coherence.model.markdown import span, table
from coherence.tasks import activity
from coherence.workspace.registry import top_of

_MOST_ROWS = 100
_SUMS = ("Calls", "Denied", "Let through", "Mean score")


class Subject(NamedTuple):
    """What a report is about."""

    root: Path
    log: Path
    only: Filter  # Has the period's start in `since`, and perhaps a `session`.

    def shareable(self, text: str) -> str:
        """Without this machine's paths."""
        for folder, short in ((top_of(self.root), "."), (Path.home(), "~")):
            if folder.name:
                text = re.sub(rf"{re.escape(str(folder))}(?![\w.-])", short, text)
        return text

    def cell(self, text: str) -> str:
        return span(in_one_line(self.shareable(text), 200)) if text else ""


class Section(NamedTuple):
    title: str
    value: object  # For --json.
    lines: Sequence[str]  # Markdown. Without any, the section is left out.
    fails: bool = False


def overview(subject: Subject) -> Section:
    sums = summary.tally(subject.log, subject.only)
    return Section("Summary", sums, [f"{sums}." if sums.calls else "No call is logged."])


def integrity(subject: Subject) -> Section:
    verdict = verify(subject.log)
    lines = [verdict.sentence, *[""] * bool(verdict.entries or verdict.faults)]
    lines += [f"- {fault.what}" for fault in verdict.faults[:_MOST_ROWS]]
    if verdict.ok and verdict.head:
        lines.append(f"To check it again: `coherence audit verify --head {verdict.head}`")
    return Section("Integrity", verdict, lines, fails=not verdict.ok)


def days(subject: Subject) -> Section:
    found = summary.days(subject.log, subject.only)
    rows = [(day.day, day.tally.sessions, *_sums(day.tally)) for day in reversed(found)]
    return Section("Days", found, _table(("Day", "Sessions", *_SUMS), rows) if rows[1:] else ())


def sessions(subject: Subject) -> Section:
    found, cell = summary.sessions(subject.log, subject.only), subject.cell
    rows = [
        (cell(s.session[:8]), cell(s.host), local_time(s.first), *_sums(s.tally)) for s in found
    ]
    return Section("Sessions", found, _table(("Session", "Host", "Began", *_SUMS), rows))


def tasks(subject: Subject) -> Section:
    found, cell = activity.tasks_since(subject.root, subject.only), subject.cell
    rows = [
        (t.id, cell(t.agent), t.status, cell(t.prompt), len(t.files), t.denied, t.cost)
        for t in found
    ]
    headings = ("Task", "Agent", "Ended", "Prompt", "Files", "Denied", "Cost")
    return Section("Tasks", found, _table(headings, rows))


def written(subject: Subject) -> Section:
    found, cell = activity.written_since(subject.root, subject.only), subject.cell
    rows = [(cell(w.session[:8]), w.task or "interactive", cell(", ".join(w.files))) for w in found]
    return Section("Files written", found, _table(("Session", "Task", "Files"), rows))


def rules(subject: Subject) -> Section:
    found = summary.rules(subject.log, subject.only)
    rows = [(subject.cell(each.rule), each.denied, each.waived) for each in found]
    return Section("Rules", found, _table(("Rule", "Denied", "Let through"), rows))


def denials(subject: Subject) -> Section:
    found = list(entries(subject.log, subject.only._replace(decision=DENIED)))
    return _calls("Denied calls", subject, found, {"Rule": lambda entry: entry.rule})


def waivers(subject: Subject) -> Section:
    found = list(entries(subject.log, subject.only._replace(decision=ALLOWED, rule="?*")))
    columns = {"Rule": lambda entry: entry.rule, "By": lambda entry: entry.waiver}
    return _calls("Let through over an objection", subject, found, columns)


def permissions(subject: Subject) -> Section:
    found = [
        entry
        for entry in entries(subject.log, subject.only._replace(tool="permission"))
        if entry.decision in (GRANTED, REVOKED)
    ]
    columns = {"Rule": lambda e: e.rule, "Change": lambda e: f"{e.decision} {e.waiver}"}
    return _calls("Passes and exceptions", subject, found, columns)


def risky_writes(subject: Subject) -> Section:
    written = entries(subject.log, subject.only._replace(decision=ALLOWED, tool="write"))
    last = {(entry.folder, entry.subject): entry for entry in written if entry.score is not None}
    found = sorted((e for e in last.values() if e.score != 100), key=lambda e: -(e.score or 0))
    return _calls("Files whose last write scored under 100", subject, found, {"Score": _score})


def _score(entry: Entry) -> str:
    return str(entry.score)


def _calls(
    title: str, subject: Subject, found: list[Entry], columns: dict[str, Callable[[Entry], str]]
) -> Section:
    rows = [
        (
            entry.seq,
            local_time(entry.at),
            subject.cell(f"{entry.host} {entry.agent}".strip()),
            subject.cell(entry.subject),
            *(subject.cell(column(entry)) for column in columns.values()),
        )
        for entry in reversed(found)
    ]
    return Section(title, found, _table(("Entry", "Time", "Who", "What", *columns), rows))


def _sums(sums: summary.Tally) -> tuple[object, ...]:
    return sums.calls, sums.denied, sums.waived, sums.score


def _table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    more = ["", f"And {len(rows) - _MOST_ROWS:,} more, which `--json` holds."]
    shown = list(table(headings, rows[:_MOST_ROWS])) if rows else []
    return shown + more * (len(rows) > _MOST_ROWS)


# By their keys in the JSON, in the order in which they are shown.
SECTIONS: dict[str, Callable[[Subject], Section]] = {
    "summary": overview,
    "integrity": integrity,
    "days": days,
    "tasks": tasks,
    "written": written,
    "sessions": sessions,
    "rules": rules,
    "denials": denials,
    "waivers": waivers,
    "permissions": permissions,
    "riskyWrites": risky_writes,
}
