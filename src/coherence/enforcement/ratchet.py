"""Takes fixed bypasses out of the baseline, so that they cannot come back."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from coherence.enforcement.baseline import BYPASSES, Freeze, Frozen
from coherence.enforcement.freezing import freeze, still_needed
from coherence.enforcement.report import Result
from coherence.journal.records import Decision
from coherence.journal.runs import Verdict
from coherence.spec.model import Invariant

if TYPE_CHECKING:
    from coherence.journal.writer import Writer


def shrunk(
    results: Iterable[Result],
    rules: Iterable[Invariant],
    baselines: Mapping[str, Frozen],
    is_unsearched: Callable[[str], bool],
) -> Iterator[Freeze]:
    """Only for a rule that holds: in a broken one, a frozen site may be half way to its fix."""
    by_address = {rule.address: rule for rule in rules}
    for result in results:
        baseline = baselines.get(result.address)
        if baseline and result.entry.verdict is Verdict.PASS:
            unsearched = set(filter(is_unsearched, {file for file, _ in baseline.counts}))
            if (needed := still_needed(result, baseline, unsearched)) != baseline.counts:
                yield freeze(by_address[result.address], needed, result.frozen)


def record_shrunk(writer: "Writer", freezes: Iterable[Freeze]) -> list[Decision]:
    because = "Bypasses were fixed, and may not come back."
    return [writer.write(Decision, chose=BYPASSES.chose(each), because=because) for each in freezes]
