"""What the questions about invariants share: a check that is made now, and its wording."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from coherence.cli.run_output import label
from coherence.daemon.calls import request_run
from coherence.journal.runs import Entry, Verdict
from coherence.journal.store import Key
from coherence.model.quoting import counted, frozen_count, one_line
from coherence.oracles.renames import history_of
from coherence.oracles.standing import latest_now
from coherence.spec.load import load_specs
from coherence.spec.model import Invariant, Specs
from coherence.spec.status import OUTCOMES, Status, status_of
from coherence.workspace.config import load_config
from coherence.workspace.listing import Exclusions, list_files

_SHOWN = 10  # Places under one invariant.


class Checked(NamedTuple):
    statuses: dict[Invariant, Status]
    entries: dict[Key, Entry]


def read_specs(root: Path) -> Specs:
    config, problems = load_config(root)
    specs = load_specs(root, config, list_files(root, Exclusions(root, config.ignore)))
    return replace(specs, problems=(*problems, *specs.problems))


def check_now(
    root: Path, invariants: Sequence[Invariant], callers_in: Sequence[str] = ()
) -> Checked:
    """Records nothing. Tests are not run: their verdicts come from the records."""
    entries: dict[Key, Entry] = {}
    if addresses := [invariant.address for invariant in invariants if invariant.is_searched]:
        report = request_run(root, addresses, callers_in=callers_in)
        for result in report.results:
            entry = result.entry
            calls = (s for of in report.callers if of.invariant == result.address for s in of.sites)
            sites = (*(entry.sites or ()), *calls)
            entries[entry.component, entry.name, entry.form] = replace(entry, sites=sites)
    oracles = [each for each in invariants if each.via]
    recorded = latest_now(root, oracles, history_of(root, oracles)) if oracles else {}
    return Checked({each: status_of(each, entries, recorded) for each in invariants}, entries)


def headline(status: Status) -> str:
    verdict = label(status.verdict, status.frozen) if status.verdict else f"{'-':<7}"
    notes = [f"{status.state}, lacks {', '.join(status.lacks)}"] if status.lacks else []
    notes += [frozen_count(status.frozen)] if status.frozen else []
    notes += [f"test recorded {one_line(c.recorded_at)}" for c in status.checks if c.recorded_at]
    return f"{verdict}  {one_line(status.address)}" + (f" ({'; '.join(notes)})" if notes else "")


def findings(status: Status) -> Iterator[str]:
    for check in status.checks:
        if check.verdict is not Verdict.PASS and not check.bypasses:
            yield f"  {one_line(status.file)}:{status.line}: {one_line(check.reason, 600)}"
        if check.unrefuted:
            yield f"  {one_line(status.file)}:{status.line}: {check.unrefuted}"
        for places, what in ((check.bypasses, "bypass"), (check.possible, "possible bypass")):
            for place in places[:_SHOWN]:
                yield f"  {one_line(place.file)}:{place.line}: {what} in {one_line(place.symbol)}"
            if len(places) > _SHOWN:
                yield f"  and {len(places) - _SHOWN} more; --json lists them"


def rule(status: Status) -> Iterator[str]:
    yield f"  {one_line(status.sentence, 600)}"
    if status.protects:
        doors = one_line(" or ".join(status.chokepoints))
        yield f"  Reach {one_line(status.protects)} only through {doors}."
    if status.via:
        yield f"  Tested by {one_line(status.via)}."
    if status.because:
        yield f"  Why: {one_line(status.because, 600)}"


def tally(statuses: Collection[Status]) -> str:
    counts = Counter(status.outcome for status in statuses)
    return ", ".join(f"{counts[outcome]} {outcome}" for outcome in OUTCOMES if counts[outcome])


def problems_note(specs: Specs) -> Iterator[str]:
    if specs.problems:
        count = counted(len(specs.problems), "problem")
        yield f"The specs have {count}, so this may be incomplete. See `coherence spec --check`."
