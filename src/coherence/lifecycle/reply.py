"""Fits findings into one reply, and remembers what was said."""

import time
from collections.abc import Iterable

from coherence.lifecycle.wording import QUOTING
from coherence.model.events import Event, Moment
from coherence.model.findings import Finding, Force, Reply
from coherence.model.quoting import counted
from coherence.workspace.state import State

# Hosts cut or divert a reply at 10,000 characters. The rest is room for the closing lines.
_BUDGET = 9_000
STOPS = (Moment.STOP, Moment.SUBAGENT_STOP)


def compose(event: Event, findings: list[Finding], state: State) -> Reply:
    """The strongest force that has something new to say is the one that speaks."""
    with state.transaction() as db:
        query = "SELECT 1 FROM told WHERE actor = ? AND key = ?"
        keys = {key for finding in findings for key in finding.once}
        heard = {key for key in keys if db.execute(query, (event.actor.id, key)).fetchone()}
        for force in (Force.DENY, Force.HOLD, Force.NOTE):
            text, said = _fit((f for f in findings if f.force is force), heard)
            if text:
                rows = [(event.actor.id, key, time.time()) for key in said]
                db.executemany("INSERT OR IGNORE INTO told VALUES (?, ?, ?)", rows)
                return _reply(event, force, text)
    return Reply()


def _fit(findings: Iterable[Finding], heard: set[str]) -> tuple[str, list[str]]:
    texts: list[str] = []
    said: list[str] = []
    room, left_out = _BUDGET, 0
    for finding in findings:
        new = [key for key in finding.once if key not in heard]
        if finding.once and not new:
            continue
        text = (finding.text(new) if callable(finding.text) else finding.text)[: _BUDGET - 1]
        size = len(text.encode("utf-16-le", "replace")) // 2 + 1  # As JavaScript counts.
        if size > room:
            left_out += 1
            continue
        room -= size
        texts.append(text)
        said += new
    if left_out:
        texts.append(f"Left out for length: {counted(left_out, 'more item')}. See `coherence run`.")
    return "\n".join(texts), said


def _reply(event: Event, force: Force, text: str) -> Reply:
    text = text if text.startswith("Coherence") else f"Coherence: {text}"
    if force is Force.NOTE and event.moment in STOPS:
        return Reply(notice=text)  # Context at a stop would force another turn.
    text = f"{text}\n{QUOTING}" if "«" in text else text
    if force is Force.DENY:
        return Reply(deny=text)
    return Reply(hold=text) if force is Force.HOLD else Reply(context=text)
