"""Whether an oracle's refutation still speaks for its test as the test is written now."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from coherence.journal.runs import Entry, Verdict
from coherence.journal.store import History, Key, Recorded
from coherence.oracles.renames import key_of
from coherence.oracles.titles import function_of
from coherence.spec.model import Invariant
from coherence.spec.states import LAPSED, VACUOUS


def fingerprint_of(root: Path, via: str, files: Iterable[str]) -> str | None:
    """None if no file is known to hold the test."""
    # Only a project with oracles should wait for the parsers.
    from coherence.oracles.definitions import digest, file_fingerprint, find_definition

    prints = []
    for path in files:
        with suppress(OSError):
            content = (root / path).read_bytes()
            definition = find_definition(via, path, content)
            prints.append(definition.fingerprint if definition else file_fingerprint(path, content))
    return digest(sorted(prints)) if prints else None


def with_refutation(entry: Entry, history: History, is_new: bool) -> Entry:
    """Witnessed: this very test went red, and has passed since. A new entry is such a pass."""
    key = entry.component, entry.name, entry.form
    record = history.refutations.get(key)
    entry = replace(entry, refutation="missing", lapse=None)
    if record is None:
        return entry
    passes = history.passes.get(key, {})
    since = sorted((at, text) for text, at in passes.items() if at >= record.at)
    seen = [text for _, text in since if text]
    # A record without a fingerprint speaks for the text that was first seen to pass after it.
    refuted = record.fingerprint or (seen[0] if seen else entry.fingerprint)
    if refuted != entry.fingerprint:
        return replace(entry, lapse=LAPSED)
    if record.verdict is Verdict.PASS:
        if entry.verdict is Verdict.PASS:
            reason = "It passes even with its kept break, so it is vacuous. Restore its assertions."
            entry = replace(entry, verdict=Verdict.NOT_RUN, reason=reason)
        return replace(entry, lapse=VACUOUS)
    has_passed = any(text in (refuted, "") for _, text in since)
    if record.restored or has_passed or (is_new and entry.verdict is Verdict.PASS):
        return replace(entry, refutation="witnessed")
    return entry


def latest_now(
    root: Path, invariants: Iterable[Invariant], history: History
) -> dict[Key, Recorded]:
    """The recorded verdicts, with each oracle's refutation set against today's test."""
    latest = history.latest()
    for invariant in invariants:
        recorded = latest.get(key := key_of(invariant))
        if not invariant.via or recorded is None:
            continue
        entry = recorded.entry
        titles = [mark for mark in entry.enforces or () if str(mark).startswith("via ")]
        if titles and f"via {invariant.via}" not in titles:
            del latest[key]  # It is another test's verdict.
        elif entry.fingerprint:
            files = _files_now(root, invariant.via, entry.files)
            text = fingerprint_of(root, invariant.via, files)
            entry = replace(entry, files=files, fingerprint=text)
            latest[key] = replace(recorded, entry=with_refutation(entry, history, is_new=False))
    return latest


def _files_now(root: Path, via: str, recorded: tuple[str, ...]) -> tuple[str, ...]:
    """A test that has left its file is looked for, because a move is no lapse."""
    word = b"".join(re.findall(rb"\w+", function_of(via).encode())[-1:])
    with suppress(OSError):
        if all(word in (root / path).read_bytes() for path in recorded):
            return recorded
    from coherence.oracles.discovery import read_suite

    found = read_suite(root).locate(via).files
    return found or tuple(path for path in recorded if (root / path).is_file())


def entries_now(root: Path, invariants: Iterable[Invariant], history: History) -> dict[Key, Entry]:
    return {key: each.entry for key, each in latest_now(root, invariants, history).items()}
