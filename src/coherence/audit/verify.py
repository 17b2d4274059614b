"""Finds the entries that were altered, and those that are missing."""

from pathlib import Path

from msgspec import Struct

from coherence.audit.entry import LOST_ENTRIES, LOST_HEAD, Link, digest
from coherence.audit.log import HEAD, read_head
from coherence.audit.reading import entries
from coherence.model.quoting import counted

_CUT = "The end of the log may have been cut off"


class Fault(Struct, frozen=True):
    seq: int
    what: str


class Verdict(Struct, frozen=True):
    ok: bool
    entries: int  # That were checked.
    head: str  # The last hash, which vouches for all before it.
    unwritten: int  # How many times the log could not be written.
    faults: tuple[Fault, ...]

    @property
    def sentence(self) -> str:
        size = counted(self.entries, "entry", "entries")
        if self.faults:
            return f"The chain is broken: {counted(len(self.faults), 'fault')} in {size}."
        gaps = f" It could not be written {counted(self.unwritten, 'time')}." * bool(self.unwritten)
        return f"The chain of {size} is whole.{gaps}" if self.entries else "The log is empty."


def verify(log: Path, kept: str = "", only_last: int = 0) -> Verdict:
    """`kept` is the start of a head that was noted earlier, and must still be in the chain."""
    head = read_head(log)  # First: a writer adds its entries before it moves the head.
    faults: list[Fault] = []
    last, count, unwritten, is_kept = Link(), 0, 0, not kept
    skipped = max(head.seq - only_last, 0) if head and only_last else 0
    for entry in entries(log, after=skipped - 1) if skipped else entries(log):
        previous, last = last, Link(entry.seq, entry.hash)
        if skipped and entry.seq == skipped:
            continue
        if entry.seq > (first := max(previous.seq, skipped) + 1):
            faults.append(_missing(first, entry.seq - 1))
        elif digest(entry, previous.hash) != entry.hash or (head and _differs(head, last)):
            faults.append(Fault(entry.seq, f"Entry {entry.seq} was altered."))
        if entry.rule == LOST_HEAD:
            faults.append(Fault(entry.seq, f"{_CUT} before entry {entry.seq}: {HEAD} was lost."))
        count, unwritten = count + 1, unwritten + (entry.rule == LOST_ENTRIES)
        is_kept = is_kept or entry.hash.startswith(kept)
    if head and head.seq > last.seq:
        faults.append(_missing(last.seq + 1, head.seq))
    if count and not (head or read_head(log)):
        faults.append(Fault(last.seq, f"{_CUT}: {HEAD} is missing or damaged."))
    if not is_kept:
        faults.append(Fault(0, f"No entry has the hash {kept}: the log was rewritten or cut."))
    return Verdict(not faults, count, last.hash, unwritten, tuple(faults))


def _differs(head: Link, link: Link) -> bool:
    return head.seq == link.seq and head.hash != link.hash


def _missing(first: int, last: int) -> Fault:
    which = f"Entry {first} is" if first == last else f"Entries {first} to {last} are"
    return Fault(first, f"{which} missing.")
