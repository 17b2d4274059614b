"""Baselines: findings that are tolerated for now, kept as decisions.

Such a decision's `chose` is "<kind> baseline " and then JSON. Successive ones intersect, so a
baseline only shrinks, on any branch and after any merge, unless one of them is retracted.
"""

import operator
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from typing import Generic, NamedTuple, TypeVar

import msgspec

from coherence.journal.records import BASELINE_OPENING, Decision, Record, Retraction
from coherence.model.problems import InputError
from coherence.model.quoting import quoted

Shape = TypeVar("Shape")
Key = TypeVar("Key")


class Baseline(NamedTuple, Generic[Shape]):
    """One kind of baseline, and the shape of its JSON."""

    topic: str  # As in "lexicon baseline". `Index.answers` finds its standing records by this.
    shape: type[Shape]

    def chose(self, value: Shape) -> str:
        try:
            return f"{self.topic} {msgspec.json.encode(value).decode()}"
        except UnicodeEncodeError as error:
            name = quoted(error.object)
            raise InputError(f"Nothing was recorded: {name} is not UTF-8. Rename it.") from None

    def read(self, records: Iterable[Record]) -> dict[str, Shape]:
        """By id and oldest first, what those say that none of these records retracts."""
        records = sorted(records, key=lambda record: (record.at, record.id))
        retracted = {record.of for record in records if isinstance(record, Retraction)}
        found = {}
        for record in (r for r in records if isinstance(r, Decision) and r.id not in retracted):
            if baseline_topic(record) == self.topic:
                with suppress(msgspec.DecodeError):  # Then it is prose, and tolerates nothing.
                    text = record.chose.removeprefix(self.topic)
                    found[record.id] = msgspec.json.decode(text, type=self.shape)
        return found


def baseline_topic(record: Record) -> str | None:
    opening = BASELINE_OPENING.match(record.chose) if isinstance(record, Decision) else None
    return opening[1] if opening else None


def intersection(counts: Iterable[Counter[Key]]) -> Counter[Key]:
    """What every one of them tolerates. There must be at least one."""
    return reduce(operator.and_, counts)
