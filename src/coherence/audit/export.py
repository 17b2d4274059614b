"""Entries as JSON Lines and as CSV."""

import csv
import re
from collections.abc import Callable, Iterable
from typing import TextIO

import msgspec
from msgspec.structs import astuple

from coherence.audit.entry import FIELDS, Entry

# Where a cell could begin: some locales split at a semicolon or a tab, whatever the quotes say.
_FORMULA = re.compile(r"""(^|[;\t\n])(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")


def as_jsonl(entries: Iterable[Entry], out: TextIO) -> None:
    out.writelines(f"{msgspec.json.encode(entry).decode()}\n" for entry in entries)


def as_csv(entries: Iterable[Entry], out: TextIO) -> None:
    writer = csv.writer(out)
    writer.writerow(FIELDS)
    writer.writerows(map(_cell, astuple(entry)) for entry in entries)


def _cell(value: object) -> object:
    return _FORMULA.sub(r"\1'", value) if isinstance(value, str) else value


FORMATS: dict[str, Callable[[Iterable[Entry], TextIO], None]] = {"jsonl": as_jsonl, "csv": as_csv}
