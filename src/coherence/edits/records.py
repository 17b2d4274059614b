"""What a team shares of its edits: the component IDs that were given out, and a history."""

from pathlib import Path

import msgspec
from msgspec import Struct

from coherence.model.problems import InputError
from coherence.workspace.root import RECORDS_FOLDER

FOLDER = f"{RECORDS_FOLDER}/edits"


class Record(Struct, frozen=True):
    id: str
    at: str
    request: str
    scope: str
    files: tuple[str, ...]
    ids: tuple[str, ...] = ()  # First seen in this edit.


def path_of(edit: str) -> str:
    """A file for each, so that branches merge without conflict."""
    return f"{FOLDER}/{edit}.json"


def as_bytes(record: Record) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record)) + b"\n"


def read_records(root: Path) -> list[Record]:
    """Oldest first."""
    records = []
    for file in (root / FOLDER).glob("*.json"):
        try:
            records.append(msgspec.json.decode(file.read_text("utf-8-sig"), type=Record))
        except (msgspec.DecodeError, UnicodeError) as error:
            raise InputError(
                f"{FOLDER}/{file.name} cannot be read ({error}). Restore it from git: it says "
                "which component IDs are taken."
            ) from error
    return sorted(records, key=lambda record: (record.at, record.id))
