"""Hears each feature that has a row for an event, and gives the one reply."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from coherence.lifecycle import guard, strangers
from coherence.lifecycle.audit import Clerk, Waiver
from coherence.lifecycle.context import Context
from coherence.lifecycle.host_policy import denying_entry
from coherence.lifecycle.installation import own_version
from coherence.lifecycle.lapses import despite_the_state
from coherence.lifecycle.moments import ANYWHERE, TABLE, Row
from coherence.lifecycle.overrides import with_project_text
from coherence.lifecycle.pause import is_paused, paused_until
from coherence.lifecycle.reply import compose
from coherence.lifecycle.timings import with_timing
from coherence.lifecycle.visits import Projects, Visit
from coherence.model.events import DOCTOR_SESSION, Event, Moment
from coherence.model.findings import Finding, Force, Reply
from coherence.model.problems import CoherenceError
from coherence.model.quoting import one_line
from coherence.workspace.git import GitError
from coherence.workspace.state_damage import StateError


def respond(event: Event, projects: Projects, started: float, is_wary: bool = False) -> Reply:
    """`started` is when the hook's process did, on the monotonic clock.

    With `is_wary`, the project's config can loosen neither the guard nor the audit.
    """
    top, event = projects.top, projects.beginnings.placed(event)
    guarded = strangers.Stranger(top.root, outer=top) if is_wary else top
    return _decide(event, guarded, projects.clerk, partial(_features, event, projects, started))


def respond_to_stranger(event: Event, root: Path, clerk: Clerk) -> Reply:
    if event.actor.session == DOCTOR_SESSION:
        return Reply(context=f"Coherence {own_version()} guards this folder.")
    context = strangers.stranger_at(root)

    def rest(findings: list[Finding]) -> Reply:
        findings += _visit(Visit(context, event, rows=strangers.ROWS))
        if not findings or is_paused(root):
            return Reply()
        return compose(event, findings, context.state)

    return _decide(event, context, clerk, rest)


def _decide(
    event: Event, context: Context, clerk: Clerk, rest: Callable[[list[Finding]], Reply]
) -> Reply:
    """The guard goes first. `rest` is given its notes, unless it has refused."""
    findings: list[Finding] = []
    others = partial(despite_the_state, event, context, lambda: rest([*findings]))
    if event.moment is not Moment.BEFORE_TOOL:
        return others()
    waivers: list[Waiver] = []
    reply = Reply()  # Should this fail, the host runs the call.
    try:
        reply = _guard(event, context, findings, waivers) or others()
    finally:
        clerk.note(event, context.root, context.config, reply, waivers[-1] if waivers else None)
    return reply


def _features(event: Event, projects: Projects, started: float, findings: list[Finding]) -> Reply:
    top, is_doctor = projects.top, event.actor.session == DOCTOR_SESSION
    if paused_until(top.state) and not is_doctor:
        return Reply()
    findings += _visit(Visit(top, event, rows=ANYWHERE))
    if any(finding.force is Force.DENY for finding in findings):
        return compose(event, findings, top.state)
    if projects.is_registry:
        with top.lock:
            findings += projects.introduction(event)
            findings += [f for visit in projects.visits(event) for f in _headed(visit)]
    else:
        findings += _visit(Visit(top, event))
    if findings and denying_entry(event, top):  # Notes stay unsaid, so they can come later.
        findings = [finding for finding in findings if finding.force is Force.DENY]
    reply = compose(event, findings, top.state)
    return reply if is_doctor else with_timing(reply, event, top, started)


def _guard(
    event: Event, context: Context, notes: list[Finding], waivers: list[Waiver]
) -> Reply | None:
    """It answers by itself, since `compose` needs a database that can be written."""
    refusals: list[Reply] = []

    def screen(event: Event, context: Context) -> Iterator[Finding]:
        for objection in islice(guard.objections(event, context, waivers), 1):
            if context.config.features.guard == "note":
                waivers.append(Waiver(objection.rule.id, "note"))
                yield Finding(f"This call was let through, but {guard.described(objection)}")
            elif is_paused(context.root):
                waivers.append(Waiver(objection.rule.id, "pause"))
            elif isinstance(verdict := guard.refusal(event, context, objection), Waiver):
                waivers.append(verdict)
            else:
                refusals.append(verdict)

    notes += _hear(Row((event.moment,), "guard", screen), event, context, notes)
    return refusals[0] if refusals else None


def _visit(visit: Visit) -> list[Finding]:
    context, event = visit.context, visit.event
    findings: list[Finding] = []
    failures: list[Finding] = []
    with ExitStack() as locks:
        for row in visit.rows:
            if event.is_bare and row.feature == "memory" and event.moment is not Moment.STOP:
                continue
            if event.moment in row.moments and isinstance(event.action, row.actions):
                if not row.is_light:
                    locks.enter_context(context.lock)
                findings += _hear(row, event, context, failures)
    if visit.rows is TABLE and event.actor.session != DOCTOR_SESSION:
        findings = with_project_text(event, context.root, findings)
    return [*findings, *failures]


def _headed(visit: Visit) -> list[Finding]:
    """An adopted folder speaks in its own paths, so each finding says which folder that is."""
    findings, folder = _visit(visit), one_line(visit.folder)
    if not folder:
        return findings
    if visit.once:
        heading = f"This is {folder}. The paths below start there; run `coherence` there too."
        return [*findings[:1], Finding(heading, once=visit.once, essential=True), *findings[1:]]

    def headed(finding: Finding) -> Finding:
        def text(keys: Sequence[str]) -> str:
            said = finding.text(keys) if callable(finding.text) else finding.text
            return said and f"In {folder}: {said}"

        return replace(finding, text=text)

    return list(map(headed, findings))


def _hear(row: Row, event: Event, context: Context, failures: list[Finding]) -> list[Finding]:
    """A feature that crashes loses the rest of its own findings, and says so."""
    findings: list[Finding] = []
    level = "note"
    try:
        level = getattr(context.config.features, row.feature) if row.feature else "enforce"
        if level != "off":
            findings.extend(row.speak(event, context))
    except StateError:
        raise  # It would stop every other row too, and the reply.
    except Exception as error:
        is_expected = isinstance(error, CoherenceError | OSError)
        if not is_expected:
            logging.exception("%s failed at %s", row.speak.__name__, event.name)
        cause = one_line(str(error) if is_expected else repr(error))
        what = f"The {row.feature} check" if row.feature else "A check"
        text = f"{what} was not run: {cause}\n  Next: run `coherence doctor`."
        fault = error.reason if isinstance(error, GitError) else cause
        failures.append(Finding(text, once=(f"failure {fault}",), essential=True))
    if level == "enforce":
        return [f if f.rule else replace(f, rule=row.feature or "") for f in findings]
    # What would have been refused or held is told as a note in any case.
    return [finding for finding in findings if finding.force is Force.NOTE]
