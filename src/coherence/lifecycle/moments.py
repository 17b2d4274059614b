"""Which features speak at which moment, in order. A new check is one function and one row."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from coherence.lifecycle import (
    baselines,
    bypasses,
    changed_tests,
    delegation,
    freshness,
    gaps,
    memory,
    memory_at_stop,
    oracles,
    orient,
    practices,
    records,
    regulate,
    reserved,
    risks,
    telemetry,
    touches,
    ui_edits,
    vocabulary,
    weakenings,
    work,
    writes,
)
from coherence.lifecycle.context import Context
from coherence.model.events import STARTS, STOPS, Event, Moment, OtherTool, Read, Shell, Write
from coherence.model.findings import Finding

PROMPT, BEFORE, AFTER = (Moment.PROMPT,), (Moment.BEFORE_TOOL,), (Moment.AFTER_TOOL,)
MAY_WRITE = (Write, Shell, OtherTool)


class Row(NamedTuple):
    moments: tuple[Moment, ...]
    feature: str | None  # Its key under `features` in the config. None: it cannot be turned off.
    speak: Callable[[Event, Context], Iterable[Finding]]
    actions: tuple[type, ...] = (object,)
    # It uses neither the project nor the ledger, so it need not wait for another actor's check.
    is_light: bool = False


# First, once, and wherever in the repository the event lies. After a refusal nothing else is heard.
ANYWHERE = (
    Row((*STARTS, *PROMPT, *BEFORE), None, delegation.join, is_light=True),
    Row((Moment.START,), None, telemetry.at_start, is_light=True),
    Row(BEFORE, None, reserved.refuse, (Shell,), is_light=True),
    Row(STARTS, "freshness", freshness.at_start, is_light=True),
    Row(BEFORE, "freshness", freshness.before_tool, is_light=True),
    Row(AFTER, None, regulate.late_notes, is_light=True),
    Row(AFTER, "freshness", freshness.after_tool, is_light=True),
    Row((*PROMPT, *STOPS), "freshness", freshness.between_turns, is_light=True),
)

# The rows of `weakenings` name no feature: turning it off is a weakening too.
TABLE = (
    Row((Moment.START,), "chokepoints", gaps.look, is_light=True),
    Row(STARTS, None, orient.opening),
    Row(STARTS, "journal", records.open_escalations),
    Row(STARTS, "chokepoints", orient.broken),
    Row(STARTS, None, weakenings.orient),
    Row(STARTS, "chokepoints", oracles.orient),
    Row((Moment.START, *PROMPT, *AFTER), "chokepoints", gaps.tell, is_light=True),
    Row(STARTS, "work", work.own_orders),
    Row(STARTS, "lexicon", vocabulary.orient),
    Row(STARTS, "practices", practices.orient),
    Row(STARTS, "journal", records.recent_decisions),
    Row(STARTS, "chokepoints", orient.holding),
    Row(STARTS, "journal", records.how_to_record),
    Row(STARTS, "journal", records.join_feed),
    Row(STARTS, "memory", memory.briefing),
    Row(STARTS, "memory", memory.orient),
    Row(STARTS, "ui", ui_edits.orient, is_light=True),
    Row(PROMPT, None, regulate.carried_over, is_light=True),
    Row(BEFORE, "ui", ui_edits.before_tool, (Write, Shell), is_light=True),
    Row(BEFORE, "chokepoints", bypasses.before_tool, MAY_WRITE),
    Row(BEFORE, None, weakenings.before_tool, MAY_WRITE),
    Row(BEFORE, None, writes.begin, MAY_WRITE),  # Last, so that what they found predates the call.
    Row(BEFORE, "chokepoints", regulate.spec_problems_before, MAY_WRITE),
    Row(BEFORE, "lexicon", vocabulary.before_tool, MAY_WRITE),
    Row(BEFORE, "guard", risks.before_tool, MAY_WRITE),
    Row(BEFORE, "practices", practices.before_tool, (Write, Shell)),  # Needs the refresh above.
    Row(AFTER, None, touches.reads, (Read, Shell), is_light=True),
    Row(AFTER, "memory", memory.lessons_for_reads, (Read, Shell), is_light=True),
    Row(AFTER, None, writes.end, MAY_WRITE),
    Row(AFTER, None, touches.writes, MAY_WRITE),
    Row(AFTER, "freshness", freshness.credit_named, (Shell,)),
    Row(AFTER, "chokepoints", bypasses.after_tool, MAY_WRITE),
    Row(AFTER, None, weakenings.after_tool, MAY_WRITE),
    Row(AFTER, "chokepoints", changed_tests.after_tool, MAY_WRITE),
    Row(AFTER, "ui", ui_edits.after_shell, (Shell,)),
    Row(AFTER, "chokepoints", regulate.spec_problems, MAY_WRITE),
    Row(AFTER, "guard", risks.after_tool, MAY_WRITE),
    Row(AFTER, "lexicon", vocabulary.after_tool, MAY_WRITE),
    Row(AFTER, "practices", practices.after_tool, (Write, Shell)),
    Row(AFTER, "work", work.crossings, MAY_WRITE),
    Row(AFTER, "journal", records.reasons_for_file, MAY_WRITE),
    Row(AFTER, "memory", memory.lessons_for_writes, MAY_WRITE),
    Row((*PROMPT, *BEFORE, *AFTER), "journal", records.feed, is_light=True),
    Row(STOPS, None, touches.stop, is_light=True),
    Row(STOPS, "chokepoints", bypasses.at_stop),
    Row(STOPS, None, weakenings.at_stop),
    Row(STOPS, "chokepoints", changed_tests.at_stop),
    Row(STOPS, "chokepoints", baselines.shrink),
    Row(STOPS, "chokepoints", regulate.spec_problems_left),
    Row(STOPS, "lexicon", vocabulary.at_stop),
    Row(STOPS, "practices", practices.unrecorded),
    Row(STOPS, "practices", practices.problems_left),
    Row(STOPS, "ui", ui_edits.at_stop),
    Row(STOPS, "work", work.still_active),
    Row(STOPS, "memory", memory_at_stop.hand_over),
)

# For a registry's own config and hooks, and for a folder that inherits from them.
SHARED_RULES = (
    Row(STARTS, None, weakenings.orient),
    Row(BEFORE, None, weakenings.before_tool, MAY_WRITE),
    Row(AFTER, None, weakenings.refresh, MAY_WRITE),
    Row(AFTER, None, weakenings.after_tool, MAY_WRITE),
    Row(STOPS, None, weakenings.at_stop),
)

# What an adopted folder does about an event elsewhere in its repository.
FROM_OUTSIDE = (
    Row(STARTS, "chokepoints", bypasses.warm_up),
    Row(BEFORE, "chokepoints", bypasses.before_tool, MAY_WRITE),
    Row(AFTER, None, writes.end, MAY_WRITE),
    Row(AFTER, "chokepoints", bypasses.after_tool, MAY_WRITE),
    Row(STOPS, "chokepoints", bypasses.at_stop),
)
