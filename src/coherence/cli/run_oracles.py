"""The part of `coherence run` that runs tests and other checkers, in the caller's process."""

from pathlib import Path

from msgspec.structs import replace

from coherence.checkers.grading import with_checkers
from coherence.enforcement.report import Report
from coherence.journal.runs import Instrument


def check_forms(
    root: Path,
    names: tuple[str, ...],
    form: str | None,
    each: bool,
    timeout: float,
    chokepoints: Report,
    tries_checkers: bool = True,
) -> Report:
    report = _without_chokepoints(root, names) if form == "totality-oracle" else chokepoints
    report = with_checkers(root, report, timeout) if tries_checkers else report
    if not report.oracles:
        return report
    if form == "chokepoint":  # The tests were left out on purpose, so nothing is amiss with them.
        tested = {oracle.address for oracle in report.oracles if report.results}
        return replace(report, unchecked=tuple(a for a in report.unchecked if a not in tested))
    from coherence.oracles.check import with_oracles  # Most runs need no parser here.

    return with_oracles(root, report, each, timeout)


def _without_chokepoints(root: Path, names: tuple[str, ...]) -> Report:
    from coherence.cli.query_common import read_specs
    from coherence.spec.select import select

    specs = read_specs(root)
    oracles = tuple(invariant for invariant in select(specs.invariants, names) if invariant.via)
    return Report((), specs.problems, Instrument("none", "none"), oracles=oracles)
