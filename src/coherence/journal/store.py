"""Records runs, and reads back where each invariant stands."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import get_args
from zlib import crc32

import msgspec
from msgspec import Raw, Struct

from coherence.journal.cache import cache_file
from coherence.journal.runs import ORACLE, Entry, Form, Refutation, Run, Verdict
from coherence.journal.shards import (
    DECODING_ERRORS,
    Mark,
    Signature,
    append,
    damaged,
    list_shards,
    read_shard,
)
from coherence.model.limits import RECORD
from coherence.model.problems import Problem
from coherence.workspace.atomic import replace_file
from coherence.workspace.root import RECORDS_FOLDER
from coherence.workspace.sealed import read_sealed, sealed

Key = tuple[str, str, str]  # Component, name, form.

_FOLDER = f"{RECORDS_FOLDER}/runs"
_WORTH_CACHING = 100_000  # Bytes of runs.


class Recorded(Struct, frozen=True):
    """An entry, with the time and commit of its run."""

    entry: Entry
    at: str
    commit: str | None

    @property
    def key(self) -> Key:
        return self.entry.component, self.entry.name, self.entry.form


class Graded(Recorded, frozen=True):
    beside: frozenset[tuple[str, str]]  # The component and name of each entry of its run.


class History(Struct):
    """What is left of all the runs once each has replaced those before it."""

    recorded: dict[Key, Recorded] = {}
    graded: dict[tuple[Key, str], Graded] = {}  # The last time that each was given each state.
    refutations: dict[Key, Refutation] = {}
    passes: dict[Key, dict[str, str]] = {}  # When an oracle last passed, by its test's fingerprint.
    damage: tuple[Problem, ...] = ()
    read: dict[str, tuple[Signature, Mark]] = {}  # By file name.

    def latest(self) -> dict[Key, Recorded]:
        return dict(self.recorded)

    def latest_entries(self) -> dict[Key, Entry]:
        return {key: recorded.entry for key, recorded in self.recorded.items()}


class BoundRun(Struct, frozen=True):
    at: str
    session: str
    agent: str
    verdicts: dict[str, int]  # How many entries had each.


class _StoredRun(Struct):
    at: str
    session: str = ""
    agent: str = ""
    work: str | None = None
    kind: str | None = None  # A run has none. Refutations, and kinds unknown here, do.
    commit: str | None = None
    invariants: list[Raw] | None = None


class _AnyForm(Struct):
    form: str


def append_run(root: Path, run: Run | Refutation) -> None:
    append(root, "runs", run.session, run.commit, run)


def latest_entries(root: Path) -> dict[Key, Entry]:
    return read_history(root).latest_entries()


def bound_runs(root: Path, work: str) -> list[BoundRun]:
    """Oldest first."""
    naming = {content for content in _stored(root) if work.encode() in content}
    found = (_bound_run(content, work) for content in sorted(naming))
    return sorted(filter(None, found), key=lambda run: run.at)


def entries_since(root: Path, at: str) -> list[tuple[str, Entry]]:
    """Each entry of each run from then on, with its run's time. Oldest first."""
    found = []
    for content in _stored(root):
        with suppress(*DECODING_ERRORS):  # `read_history` reports the damage.
            run = msgspec.json.decode(content, type=_StoredRun)
            if run.at >= at and run.invariants:
                found += [(run.at, entry) for entry in _of_known_form(run.invariants)]
    return sorted(found, key=lambda pair: pair[0])


def _stored(root: Path) -> Iterator[bytes]:
    for name in list_shards(f"{root}/{_FOLDER}"):
        with suppress(OSError):
            for _, content in read_shard(f"{root}/{_FOLDER}/{name}", Mark()).records:
                yield content


def _bound_run(content: bytes, work: str) -> BoundRun | None:
    with suppress(*DECODING_ERRORS):  # `read_history` reports the damage.
        run = msgspec.json.decode(content, type=_StoredRun)
        if run.work == work and run.invariants:
            verdicts = Counter(entry.verdict.value for entry in _of_known_form(run.invariants))
            return BoundRun(run.at, run.session, run.agent, dict(verdicts))
    return None


def read_history(root: Path) -> History:
    """Reads only the runs that were appended since the cached summary."""
    shards = list_shards(f"{root}/{_FOLDER}")
    is_large = sum(size for size, _ in shards.values()) > _WORTH_CACHING
    # An entry that gains a field must be read again from its run.
    cache = cache_file(root, f"runs-{crc32(repr(Entry.__struct_fields__).encode()):x}")
    history = (read_sealed(cache, History) if is_large else None) or History()
    if {name: found for name, (found, _) in history.read.items()} == shards:
        return history
    while not _extend(history, root, shards):
        history = History()
    if is_large:
        with suppress(OSError):  # A sandbox may keep us from the cache.
            replace_file(cache, sealed(history))
    return history


def _extend(history: History, root: Path, shards: dict[str, Signature]) -> bool:
    """False if a file that was read has been removed or rewritten."""
    if history.read.keys() - shards.keys():
        return False
    for name, found in sorted(shards.items()):
        was, mark = history.read.get(name, (None, Mark()))
        if was == found:
            continue
        file = f"{_FOLDER}/{name}"
        try:
            records, mark, is_whole = read_shard(f"{root}/{file}", mark)
        except OSError as error:
            records, is_whole = [], True
            history.damage += (damaged(file, 1, error),)
        if was and is_whole:
            return False
        history.read[name] = found, mark
        for line, content in records:
            try:
                RECORD.check(len(content))
                _add_run(history, content)
            except DECODING_ERRORS as error:
                history.damage += (damaged(file, line, error),)
    return True


def _add_run(history: History, content: bytes) -> None:
    run = msgspec.json.decode(content, type=_StoredRun)
    if run.kind in ("refutation", "replay"):
        _add_refutation(history, content)
    if run.kind is not None:
        return
    if run.invariants is None:
        raise msgspec.ValidationError("a run lists its `invariants`")
    entries = list(_of_known_form(run.invariants))
    beside = frozenset((entry.component, entry.name) for entry in entries)
    for entry in entries:
        key = entry.component, entry.name, entry.form
        if run.at >= getattr(history.recorded.get(key), "at", ""):
            history.recorded[key] = Recorded(entry, run.at, run.commit)
        if entry.form == ORACLE and entry.verdict is Verdict.PASS:
            passes, text = history.passes.setdefault(key, {}), entry.fingerprint or ""
            passes[text] = max(run.at, passes.get(text, ""))
        if entry.state and run.at >= getattr(history.graded.get((key, entry.state)), "at", ""):
            brief = msgspec.structs.replace(entry, sites=None)
            history.graded[key, entry.state] = Graded(brief, run.at, run.commit, beside)


def _add_refutation(history: History, content: bytes) -> None:
    with suppress(msgspec.ValidationError):  # One that lacks a field proves nothing.
        record = msgspec.json.decode(content, type=Refutation)
        key = record.component, record.name, record.form
        if record.at >= getattr(history.refutations.get(key), "at", ""):
            history.refutations[key] = record


def _of_known_form(entries: list[Raw]) -> Iterator[Entry]:
    for raw in entries:
        try:
            yield msgspec.json.decode(raw, type=Entry)
        except msgspec.ValidationError:
            if msgspec.json.decode(raw, type=_AnyForm).form in get_args(Form):
                raise
