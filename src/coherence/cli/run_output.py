"""A run's report, for a person at a terminal."""

from collections import Counter
from collections.abc import Iterator, Sized

import click

from coherence.cli.weakenings import described
from coherence.enforcement.report import Line, Report, Result
from coherence.journal.runs import FROZEN, ORACLE, Entry, Verdict
from coherence.model.quoting import counted, frozen_count, one_line
from coherence.spec.states import LAPSED, UNREFUTED, is_unrefuted, refutation_note

_COLOURS = {Verdict.PASS: "green", Verdict.FAIL: "red", Verdict.NOT_RUN: "yellow"}
_SHOWN = 10  # Of sites that do not fail the check.


def label(verdict: Verdict, frozen: Sized | None = None) -> str:
    if frozen and verdict is Verdict.PASS:
        return click.style(f"{FROZEN:<7}", fg="cyan", bold=True)
    return click.style(f"{verdict.value:<7}", fg=_COLOURS[verdict], bold=True)


def label_of(entry: Entry) -> str:
    if _counted_as(entry) == LAPSED:
        return click.style(f"{LAPSED:<7}", fg="yellow", bold=True)
    return label(entry.verdict, entry.frozen)


def print_report(report: Report) -> None:
    lines = [line for result in report.results for line in _describe(result)]
    lines += [f"{'-':<7}  {one_line(name)}: no chokepoint to check" for name in report.unchecked]
    lines += map(str, report.problems)
    lines += described(report.weakened)
    click.echo("\n".join([*lines, *([""] if lines else []), _summary(report)]))


def _describe(result: Result) -> Iterator[str]:
    entry = result.entry
    grade = [entry.grade or entry.form * (entry.form == ORACLE)] * (entry.grade != FROZEN) + [
        frozen_count(entry.frozen or ())
    ]
    notes = ", ".join(filter(None, (*grade, entry.state if entry.state == "requirement" else "")))
    notes += f"; witnessed with {entry.enforcer}" if entry.grade == "checker-choked" else ""
    notes += f"; searched {one_line(entry.searched)}" if entry.searched else ""
    heading = f"{label_of(entry)}  {one_line(result.address)}"
    yield heading + (f" ({notes})" if notes else "")
    if not result.bypasses and entry.verdict is not Verdict.PASS:
        yield f"  {one_line(result.file)}:{result.line}: {one_line(entry.reason, 600)}"
    if result.note:
        yield f"  {one_line(result.note, 600)}"
    if is_unrefuted(entry):
        yield f"  {one_line(result.file)}:{result.line}: {refutation_note(entry)}"
    elif entry.form == ORACLE and entry.verdict is Verdict.FAIL and result.because:
        yield f"  Why: {one_line(result.because, 600)}"
    if result.bypasses:
        yield from _bypasses(result)
    for lines, kind in ((result.possible, "possible, not confirmed"), (result.exempt, "exempt")):
        for line in lines[:_SHOWN]:
            yield from _site(line, f"is {kind}")
        if len(lines) > _SHOWN:
            yield f"  and {len(lines) - _SHOWN} more that are {kind}; --json lists them"


def _bypasses(result: Result) -> Iterator[str]:
    """A re-export may stand in the chokepoint itself, where "go through it" would be no help."""
    sites = result.entry.sites or ()
    reexports = {(s.file, s.line) for s in sites if (s.of, s.form) == ("protected", "re-export")}
    fixes = {}
    for line in result.bypasses:
        if result.phrases:
            fixes[""] = result.remedy
            yield from _site(line, result.phrases.fault)
            continue
        if (line.file, line.line) in reexports:
            verb, fix = "re-exports", "leave it out of the re-export"
        else:
            verb, fix = "bypasses the chokepoint of", f"go through {one_line(result.doors)}"
        fixes[verb] = fix
        yield from _site(line, f"{verb} {one_line(result.protects)}")
    if result.because:
        yield f"  Why: {one_line(result.because, 600)}"
    yield f"  Fix: {' and '.join(fixes.values())}, or escalate to a person."


def _site(line: Line, what: str) -> Iterator[str]:
    yield f"  {one_line(line.file)}:{line.line}: {one_line(line.symbol)} {what}"
    yield click.style(f"      {one_line(line.text, 160)}", dim=True)


def _counted_as(entry: Entry) -> str:
    if is_unrefuted(entry):
        return LAPSED if entry.lapse else UNREFUTED
    return FROZEN if entry.grade == FROZEN else entry.verdict


def _summary(report: Report) -> str:
    verdicts = Counter(_counted_as(result.entry) for result in report.results)
    parts = [
        f"{verdicts[verdict]} {words}"
        for verdict, words in (
            (Verdict.FAIL, "broken"),
            (Verdict.NOT_RUN, "not run"),
            (LAPSED, "with a lapsed refutation"),
            (FROZEN, "frozen"),
            (UNREFUTED, UNREFUTED),
            (Verdict.PASS, "verified"),
        )
        if verdicts[verdict]
    ]
    if weakened := report.weakened.unapproved:
        parts.append(counted(len(weakened), "unapproved weakening"))
    if report.weakened.obstacle:
        parts.append("no base to compare the rules with")
    if report.problems:
        parts.append(counted(len(report.problems), "spec problem"))
    if not parts and report.unchecked:
        return (
            "Nothing was checked. A bullet needs `protects:` and `chokepoint:`, or a test's `via:`."
        )
    if not parts:
        return "No chokepoint is declared. `coherence scaffold --help` shows how to write one."
    return ", ".join(parts) + "."
