"""The parts of `coherence status`. A new one is one function and one row."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from coherence.cli import activity
from coherence.cli.artifacts import artifact_line
from coherence.cli.query_common import check_now, tally
from coherence.cli.user_hooks import installed_for_user
from coherence.cli.work import order_value
from coherence.code.languages import declared_names
from coherence.daemon.calls import request_weakenings
from coherence.doctor.pause import pause_end
from coherence.freshness import report
from coherence.hosts.registry import HOSTS
from coherence.hosts.wiring import host_folder, install_hint, read_wiring
from coherence.journal.index import Index
from coherence.journal.orders import crossings
from coherence.journal.records import Decision, Record, subject
from coherence.journal.runs import Verdict
from coherence.model.quoting import counted, one_line, quoted
from coherence.spec.review import Review, review_specs
from coherence.spec.status import Status, worst_first
from coherence.workspace.consent import is_own

_RECENT = 4


class Need(Struct, frozen=True):
    what: str
    command: str  # The next step.


class Section(NamedTuple):
    value: object  # For --json.
    heading: str = ""  # Without one, only its needs are shown.
    lines: Sequence[str] = ()
    needs: Sequence[Need] = ()


class Sources:
    """What sections share. Each is read once."""

    def __init__(self, root: Path) -> None:
        self.root, self.journal = root, Index(root)

    @cached_property
    def review(self) -> Review:
        return review_specs(self.root, declared_names)

    def close(self) -> None:
        self.journal.close()


def escalations(sources: Sources) -> Section:
    found = sources.journal.open_escalations()
    needs = [
        Need(
            f"{one_line(each.agent, 40)} asks {quoted(each.what)} because {quoted(each.because)}",
            f'coherence acknowledge {one_line(each.id)} --because "<your answer>"',
        )
        for each in found
    ]
    return Section(found, needs=needs)


def weakenings(sources: Sources) -> Section:
    weakened = request_weakenings(sources.root)
    needs = [
        Need(f"{each.place}: {each.sentence}", f"undo it, or: coherence approve {each.id}")
        for each in weakened.unapproved
    ]
    if weakened.obstacle:
        what = f"Weakened rules were not looked for. {weakened.obstacle}"
        needs.append(Need(what, "coherence run --base <ref>"))
    return Section(weakened.found, needs=needs)


def invariants(sources: Sources) -> Section:
    found = worst_first(check_now(sources.root, sources.review.specs.invariants).statuses.values())
    if not found:
        return Section([], "Invariants: none", ["`coherence scaffold --help` shows how to begin."])
    verdicts = Counter(status.verdict for status in found)
    needs = [
        Need(f"{counted(verdicts[verdict], 'invariant')} {what}.", "coherence query status")
        for verdict, what in ((Verdict.FAIL, "broken"), (Verdict.NOT_RUN, "not checked"))
        if verdicts[verdict]
    ]
    if lapsed := sum(status.has_lapsed for status in found if not status.is_amiss):
        what = f"{counted(lapsed, 'refutation')} lapsed, because the test changed."
        needs.append(Need(what, "coherence refute --replay"))
    lines = [f"{status.address}: {note}" for status in found if (note := _note(status))]
    return Section(found, f"Invariants: {tally(found)}", lines, needs)


def problems(sources: Sources) -> Section:
    found = sources.review.problems
    what = f"The specs have {counted(len(found), 'problem')}."
    return Section(found, needs=[Need(what, "coherence spec --check")] if found else [])


def damage(sources: Sources) -> Section:
    found = sources.review.damage
    what = f"The records are damaged in {counted(len(found), 'place')}."
    return Section(found, needs=[Need(what, "coherence spec --check")] if found else [])


def orders(sources: Sources) -> Section:
    here = {order.id: order for order in sources.journal.orders() if not order.is_final}
    found = list(({order.id: order for order in sources.journal.active_orders()} | here).values())
    counts = ", ".join(f"{n} {state}" for state, n in Counter(o.state for o in found).items())
    lines = [f"{order.id} {order.state}: {order.objective}" for order in found]
    crossed = crossings(sources.root)
    value = [order_value(order, crossed.get(order.id, [])) for order in found]
    return Section(value, f"Work orders: {one_line(counts) or 'none'}", lines)


def artifacts(sources: Sources) -> Section:
    found, faults = report.artifacts(sources.root)
    needs = [Need(f"{p.file}:{p.line}: {p.message}", p.fix) for p in faults]
    stale = sum(bool(each.stale) for each in found)
    heading = f"Artifacts: {len(found)} tracked" + f", {stale} with a stale view" * bool(stale)
    return Section(found, heading if found else "", list(map(artifact_line, found)), needs)


def decisions(sources: Sources) -> Section:
    found = sources.journal.latest(Decision, _RECENT)
    lines = [f"{each.id} {_day(each)} {each.agent}: {subject(each)}" for each in found]
    return Section(found, "Recent decisions" if found else "Decisions: none", lines)


def agents(sources: Sources) -> Section:
    week, sessions = activity.read(sources.root)
    heading = f"The last 7 days: {week.now}" if week.now.calls or week.before.calls else ""
    lines = [*activity.trend(week), *map(activity.session_line, sessions)]
    return Section({"week": week, "sessions": sessions}, heading, lines)


def hooks(sources: Sources) -> Section:
    wirings = {host: read_wiring(HOSTS[host], host_folder(sources.root)) for host in HOSTS}
    installed = [host for host, wiring in wirings.items() if wiring.command]
    paused = pause_end(sources.root)
    needs = [
        Need(wiring.drift[0], install_hint(HOSTS[host], wiring).strip("`"))
        for host, wiring in wirings.items()
        if wiring.drift
    ]
    value = {"installed": installed, "user": (users := installed_for_user()), "pausedUntil": paused}
    lines = [f"Paused until {paused}: coherence pause --resume"] if paused else []
    if users and not installed:
        titles = ", ".join(HOSTS[host].title for host in users)
        lines += [] if is_own(sources.root) else ["They only guard and audit here: coherence init"]
        return Section(value, f"Hooks: installed in every project for {titles}", lines, needs)
    if not installed:
        hint = f"No agent is told anything: coherence hooks install --host <{'|'.join(HOSTS)}>"
        return Section(value, "Hooks: not installed", [hint], needs)
    titles = ", ".join(HOSTS[host].title for host in installed)
    return Section(value, f"Hooks: installed for {titles}", lines, needs)


def _note(status: Status) -> str:
    """Empty for an invariant that lacks nothing and has just been seen to hold."""
    notes = []
    for check in status.checks:
        if check.bypasses:
            notes.append(f"{check.reason}, at {check.bypasses[0].file}:{check.bypasses[0].line}")
        elif check.recorded_at:
            day = check.recorded_at.partition("T")[0]
            if check.verdict is Verdict.PASS:
                notes.append(f"its test passed on {day}")
            else:
                notes.append(f"{check.verdict} on {day}: {check.reason}")
            notes += [check.unrefuted] if check.unrefuted else []
        elif check.verdict is not Verdict.PASS or check.possible or check.frozen:
            notes.append(check.reason)
    return "; ".join(notes) or (f"lacks {', '.join(status.lacks)}" if status.lacks else "")


def _day(record: Record) -> str:
    return record.at.partition("T")[0]


class Row(NamedTuple):
    key: str  # In the JSON.
    read: Callable[[Sources], Section]
    more: str  # The command that shows all of it.


# In the order in which they, and their needs, are shown.
SECTIONS = (
    Row("escalations", escalations, "journal --kind escalation"),
    Row("weakenings", weakenings, "run"),
    Row("invariants", invariants, "query status"),
    Row("problems", problems, "spec --check"),
    Row("damage", damage, "spec --check"),
    Row("orders", orders, "work inspect"),
    Row("artifacts", artifacts, "artifacts"),
    Row("decisions", decisions, "journal --kind decision"),
    Row("activity", agents, "status --weekly"),
    Row("hooks", hooks, "hooks status"),
)
