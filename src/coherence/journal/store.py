"""Records runs, and reads back where each invariant stands."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import msgspec
from msgspec import Raw, Struct

from coherence.journal.runs import Entry, Form, Run
from coherence.journal.shards import DECODING_ERRORS, Stored, append, read_store
from coherence.model.problems import Problem

Key = tuple[str, str, str]  # Component, name, form.


class Recorded(Struct, frozen=True):
    """An entry, with the time and commit of its run."""

    entry: Entry
    at: str
    commit: str | None

    @property
    def key(self) -> Key:
        return self.entry.component, self.entry.name, self.entry.form


class History(Struct, frozen=True):
    entries: tuple[Recorded, ...]  # Oldest first.
    damage: tuple[Problem, ...]

    def latest(self) -> dict[Key, Recorded]:
        return {recorded.key: recorded for recorded in self.entries}

    def latest_entries(self) -> dict[Key, Entry]:
        return {recorded.key: recorded.entry for recorded in self.entries}


class _StoredRun(Struct):
    at: str
    kind: str | None = None  # A run has none. Refutations, and kinds unknown here, do.
    commit: str | None = None
    invariants: list[Raw] | None = None


class _AnyForm(Struct):
    form: str


def append_run(root: Path, run: Run) -> None:
    append(root, "runs", run.session, run.commit, run)


def latest_entries(root: Path) -> dict[Key, Entry]:
    return read_history(root).latest_entries()


def read_history(root: Path) -> History:
    entries: list[Recorded] = []
    damage: list[Problem] = []
    for stored in read_store(root, "runs", damage):
        try:
            entries += _entries(stored)
        except DECODING_ERRORS as error:
            damage.append(stored.damage(error))
    return History(tuple(sorted(entries, key=lambda recorded: recorded.at)), tuple(damage))


def _entries(stored: Stored) -> list[Recorded]:
    run = msgspec.json.decode(stored.content, type=_StoredRun)
    if run.kind is not None:
        return []
    if run.invariants is None:
        raise msgspec.ValidationError("a run lists its `invariants`")
    return [Recorded(entry, run.at, run.commit) for entry in _of_known_form(run.invariants)]


def _of_known_form(entries: list[Raw]) -> Iterator[Entry]:
    for raw in entries:
        try:
            yield msgspec.json.decode(raw, type=Entry)
        except msgspec.ValidationError:
            if msgspec.json.decode(raw, type=_AnyForm).form in get_args(Form):
                raise
