"""Checks totality oracles, and adds them to a report of the chokepoints."""

from pathlib import Path

from msgspec.structs import replace

from coherence.enforcement.report import Report, Result
from coherence.journal.runs import ORACLE, Entry
from coherence.journal.store import History
from coherence.oracles.discovery import read_suite
from coherence.oracles.execution import Tests
from coherence.oracles.outcomes import Outcome, not_run
from coherence.oracles.renames import history_of, key_of
from coherence.oracles.standing import fingerprint_of, with_refutation
from coherence.spec.model import Invariant
from coherence.spec.states import state_of

_NO_PLUGINS = "`via: [form] name` needs a plugin, and this version runs none. Name a test."


def with_oracles(root: Path, report: Report, each: bool, timeout: float) -> Report:
    suite, history, oracles = read_suite(root), history_of(root, report.oracles), report.oracles
    titles = [suite.locate(title) for title in dict.fromkeys(oracle.via for oracle in oracles)]
    is_delegating = bool(suite.config.plugins)
    own = [w for w in titles if w.files or not (is_delegating and w.title.startswith("["))]
    outcomes = {where.title: not_run(_NO_PLUGINS) for where in titles}
    outcomes |= Tests(suite, timeout).run(own, each)
    results = [*report.results]
    results += [_result(o, entry_of(root, o, outcomes[o.via], history)) for o in oracles]
    entries = history.latest_entries()
    entries |= {(r.entry.component, r.entry.name, r.entry.form): r.entry for r in results}
    states = {oracle.address: state_of(oracle, entries) for oracle in oracles}
    graded = (
        replace(r, entry=replace(r.entry, state=states.get(r.address, r.entry.state)))
        for r in results
    )
    unchecked = tuple(address for address in report.unchecked if address not in states)
    return replace(report, results=tuple(graded), unchecked=unchecked)


def entry_of(root: Path, oracle: Invariant, outcome: Outcome, history: History) -> Entry:
    record = history.refutations.get(key_of(oracle))
    files = outcome.files or (record.files if record else ())
    entry = Entry(
        component=oracle.component,
        name=oracle.name,
        form=ORACLE,
        verdict=outcome.verdict,
        refutation="missing",
        bypasses=(),
        test_references=0,
        files=files,
        latency=round(outcome.ms, 1),
        reason=outcome.reason,
        enforces=oracle.enforces,
        mode=outcome.mode,
        test_ms=round(outcome.ms, 1),
        fingerprint=fingerprint_of(root, oracle.via, files),
    )
    return with_refutation(entry, history, is_new=True)


def _result(oracle: Invariant, entry: Entry) -> Result:
    return Result(
        entry, oracle.address, oracle.file, oracle.line, oracle.because, oracle.over, oracle.via
    )
