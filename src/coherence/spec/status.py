"""Where each invariant stands, from a check just made and the records of what it does not cover."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from coherence.journal.runs import FROZEN, Entry, Place, Verdict
from coherence.journal.store import Key, Recorded
from coherence.spec.model import Invariant
from coherence.spec.states import UNREFUTED, is_unrefuted, lacks, refutation_note, state_of

_WORST_FIRST = (Verdict.FAIL, Verdict.NOT_RUN, Verdict.PASS)
BROKEN, NOT_RUN, VERIFIED, NOT_ENFORCED = "broken", "not run", "verified", "not enforced"
OUTCOMES = (BROKEN, NOT_RUN, FROZEN, UNREFUTED, VERIFIED, NOT_ENFORCED)


class Check(Struct, frozen=True, rename="camel"):
    form: str
    verdict: Verdict
    reason: str
    recorded_at: str | None = None  # None: it is not from a record.
    grade: str | None = None
    bypasses: tuple[Place, ...] = ()
    possible: tuple[Place, ...] = ()
    frozen: tuple[Place, ...] = ()
    unrefuted: str | None = None  # What a passing test's refutation needs.
    lapse: str | None = None


class Status(Struct, frozen=True, kw_only=True):
    component: str
    name: str
    sentence: str
    because: str
    file: str
    line: int
    protects: str | None
    chokepoints: tuple[str, ...]
    via: str | None
    state: str
    lacks: tuple[str, ...]
    verdict: Verdict | None  # The worst of its checks. None: nothing enforces it.
    checks: tuple[Check, ...]

    @property
    def address(self) -> str:
        return f"{self.component}/{self.name}"

    @property
    def frozen(self) -> tuple[Place, ...]:
        return tuple(place for check in self.checks for place in check.frozen)

    @property
    def is_amiss(self) -> bool:
        return self.verdict in (Verdict.FAIL, Verdict.NOT_RUN)

    @property
    def has_lapsed(self) -> bool:
        return any(check.lapse for check in self.checks)

    @property
    def outcome(self) -> str:
        """Which of OUTCOMES it is counted as."""
        if self.verdict is None:
            return NOT_ENFORCED
        if self.is_amiss:
            return BROKEN if self.verdict is Verdict.FAIL else NOT_RUN
        if any(check.unrefuted for check in self.checks):
            return UNREFUTED
        return FROZEN if self.frozen else VERIFIED


def status_of(
    invariant: Invariant, fresh: Mapping[Key, Entry], recorded: Mapping[Key, Recorded]
) -> Status:
    keys = [(invariant.component, invariant.name, form) for form in invariant.forms]
    # An old verdict on a chokepoint says nothing about today's code.
    records = {
        key: recorded[key] for key in keys if key in recorded and key[2] == "totality oracle"
    }
    entries = {key: record.entry for key, record in records.items()}
    entries |= {key: fresh[key] for key in keys if key in fresh}
    checks = tuple(_check(key[2], entries.get(key), records.get(key)) for key in keys)
    form = invariant.chokepoint
    return Status(
        component=invariant.component,
        name=invariant.name,
        sentence=invariant.sentence,
        because=invariant.because,
        file=invariant.file,
        line=invariant.line,
        protects=form.protects.text if form else None,
        chokepoints=tuple(door.text for door in form.doors) if form else (),
        via=invariant.via or None,
        state=state_of(invariant, entries),
        lacks=lacks(invariant, entries),
        verdict=min((check.verdict for check in checks), key=_WORST_FIRST.index, default=None),
        checks=checks,
    )


def worst_first(statuses: Iterable[Status]) -> list[Status]:
    return sorted(statuses, key=lambda status: (*_WORST_FIRST, None).index(status.verdict))


def _check(form: str, entry: Entry | None, record: Recorded | None) -> Check:
    if entry is None:
        return Check(form, Verdict.NOT_RUN, f"No run of its {form} is recorded.")
    at = record.at if record else None
    places = entry.bypasses, entry.possible or (), entry.frozen or ()
    note = refutation_note(entry) if is_unrefuted(entry) else None
    return Check(form, entry.verdict, entry.reason, at, entry.grade, *places, note, entry.lapse)
