"""What an agent is told of totality oracles. It comes from the records: no hook runs a test."""

from collections.abc import Iterator

from coherence.journal.runs import Verdict
from coherence.journal.store import Recorded
from coherence.lifecycle import wording
from coherence.lifecycle.context import Context
from coherence.model.events import Event
from coherence.model.findings import Finding
from coherence.model.quoting import one_line, quoted
from coherence.oracles.renames import history_of, key_of
from coherence.oracles.standing import latest_now
from coherence.spec.states import refutation_note


def orient(event: Event, context: Context) -> Iterator[Finding]:
    oracles = [invariant for invariant in context.project.specs.invariants if invariant.via]
    latest = latest_now(context.root, oracles, history_of(context.root, oracles)) if oracles else {}
    rows = [(oracle, latest.get(key_of(oracle))) for oracle in oracles]
    lines = [
        f"- {quoted(oracle.name)}: {_standing(recorded)}; {quoted(oracle.sentence)}"
        for oracle, recorded in sorted(rows, key=lambda row: _urgency(row[1]))
    ]
    heading = "Invariants that a test enforces. Only `coherence run` checks them:"
    yield from wording.listed(heading, lines, 15, "coherence run --status")


def _urgency(recorded: Recorded | None) -> tuple[bool, bool, bool]:
    entry = recorded and recorded.entry
    verdict = entry and entry.verdict
    return verdict is not Verdict.FAIL, verdict is Verdict.PASS, not (entry and entry.lapse)


def _standing(recorded: Recorded | None) -> str:
    if recorded is None:
        return "never run"
    entry, day = recorded.entry, one_line(recorded.at[:10])
    if entry.verdict is Verdict.PASS:
        return ", but ".join(filter(None, (f"passed on {day}", refutation_note(entry))))
    state = "failed" if entry.verdict is Verdict.FAIL else "not run"
    return f"{state} on {day} ({one_line(entry.reason)})"
