"""Which features speak at which moment. A new check is one function and one row."""

import logging
from collections.abc import Callable, Iterable
from typing import NamedTuple

from coherence.lifecycle import bypasses, orient
from coherence.lifecycle.context import Context
from coherence.lifecycle.pause import paused_until
from coherence.lifecycle.reply import compose
from coherence.model.events import Event, Moment, OtherTool, Shell, Write
from coherence.model.findings import Finding, Force, Reply
from coherence.model.problems import CoherenceError
from coherence.model.quoting import one_line

DOCTOR_SESSION = "coherence-doctor"
_MAY_WRITE = (Write, Shell, OtherTool)
_ANY = (object,)


class Row(NamedTuple):
    moment: Moment
    actions: tuple[type, ...]
    feature: str  # Its key under `features` in the config.
    speak: Callable[[Event, Context], Iterable[Finding]]


TABLE = (
    Row(Moment.START, _ANY, "chokepoints", orient.standing),
    Row(Moment.SUBAGENT_START, _ANY, "chokepoints", orient.standing),
    Row(Moment.BEFORE_TOOL, _MAY_WRITE, "chokepoints", bypasses.before_tool),
    Row(Moment.AFTER_TOOL, _MAY_WRITE, "chokepoints", bypasses.after_tool),
    Row(Moment.AFTER_TOOL, _MAY_WRITE, "chokepoints", orient.spec_problems),
    Row(Moment.STOP, _ANY, "chokepoints", bypasses.at_stop),
    Row(Moment.SUBAGENT_STOP, _ANY, "chokepoints", bypasses.at_stop),
)


def respond(event: Event, context: Context) -> Reply:
    rows = [r for r in TABLE if r.moment is event.moment and isinstance(event.action, r.actions)]
    if not rows:
        return Reply()
    is_doctor = event.actor.session == DOCTOR_SESSION
    with context.lock:
        if paused_until(context.state) and not is_doctor:
            return Reply()
        if event.moment is Moment.START:
            context.state.prune()
        findings = [finding for row in rows for finding in _hear(row, event, context)]
        if is_doctor and not findings:
            findings = [Finding(f"{orient.greeting()}has nothing to check here.")]
        return compose(event, findings, context.state) if findings else Reply()


def _hear(row: Row, event: Event, context: Context) -> list[Finding]:
    """A feature that crashes loses the rest of its own findings, and says so."""
    findings: list[Finding] = []
    level = "note"
    try:
        context.project.refresh_config()
        level = getattr(context.project.config.features, row.feature)
        if level != "off":
            findings.extend(row.speak(event, context))
    except Exception as error:
        is_expected = isinstance(error, CoherenceError | OSError)
        if not is_expected:
            logging.exception("%s failed at %s", row.feature, event.name)
        cause = one_line(str(error) if is_expected else repr(error))
        text = f"The {row.feature} check was not run: {cause}\n  Next: run `coherence doctor`."
        findings.append(Finding(text, once=(f"failure {cause}",)))
    if level == "enforce":
        return findings
    # What would have been refused or held is told after the edit in any case.
    return [finding for finding in findings if finding.force is Force.NOTE]
