"""Fits findings into one reply, and remembers what was said."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from functools import partial

from coherence.model.events import STOPS, Event, Moment
from coherence.model.findings import WHILE_IN_CONTEXT, Finding, Force, Reply
from coherence.model.quoting import QUOTING, counted
from coherence.workspace.state import State

# Hosts cut or divert a reply at 10,000 characters. The rest is room for the closing lines.
BUDGET = 9_000


def compose(event: Event, findings: list[Finding], state: State) -> Reply:
    """The strongest force that has something new to say is the one that speaks."""
    if not findings:
        return Reply()
    with state.transaction() as db:
        for force in (Force.DENY, Force.HOLD, Force.NOTE):
            text, rule = _fit(db, event.actor.id, [f for f in findings if f.force is force])
            if text:
                return _reply(db, event, force, text, rule)
    return Reply()


def kept_back(event: Event, state: State) -> Iterator[Finding]:
    """The notes from before a tool, which this host would have dropped."""
    with state.transaction() as db:
        query = "SELECT rowid, text FROM carried WHERE session = ? ORDER BY rowid"
        rows = db.execute(query, (_waiting(event),)).fetchall()
    for row, text in rows:
        yield Finding(text, insistent=True, on_said=partial(_forget, row))


def _waiting(event: Event) -> str:
    return f"{event.actor.id} after a tool"


def _forget(row: int, db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM carried WHERE rowid = ?", (row,))


def heard(state: State, actor: str, opening: str) -> set[str]:
    """The `once` keys that begin so, and that the actor has heard."""
    with state.transaction() as db:
        query = "SELECT key FROM told WHERE actor = ? AND key GLOB ?"
        return {key for (key,) in db.execute(query, (actor, opening + "*"))}


def forget_context(state: State, actor: str) -> None:
    with state.transaction() as db:
        db.execute(
            "DELETE FROM told WHERE actor = ? AND key GLOB ?", (actor, WHILE_IN_CONTEXT + "*")
        )


def _fit(db: sqlite3.Connection, actor: str, findings: Sequence[Finding]) -> tuple[str, str]:
    """The text, and its first finding's rule. What does not fit may come later."""
    texts: dict[int, str] = {}
    room, left_out = BUDGET, 0
    for place, finding in sorted(enumerate(findings), key=lambda pair: not pair[1].essential):
        query = "SELECT 1 FROM told WHERE actor = ? AND key = ?"
        new = [key for key in finding.once if not db.execute(query, (actor, key)).fetchone()]
        if finding.once and not new:
            continue
        text = _cut(finding.text(new) if callable(finding.text) else finding.text)
        if finding.within and size(text) > room:
            text = finding.within(room) or text
        if size(text) > room:
            left_out += 1
            continue
        room -= size(text)
        texts[place] = text
        rows = [(actor, key, time.time()) for key in new]
        db.executemany("INSERT OR IGNORE INTO told VALUES (?, ?, ?)", rows)
        if finding.on_said:
            finding.on_said(db)
    for place in sorted(texts):
        if within := findings[place].within:
            room += size(texts[place])
            texts[place] = within(room)
            room -= size(texts[place])
    lines = [texts[place] for place in sorted(texts) if texts[place]]
    if left_out:
        more = counted(left_out, "more item")
        lines.append(f"Left out for length: {more}. See `coherence status` and `coherence run`.")
    return "\n".join(lines), findings[min(texts)].rule if texts else ""


def size(text: str) -> int:
    """With its line break, as JavaScript counts."""
    return len(text.encode("utf-16-le", "replace")) // 2 + 1


def _cut(text: str) -> str:
    if size(text) <= BUDGET:
        return text
    kept = text.encode("utf-16-le", "replace")[: 2 * (BUDGET - 50)].decode("utf-16-le", "ignore")
    return f"{kept}\n(The rest was left out for length.)"


def _reply(db: sqlite3.Connection, event: Event, force: Force, text: str, rule: str) -> Reply:
    if force is Force.NOTE and event.moment in STOPS:
        # Context at a stop would force another turn, so the agent hears it when next prompted.
        db.execute("INSERT INTO carried VALUES (?, ?, ?)", (event.actor.session, text, time.time()))
        return Reply(notice=_signed(text))
    if force is Force.NOTE and event.hears_late and event.moment is Moment.BEFORE_TOOL:
        db.execute("INSERT INTO carried VALUES (?, ?, ?)", (_waiting(event), text, time.time()))
        return Reply()
    text = f"{_signed(text)}\n{QUOTING}" if "«" in text else _signed(text)
    if force is Force.DENY:
        return Reply(deny=text, rule=rule)
    return Reply(hold=text) if force is Force.HOLD else Reply(context=text)


def _signed(text: str) -> str:
    return text if text.startswith("Coherence") else f"Coherence: {text}"
