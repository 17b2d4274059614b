"""A review, in terms that every format can show."""

from typing import NamedTuple

from msgspec import Struct

from coherence.journal.runs import Verdict

NOT_RUN = "notRun"  # The key of the section for what could not be checked.


class Item(Struct, frozen=True, kw_only=True, omit_defaults=True):
    message: str  # One line. Project text in it has been through `quoting`.
    fails: bool
    file: str | None = None
    line: int | None = None
    invariant: str | None = None
    symbol: str | None = None
    id: str | None = None  # Of a weakening or a record.
    approved: bool | None = None
    notes: tuple[str, ...] = ()  # Further lines: the code, why, and the next step.


class Section(NamedTuple):
    key: str
    title: str
    items: list[Item]
    is_alert: bool  # Its items are faults, if perhaps accepted ones, and point at today's files.


class Review(NamedTuple):
    base: str  # As it was named.
    commit: str | None  # What was compared. None: the base was not found.
    sections: list[Section]
    folder: str = "."  # Where the items' paths start, from the top of the repository.

    @property
    def verdict(self) -> Verdict:
        failing = {section.key for section in self.sections for i in section.items if i.fails}
        if failing - {NOT_RUN}:
            return Verdict.FAIL
        return Verdict.NOT_RUN if failing else Verdict.PASS

    @property
    def filled(self) -> list[Section]:
        return [section for section in self.sections if section.items]
