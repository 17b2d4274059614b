"""The journal's records. Kinds and fields that are not named here are skipped, never refused."""

import hashlib
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from coherence.journal.shards import DECODING_ERRORS, append, read_store
from coherence.journal.stamp import Stamp
from coherence.model.problems import Problem


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    id: str
    at: str
    session: str
    agent: str
    commit: str | None
    dirty: bool
    binding: str | None = None


class Decision(Record, frozen=True, kw_only=True, tag="decision"):
    chose: str
    over: tuple[str, ...] | str = ()  # The string "none": nothing was rejected.
    because: str


class Retraction(Record, frozen=True, kw_only=True, tag="retraction"):
    of: str
    because: str


class Escalation(Record, frozen=True, kw_only=True, tag="escalation"):
    what: str
    because: str
    human: str | None = None


class Acknowledgement(Record, frozen=True, kw_only=True, tag="acknowledgement"):
    of: str
    because: str


_KINDS: dict[object, type[Record]] = {
    kind.__struct_config__.tag: kind for kind in (Decision, Retraction, Escalation, Acknowledgement)
}
Kind = TypeVar("Kind", bound=Record)


class _AnyKind(Struct):
    kind: str


class Journal(Struct, frozen=True):
    records: tuple[Record, ...]  # Oldest first.
    damage: tuple[Problem, ...]

    def standing(self, kind: type[Kind]) -> list[Kind]:
        """The records of one kind that nobody has retracted."""
        retracted = {record.of for record in self.records if isinstance(record, Retraction)}
        return [r for r in self.records if isinstance(r, kind) and r.id not in retracted]


def record_id(prefix: str, stamp: Stamp, *texts: str) -> str:
    text = "\n".join((stamp.session, stamp.at, *texts))
    return f"{prefix}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"


def append_record(root: Path, record: Record) -> None:
    append(root, "journal", record.session, record.commit, record)


def read_journal(root: Path) -> Journal:
    records: list[Record] = []
    damage: list[Problem] = []
    for stored in read_store(root, "journal", damage):
        try:
            if kind := _KINDS.get(msgspec.json.decode(stored.content, type=_AnyKind).kind):
                records.append(msgspec.json.decode(stored.content, type=kind))
        except DECODING_ERRORS as error:
            damage.append(stored.damage(error))
    return Journal(tuple(sorted(records, key=lambda r: (r.at, r.id))), tuple(damage))
