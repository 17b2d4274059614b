"""What an agent is told about chokepoints: where, what, why and the next step."""

from collections.abc import Sequence
from itertools import accumulate, takewhile

from coherence.enforcement.report import Line, Result
from coherence.journal.runs import Verdict
from coherence.model.findings import Finding
from coherence.model.quoting import counted, one_line, quoted, shell_word

_SHOWN = 10


def introduced(result: Result, places: Sequence[Line]) -> str:
    return _bypasses(f"Your change added {_count(places)} of", result, places)


def proposed(result: Result, places: Sequence[Line]) -> str:
    return _bypasses(f"This edit was not written. It would add {_count(places)} of", result, places)


def left(result: Result, places: Sequence[Line]) -> str:
    return _bypasses(f"You are leaving {_count(places)} that you added to", result, places)


def remaining(result: Result, places: Sequence[Line]) -> str:
    """For the person, at the end of a turn."""
    opening = f"The invariant {quoted(result.entry.name)} has {_count(places)} from this session:"
    return "\n".join([opening, *_places(places)])


def unattributed(result: Result, places: Sequence[Line]) -> str:
    text = _bypasses(f"A change during this call added {_count(places)} of", result, places)
    return f"{text}\n  Unattributed, so it will not hold your turn. If it is not yours, say so."


def possible(result: Result, places: Sequence[Line]) -> str:
    if said := result.phrases:
        opening = f"Your change may import what {said.fault}. This could not be confirmed:"
        return "\n".join([opening, *_places(places), f"  Next: if it does, {said.remedy}."])
    return "\n".join(
        [
            f"Your change may reach {quoted(result.protects)} around its chokepoint "
            f"(invariant {quoted(result.entry.name)}). This could not be confirmed:",
            *_places(places),
            *_why(result),
            f"  Next: if it does, go through {quoted(result.doors)}.",
        ]
    )


def unchecked(result: Result, places: Sequence[Line]) -> str:
    state = "is broken" if result.entry.verdict is Verdict.FAIL else "is not run"
    return (
        f"The invariant {quoted(result.entry.name)} ({one_line(result.file)}:{result.line}) "
        f"{state}: {one_line(result.entry.reason, 500)}\n"
        "  Next: mend the cause if it is yours; otherwise tell the user that it is unguarded."
    )


def standing(result: Result) -> str:
    entry = result.entry
    state = {
        Verdict.PASS: f"{entry.reason}, add none" if entry.frozen else "holds",
        Verdict.FAIL: f"broken ({one_line(entry.reason)})",
        Verdict.NOT_RUN: f"not run ({one_line(entry.reason)})",
    }[entry.verdict]
    rule = f"reach {quoted(result.protects)} only through {quoted(result.doors)}"
    rule = result.phrases.rule if result.phrases else rule
    return f"- {quoted(entry.name)}: {state}; {rule}."


def listed(
    heading: str, lines: Sequence[str], most: int, command: str, room: int = 2_500
) -> list[Finding]:
    """One section of orient. However long the list, it leaves room for the other sections."""
    shown = list(takewhile(lambda size: size <= room, accumulate(map(len, lines[:most]))))
    more = len(lines) - len(shown)
    rest = [f"- and {more} more: `{command}`"] if more else []
    return [Finding("\n".join([heading, *lines[: len(shown)], *rest]))] if lines else []


def _bypasses(opening: str, result: Result, places: Sequence[Line]) -> str:
    subject = shell_word(one_line(f"{result.entry.name}: bypass in {places[0].file}"))
    fault = f"{quoted(result.protects)} is reached around its chokepoint"
    fault = f"What is imported {result.phrases.fault}" if result.phrases else fault
    return "\n".join(
        [
            f"{opening} the invariant {quoted(result.entry.name)}. {fault}:",
            *_places(places),
            *_why(result),
            f"  Next: {result.remedy}. If that cannot work, ask a person:",
            f'    coherence escalate {subject} --because "<why it cannot work>"',
        ]
    )


def _count(places: Sequence[Line]) -> str:
    return counted(len(places), "bypass", "bypasses")


def _places(places: Sequence[Line]) -> list[str]:
    lines = [
        f"  {one_line(at.file)}:{at.line} in {one_line(at.symbol)}: {quoted(at.text, 160)}"
        for at in places[:_SHOWN]
    ]
    more = len(places) - _SHOWN
    return [*lines, f"  and {more} more, which `coherence run` lists"] if more > 0 else lines


def _why(result: Result) -> list[str]:
    return [f"  Why: {quoted(result.because, 500)}"] if result.because else []
