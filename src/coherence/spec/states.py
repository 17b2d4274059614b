"""How far an invariant has come: from a stated requirement to a rule that is shown to hold."""

from collections.abc import Mapping

from coherence.journal.runs import ORACLE, Entry, Verdict
from coherence.spec.checklist import shapes_for
from coherence.spec.model import Invariant

REQUIREMENT = "requirement"
INVARIANT = "invariant"
STRUCTURAL_DEFECT = "structural defect"
LAPSED, VACUOUS = "lapsed", "vacuous"  # Of an oracle's refutation.
UNREFUTED = "passing but unrefuted"

Latest = Mapping[tuple[str, str, str], Entry]


def state_of(invariant: Invariant, latest: Latest) -> str:
    if lacks(invariant, latest):
        return REQUIREMENT
    return STRUCTURAL_DEFECT if is_failing(invariant, latest) else INVARIANT


def lacks(invariant: Invariant, latest: Latest) -> tuple[str, ...]:
    """Those of enforcement, refutation, kinds and checklist that are still owed."""
    entries = _entries(invariant, latest)
    owed = {
        "enforcement": not entries,
        "refutation": not entries or any(not e or e.refutation == "missing" for e in entries),
        "kinds": invariant.kinds is None,
        "checklist": bool(unanswered_shapes(invariant)),
    }
    return tuple(part for part, is_owed in owed.items() if is_owed)


def is_failing(invariant: Invariant, latest: Latest) -> bool:
    return any(entry and entry.verdict == Verdict.FAIL for entry in _entries(invariant, latest))


def was_not_run(invariant: Invariant, latest: Latest) -> bool:
    """A check was tried, and could not run."""
    return any(entry and entry.verdict == Verdict.NOT_RUN for entry in _entries(invariant, latest))


def is_unrefuted(entry: Entry) -> bool:
    """Its test passes, and has not been seen to fail as it is written now."""
    return entry.form == ORACLE and entry.verdict is Verdict.PASS and entry.refutation == "missing"


def is_green(entry: Entry) -> bool:
    """A test that changed after it was refuted may have been gutted, so its pass is in doubt."""
    return entry.verdict is Verdict.PASS and not entry.lapse


def refutation_note(entry: Entry | None) -> str:
    """What an oracle's refutation needs. Empty if nothing."""
    if entry is None or entry.form != ORACLE or entry.refutation != "missing":
        return ""
    return {
        LAPSED: "its test changed, so its refutation lapsed: `coherence refute --replay`",
        VACUOUS: "its test is vacuous: restore its assertions, then `coherence refute --replay`",
    }.get(entry.lapse or "", "its test is not shown to catch a break: `coherence refute --help`")


def unanswered_shapes(invariant: Invariant) -> list[str]:
    answered = {answer.shape for answer in invariant.checklist}
    return [shape.name for shape in shapes_for(invariant.kinds or ()) if shape.name not in answered]


def _entries(invariant: Invariant, latest: Latest) -> list[Entry | None]:
    return [latest.get((invariant.component, invariant.name, form)) for form in invariant.forms]
