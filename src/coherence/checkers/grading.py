"""Asks other checkers about the rules that so far only Coherence keeps. Start here."""

from collections import defaultdict
from pathlib import Path

from msgspec.structs import replace

from coherence.checkers.settings import FILES, may_guard, settings_over
from coherence.enforcement.report import Report, Result


def with_checkers(root: Path, report: Report, timeout: float) -> Report:
    """It changes grades and never a verdict, which rests on our own search."""
    results = {result.address: result for result in report.results}
    for name in FILES:
        governed: dict[Path, list[Result]] = defaultdict(list)
        for result in filter(_is_open, results.values()):
            thing = result.targets[0]
            settings = settings_over(name, root / thing.path, root)
            if settings and may_guard(name, settings, root / thing.path, thing.word):
                governed[settings].append(result)
        for settings, rules in governed.items():
            from coherence.checkers.witness import witness  # Most projects have no checker.

            results |= {r.address: r for r in witness(root, name, settings, rules, timeout)}
    return replace(report, results=tuple(results[result.address] for result in report.results))


def _is_open(result: Result) -> bool:
    return (result.entry.grade, result.entry.language) == ("reference-choked", "python")
