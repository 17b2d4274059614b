"""Which functions each oracle's test ran. Kept in the user's state folder, for each worktree."""

import hashlib
import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from coherence.journal.runs import Entry, Verdict
from coherence.journal.stamp import now
from coherence.journal.store import Key
from coherence.model.quoting import quoted
from coherence.oracles.renames import key_of
from coherence.spec.model import Invariant
from coherence.structure.cost.functions import Function, beginning, functions_of, running
from coherence.structure.cost.sources import Sources
from coherence.workspace.atomic import replace_file
from coherence.workspace.folders import state_folder
from coherence.workspace.git import head

Standing = Literal["current", "stale", "not run", "never"]


class Observation(Struct, frozen=True, kw_only=True):
    invariant: str  # Its address.
    via: str
    standing: Standing
    reason: str = ""  # Why it is not current.
    verdict: Verdict | None = None  # The test's, under coverage.
    at: str | None = None
    commit: str | None = None
    tests: tuple[str, ...] = ()  # The files that hold the test.
    ran: dict[str, list[Function]] = {}  # By file, without tests.
    loaded: dict[str, str] = {}  # The digest of each project file that the test's process loaded.

    @property
    def counts(self) -> bool:
        return self.standing == "current" and self.verdict is Verdict.PASS


def observe(
    root: Path, oracles: Sequence[Invariant], entries: Iterable[Entry], each: bool, timeout: float
) -> list[Observation]:
    """Runs their tests under coverage, and replaces what was kept of them.

    `entries` are those of a plain run. What could not run there is not waited for again.
    """
    from coherence.oracles.discovery import read_suite
    from coherence.oracles.observing import Trace, trace
    from coherence.oracles.outcomes import not_run

    began, suite, sources = time.time_ns(), read_suite(root), Sources(root)
    plain: dict[Key, Entry] = {(e.component, e.name, e.form): e for e in entries}
    traces = {
        oracle.via: Trace(not_run(entry.reason), {}, set())
        for oracle in oracles
        if (entry := plain[key_of(oracle)]).verdict is Verdict.NOT_RUN
        or (entry.verdict is Verdict.FAIL and not entry.files)
    }
    titles = dict.fromkeys(oracle.via for oracle in oracles if oracle.via not in traces)
    traces |= trace(suite, list(map(suite.locate, titles)), each, timeout)
    functions = cache(lambda path: functions_of(sources.parse(path)))
    digest = cache(partial(_digest, root, unchanged_since=began))
    for oracle in oracles:
        outcome, lines, loaded = traces[oracle.via]
        called = {
            path: (running if path.endswith(".py") else beginning)(functions(path), lines[path])
            for path in sorted(lines)
            if lines[path] and path in sources.code and not sources.is_test(path) and digest(path)
        }
        has_run = outcome.verdict is not Verdict.NOT_RUN
        observation = Observation(
            invariant=oracle.address,
            via=oracle.via,
            standing="current" if has_run else "not run",
            reason="" if has_run else outcome.reason,
            verdict=outcome.verdict,
            at=now(),
            commit=head(root),
            tests=outcome.files,
            ran={path: sorted(found) for path, found in called.items() if found},
            loaded={path: digest(path) for path in sorted(loaded & sources.tree.files)},
        )
        replace_file(_file(root, oracle), msgspec.msgpack.encode(observation))
    return read_observations(root, oracles)


def read_observations(root: Path, invariants: Iterable[Invariant]) -> list[Observation]:
    """One for each oracle, set against the files as they are now."""
    digest, found = cache(partial(_digest, root)), []
    for oracle in (each for each in invariants if each.via):
        kept = Observation(
            invariant=oracle.address, via=oracle.via, standing="never", reason="Never observed."
        )
        with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
            kept = msgspec.msgpack.decode(_file(root, oracle).read_bytes(), type=Observation)
        changed = next((p for p, was in kept.loaded.items() if not was or digest(p) != was), None)
        if changed:
            kept = replace(kept, standing="stale", reason=f"{quoted(changed)} has changed since.")
        found.append(replace(kept, invariant=oracle.address))
    return found


def _file(root: Path, oracle: Invariant) -> Path:
    """Named after the test, so that a renamed bullet keeps it and another `via:` does not."""
    name = hashlib.sha256(os.fsencode(f"{root}\0{oracle.via}")).hexdigest()[:32]
    return state_folder(root) / "observations" / name


def _digest(root: Path, path: str, unchanged_since: int | None = None) -> str:
    """Empty for a file that is gone, or that was edited while the tests ran."""
    with suppress(OSError), open(root / path, "rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()[:16]
        if unchanged_since is None or os.fstat(file.fileno()).st_ctime_ns < unchanged_since:
            return found
    return ""
