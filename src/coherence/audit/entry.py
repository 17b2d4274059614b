"""One decision, and the hash that ties it to the one before."""

import hashlib
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

ALLOWED, DENIED = "allowed", "denied"  # A tool call.
GRANTED, REVOKED = "granted", "revoked"  # A pass or an exception.
LOST = "lost"  # The log's own word that it lacks something.
DECISIONS = (ALLOWED, DENIED, GRANTED, REVOKED, LOST)
LOST_HEAD, LOST_ENTRIES = "audit.head", "audit.unwritten"


class Entry(Struct, frozen=True):
    """The fields are the table's columns, in order. All but the last are hashed."""

    seq: int = 0
    at: str = ""
    decision: str = ""
    rule: str = ""  # What objected, even if the call was let through.
    waiver: str = ""  # Why it was: "pass <id>", "exception", "note" or "pause".
    tool: str = ""
    subject: str = ""  # The command or the files, with secrets masked.
    score: int | None = None  # The trust score of what a write would leave.
    host: str = ""
    session: str = ""
    actor: str = ""  # The session, or its subagent.
    agent: str = ""
    call: str = ""
    folder: str = ""
    hash: str = ""


FIELDS = Entry.__struct_fields__


class Link(NamedTuple):
    seq: int = 0
    hash: str = ""


def digest(entry: Entry, previous: str) -> str:
    return hashlib.sha256(msgspec.json.encode([previous, *astuple(entry)[:-1]])).hexdigest()
