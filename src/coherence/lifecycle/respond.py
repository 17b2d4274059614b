"""Hears each feature that has a row for an event, and gives the one reply."""

import logging
from contextlib import ExitStack

from coherence.lifecycle.context import Context
from coherence.lifecycle.moments import TABLE, Row
from coherence.lifecycle.overrides import with_project_text
from coherence.lifecycle.pause import paused_until
from coherence.lifecycle.reply import compose
from coherence.lifecycle.timings import with_timing
from coherence.model.events import Event
from coherence.model.findings import Finding, Force, Reply
from coherence.model.problems import CoherenceError
from coherence.model.quoting import one_line

DOCTOR_SESSION = "coherence-doctor"


def respond(event: Event, context: Context, started: float) -> Reply:
    """`started` is when the hook's process did, on the monotonic clock."""
    is_doctor = event.actor.session == DOCTOR_SESSION
    if paused_until(context.state) and not is_doctor:
        return Reply()
    findings: list[Finding] = []
    failures: list[Finding] = []
    with ExitStack() as locks:
        for row in TABLE:
            if event.moment in row.moments and isinstance(event.action, row.actions):
                if not row.is_light:
                    locks.enter_context(context.lock)
                findings += _hear(row, event, context, failures)
    if is_doctor:
        return compose(event, [*findings, *failures], context.state)
    findings = with_project_text(event, context.root, findings)
    reply = compose(event, [*findings, *failures], context.state)
    return with_timing(reply, event, context, started)


def _hear(row: Row, event: Event, context: Context, failures: list[Finding]) -> list[Finding]:
    """A feature that crashes loses the rest of its own findings, and says so."""
    findings: list[Finding] = []
    level = "note"
    try:
        level = getattr(context.config.features, row.feature) if row.feature else "enforce"
        if level != "off":
            findings.extend(row.speak(event, context))
    except Exception as error:
        is_expected = isinstance(error, CoherenceError | OSError)
        if not is_expected:
            logging.exception("%s failed at %s", row.speak.__name__, event.name)
        cause = one_line(str(error) if is_expected else repr(error))
        what = f"The {row.feature} check" if row.feature else "A check"
        text = f"{what} was not run: {cause}\n  Next: run `coherence doctor`."
        failures.append(Finding(text, once=(f"failure {cause}",), essential=True))
    if level == "enforce":
        return findings
    # What would have been refused or held is told as a note in any case.
    return [finding for finding in findings if finding.force is Force.NOTE]
