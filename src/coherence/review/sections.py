"""The parts of a review. A new one is one function and one row."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from coherence.enforcement.baseline import BYPASSES, Freeze
from coherence.enforcement.report import Line, Result
from coherence.journal.baselines import baseline_topic
from coherence.journal.records import Decision, Retraction, subject
from coherence.journal.runs import Entry
from coherence.model.quoting import counted, frozen_count, one_line, quoted
from coherence.review.comparison import Comparison
from coherence.review.model import NOT_RUN, Item
from coherence.spec.model import Invariant, title_of
from coherence.structure.gaps import GAPS
from coherence.structure.model import Site


def not_run(comparison: Comparison) -> Iterator[Item]:
    for problem in comparison.report.problems:
        message = f"{problem.message} {problem.fix}"
        yield Item(message=message, fails=True, file=problem.file, line=problem.line)
    for result, *_, obstacle in comparison.bypasses:
        if obstacle:
            message = f"{_title(result.entry)} is not checked: {one_line(obstacle, 600)}"
            yield Item(
                message=message,
                fails=True,
                file=result.file,
                line=result.line,
                invariant=result.address,
            )


def new_bypasses(comparison: Comparison) -> Iterator[Item]:
    for found in comparison.bypasses:
        result = found.result
        why = [f"Why: {quoted(result.because, 600)}"] if result.because else []
        fix = f"Fix: {result.remedy}, or escalate to a person."
        for line in found.new:
            yield _site(result, line, _fault(result), True, *why, fix)
        for line in found.admitted:
            yield _site(result, line, _fault(result), False, *why, "This branch also freezes it.")


def rules_weakened(comparison: Comparison) -> Iterator[Item]:
    for each in comparison.weakenings:
        ask = (
            f"Not approved. Undo it, or have a person run {quoted(f'coherence approve {each.id}')}."
        )
        yield Item(
            message=each.sentence,
            fails=not each.approved,
            file=each.file,
            line=each.line,
            id=each.id,
            approved=each.approved,
            notes=(f"A person has approved this: {quoted(each.id)}." if each.approved else ask,),
        )


def fixed_bypasses(comparison: Comparison) -> Iterator[Item]:
    for found in comparison.bypasses:
        left = frozen_count(found.result.frozen)
        for line in found.fixed:
            notes = [f"The rule still has {left}."] if left and line is found.fixed[-1] else []
            yield _site(found.result, line, f"no longer {_fault(found.result)}", False, *notes)


def rules_added(comparison: Comparison) -> Iterator[Item]:
    results = {result.address: result for result in comparison.report.results}
    for rule in comparison.invariants:
        if rule not in comparison.predecessors:
            notes = [f"Why: {quoted(rule.because, 600)}"] if rule.because else []
            if not rule.forms:
                notes.append("Nothing enforces it yet.")
            if (result := results.get(rule.address)) and result.frozen:
                notes.append(f"It has {frozen_count(result.frozen)}.")
            if result and result.bypasses:
                count = counted(len(result.bypasses), "bypass", "bypasses")
                notes.append(f"It is broken by {count}, which {quoted('coherence run')} lists.")
            yield Item(
                message=f"{_title(rule)}: {quoted(rule.sentence, 600)}",
                fails=False,
                file=rule.file,
                line=rule.line,
                invariant=rule.address,
                notes=tuple(notes),
            )


def new_interfaces(comparison: Comparison) -> Iterator[Item]:
    return _interfaces(comparison.interfaces.new, "now imports")


def removed_interfaces(comparison: Comparison) -> Iterator[Item]:
    return _interfaces(comparison.interfaces.removed, "no longer imports")


def _interfaces(found: dict[tuple[str, str], list[Site]], verb: str) -> Iterator[Item]:
    for (source, target), sites in found.items():
        taken = dict.fromkeys(site.symbol or site.target for site in sites)
        yield Item(
            message=f"{quoted(source)} {verb} {quoted(target)}",
            fails=False,
            file=sites[0].file,
            line=sites[0].line,
            notes=(f"{counted(len(sites), 'site')}: {quoted(', '.join(taken), 160)}",),
        )


def decisions(comparison: Comparison) -> Iterator[Item]:
    old = {record.id for record in comparison.base_records}
    retracted = {r.of for r in comparison.records if isinstance(r, Retraction)}
    for record in (r for r in comparison.records if r.id not in old and r.id not in retracted):
        who, notes = f"{quoted(record.id, 40)} {quoted(record.agent, 40)}", []
        if isinstance(record, Retraction) and record.of in old:
            message = f"{who} retracted {quoted(subject(record), 600)}"
        elif isinstance(record, Decision) and (freeze := BYPASSES.read([record]).get(record.id)):
            uses = counted(freeze.counts.total(), "use")
            message = f"{who} set the baseline of {_title(freeze)} to {uses}"
            notes = [f"Because: {quoted(record.because, 600)}"]
        elif isinstance(record, Decision) and (held := GAPS.read([record]).get(record.id)):
            message = f"{who} accepted {counted(len(held.gaps), 'entrance')} with no traced control"
            notes = [f"Because: {quoted(record.because, 600)}"]
        elif isinstance(record, Decision):
            message = f"{who} chose {quoted(subject(record), 600)}"
            if not baseline_topic(record):
                over = () if isinstance(record.over, str) else record.over
                notes = [f"Over: {', '.join(map(quoted, over))}"] if over else []
                notes.append(f"Because: {quoted(record.because, 600)}")
        else:
            continue
        yield Item(message=message, fails=False, id=one_line(record.id), notes=tuple(notes))


def _title(rule: Invariant | Entry | Freeze) -> str:
    return quoted(title_of(rule.component, rule.name))


def _fault(result: Result) -> str:
    if result.phrases:
        return f"breaks the rule that {result.phrases.rule}"
    return f"bypasses the chokepoint of {quoted(result.protects)}"


def _site(result: Result, line: Line, what: str, fails: bool, *notes: str) -> Item:
    return Item(
        message=f"{quoted(line.symbol)} {what} (invariant {_title(result.entry)})",
        fails=fails,
        file=line.file,
        line=line.line,
        invariant=result.address,
        symbol=line.symbol,
        notes=(quoted(line.text, 160), *notes),
    )


class Row(NamedTuple):
    key: str  # In the JSON, and the rule's id in SARIF.
    title: str
    read: Callable[[Comparison], Iterable[Item]]
    is_alert: bool = False


# In the order in which they are shown.
SECTIONS = (
    Row(NOT_RUN, "Not run", not_run, is_alert=True),
    Row("newBypasses", "New bypasses", new_bypasses, is_alert=True),
    Row("rulesWeakened", "Rules weakened", rules_weakened, is_alert=True),
    Row("fixedBypasses", "Fixed bypasses", fixed_bypasses),
    Row("rulesAdded", "Rules added", rules_added),
    Row("newInterfaces", "New interfaces", new_interfaces),
    Row("removedInterfaces", "Removed interfaces", removed_interfaces),
    Row("decisions", "Decisions", decisions),
)
