"""Chokepoints at each moment: note the state before a call, report after it, hold at a stop."""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from msgspec.structs import asdict, replace

from coherence.code.languages import language_of
from coherence.enforcement.project import instrument
from coherence.enforcement.report import Line, Result
from coherence.journal.orders import inferred_binding
from coherence.journal.runs import Run, Verdict
from coherence.journal.stamp import stamp
from coherence.journal.store import append_run, latest_entries
from coherence.lifecycle import wording
from coherence.lifecycle.context import Context
from coherence.lifecycle.ledger import BYPASS, POSSIBLE, UNCHECKED, Breach
from coherence.lifecycle.matching import pair
from coherence.lifecycle.reply import heard
from coherence.model.events import Event, Write
from coherence.model.findings import Finding, Force
from coherence.model.quoting import one_line

Wording = Callable[[Result, Sequence[Line]], str]


def settle(context: Context, patient: bool) -> dict[str, Result]:
    results = context.project.check(patient)
    context.ledger.settle(results)
    return {result.address: result for result in results}


def warm_up(event: Event, context: Context) -> list[Finding]:
    settle(context, patient=True)
    return []


def before_tool(event: Event, context: Context) -> Iterator[Finding]:
    """Settles first, so that earlier breaches are not taken for this call's."""
    results = settle(context, patient=False)
    if isinstance(event.action, Write) and context.project.config.deny_bypass:
        yield from _refuse(event.action, context, results)


def after_tool(event: Event, context: Context) -> Iterator[Finding]:
    actor = event.actor.id
    results = settle(context, patient=False)
    breaches = context.ledger.concerning(actor, context.outcome.began)
    yield from _say(wording.introduced, _of(breaches, BYPASS, actor), results)
    others = [breach for breach in _of(breaches, BYPASS) if breach.owner != actor]
    yield from _say(wording.unattributed, others, results)
    yield from _say(wording.unchecked, _of(breaches, UNCHECKED), results)
    yield from _say(wording.possible, _of(breaches, POSSIBLE, actor), results)
    yield from _record_changes(event, context, results.values())


def at_stop(event: Event, context: Context) -> Iterator[Finding]:
    actor, started = event.actor.id, time.time()
    results = settle(context, patient=True)
    breaches = [
        b
        for b in context.ledger.concerning(actor, started)
        if results[b.rule].is_resolved or b.kind == UNCHECKED
    ]
    own = _of(breaches, BYPASS, actor)
    owed = [] if event.already_held else _not_escalated(own, results, context, actor)
    yield from _say(wording.left, owed, results, Force.HOLD, "held")
    yield from _say(wording.remaining, _of(breaches, BYPASS), results, topic="left")
    # A rule that a script or a move left unchecked is nobody's, but the person must hear of it.
    unchecked = _of(breaches, UNCHECKED)
    if nobodys := [b for b in context.ledger.unchecked() if b not in unchecked]:
        told = heard(context.state, actor, "told ")
        unchecked += [b for b in nobodys if f"told {b.id}" in told]
    yield from _say(wording.unchecked, unchecked, results, topic="left")
    yield from _record_changes(event, context, results.values())


def _of(breaches: Iterable[Breach], kind: str, owner: str | None = None) -> list[Breach]:
    return [b for b in breaches if b.kind == kind and owner in (None, b.owner)]


def _say(
    words: Wording,
    breaches: list[Breach],
    results: dict[str, Result],
    force: Force = Force.NOTE,
    topic: str = "told",
) -> Iterator[Finding]:
    for rule, group in groupby(breaches, key=lambda breach: breach.rule):
        places = {f"{topic} {breach.id}": breach.place for breach in group}

        def text(keys: Sequence[str], rule: str = rule, places: dict[str, Line] = places) -> str:
            return words(results[rule], [places[key] for key in keys])

        yield Finding(text, force, tuple(places))


def _not_escalated(
    breaches: list[Breach], results: dict[str, Result], context: Context, actor: str
) -> list[Breach]:
    """Asking a person is one of the two honest ways out."""
    asked = [e for e in context.journal.open_escalations() if e.session == actor]
    said = " ".join(f"{escalation.what} {escalation.because}" for escalation in asked)
    return [
        b for b in breaches if results[b.rule].entry.name not in said and b.place.file not in said
    ]


def _refuse(write: Write, context: Context, results: dict[str, Result]) -> Iterator[Finding]:
    project = context.project
    texts, touched = {}, set()
    for edit in write.edits:
        origin = Path(edit.moved_from or edit.path)
        path, before = (
            os.path.relpath(os.path.realpath(p), project.root) for p in (edit.path, origin)
        )
        touched |= {path, before}
        searched = project.extent.to_searched(path)
        is_searched = not searched.startswith("../") and project.search.tree.would_hold(searched)
        if language_of(path) and is_searched:
            present = origin.read_bytes().decode(errors="replace") if origin.is_file() else ""
            if (text := edit.propose(present)) is not None:
                texts[path] = text
    for rule, places in project.bypasses_in(texts).items() if texts else ():
        known = (*results[rule].bypasses, *results[rule].frozen)
        kept = pair([line for line in known if line.file in touched], places)
        if added := [place for index, place in enumerate(places) if index not in kept]:
            text = wording.proposed(results[rule], added)
            yield Finding(text, Force.DENY, rule=f"chokepoints.{results[rule].address}")


def _record_changes(
    event: Event, context: Context, results: Collection[Result]
) -> Iterator[Finding]:
    replaced = context.ledger.changed_verdicts(results)
    if not replaced:
        return
    recorded = latest_entries(context.root)
    changed = []
    for result in (result for result in results if result.address in replaced):
        entry = result.entry
        last = recorded.get((entry.component, entry.name, entry.form))
        if entry.verdict != (last.verdict if last else Verdict(replaced[result.address])):
            changed.append(result)
    if changed:
        # A verdict changes because a file did; `git status` would double the hook's time.
        made = stamp(context.root, event.actor.id, event.actor.name, dirty=True)
        entries = tuple(replace(result.entry, ungraded=True, sites=None) for result in changed)
        bound = inferred_binding(context.journal.active_orders(), event.actor.id)
        run = Run(
            **asdict(made),
            **bound._asdict(),
            instrument=instrument(changed, True),
            latency=0,
            invariants=entries,
        )
        try:
            append_run(context.root, run)
        except OSError as error:
            text = f"The check ran, but its verdict was not recorded: {one_line(str(error))}"
            yield Finding(f"{text}\n  Next: tell the user.", once=(f"unrecorded {error.errno}",))
