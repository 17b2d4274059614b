"""Brings the index's tables level with the files of records."""

import os
from collections.abc import Iterable
from pathlib import Path
from sqlite3 import Connection

import msgspec
from msgspec import Struct

from coherence.journal import paths
from coherence.journal.baselines import baseline_topic
from coherence.journal.database import SPAN, building, is_built, new_build, transaction
from coherence.journal.records import (
    DECODER,
    KINDS,
    Answer,
    Decision,
    Defect,
    Enactment,
    Lesson,
    Record,
)
from coherence.journal.shards import DECODING_ERRORS, Mark, Signature, damaged, read_shard
from coherence.journal.sources import Sources
from coherence.journal.stamp import now
from coherence.model.limits import RECORD

_NAMES = {kind: name for name, kind in KINDS.items()}
_SETTLING = {"escalation", "acknowledgement", "retraction", "order", "completion"}
# Escalations without a standing answer, and orders without a completion.
_UNSETTLED = """
    INSERT OR IGNORE INTO unsettled
    SELECT kind, id FROM records r WHERE kind = 'escalation' AND NOT EXISTS (
        SELECT 1 FROM records a
        WHERE a.topic = r.id AND a.kind IN ('acknowledgement', 'retraction')
        AND NOT EXISTS (SELECT 1 FROM records WHERE topic = a.id AND kind = 'retraction'))
    UNION ALL
    SELECT kind, id FROM records r WHERE kind = 'order'
    AND NOT EXISTS (SELECT 1 FROM records WHERE topic = r.id AND kind = 'completion')
"""


class _AnyKind(Struct):
    kind: str


def synchronise(db: Connection, root: Path, sources: Sources) -> None:
    if is_built(db) and _known(db) == sources.files():
        return
    with transaction(db):
        if is_built(db):
            known = _known(db)
            if known.keys() - sources.files().keys():
                sources.look()  # What seems gone may be new, and just taken in by another process.
            intake = _Intake(db, root, announces=True)
            intake.take(sources.files(), known)
        else:
            with building(db):
                intake = _Intake(db, root, announces=False)
                intake.take(sources.files(), {})
                db.execute("INSERT INTO build VALUES (?, ?)", new_build())
        if intake.unsettles:
            db.execute("DELETE FROM unsettled")
            db.execute(_UNSETTLED)


def _known(db: Connection) -> dict[str, Signature]:
    rows = db.execute("SELECT path, size, changed FROM files")
    return {path.decode(errors="surrogateescape"): (size, changed) for path, size, changed in rows}


class _Intake:
    def __init__(self, db: Connection, root: Path, announces: bool) -> None:
        self._db, self._root, self._announces = db, root, announces
        self._dropped: list[int] = []
        self._arrived: dict[tuple[str, str], None] = {}
        self.unsettles = False

    def take(self, files: dict[str, Signature], known: dict[str, Signature]) -> None:
        for path in known.keys() - files.keys():
            self._drop(path)
        for path in sorted(
            (p for p in files if files[p] != known.get(p)), key=lambda p: files[p][1]
        ):
            self._take_file(path, files[path])
        if self._dropped:
            for table in ("paths", "damage"):
                self._db.execute(
                    f"DELETE FROM {table} WHERE place / {SPAN} NOT IN (SELECT number FROM files)"
                )
        if self._arrived:
            in_order = sorted(self._arrived, key=lambda pair: pair[1])
            self._db.executemany("INSERT INTO arrivals (id, at) VALUES (?, ?)", in_order)
            self._db.execute("UPDATE build SET last_arrival = ?", (now(),))

    def _drop(self, path: str) -> None:
        query = "DELETE FROM files WHERE path = ? RETURNING number"
        ((number,),) = self._db.execute(query, (os.fsencode(path),)).fetchall()
        rows = f"FROM records WHERE place BETWEEN {number * SPAN} AND {(number + 1) * SPAN - 1}"
        self._db.execute(f"INSERT OR IGNORE INTO departed SELECT id, at {rows}")
        self._db.execute(f"DELETE {rows}")
        self._dropped.append(number)
        self.unsettles = True

    def _take_file(self, path: str, signature: Signature) -> None:
        db, name = self._db, os.fsencode(path)
        query = "SELECT number, records, read, checksum, lines FROM files WHERE path = ?"
        number, taken, *since = db.execute(query, (name,)).fetchone() or (0, 0)
        faults: list[tuple[int, Exception]] = []
        try:
            lines, mark, is_whole = read_shard(os.path.join(self._root, path), Mark(*since))
        except OSError as error:
            lines, mark, is_whole = [], Mark(), True
            faults += [] if isinstance(error, FileNotFoundError) else [(1, error)]
        if is_whole:
            if number:
                self._drop(path)
            query = "INSERT INTO files (path) VALUES (?) RETURNING number, records"
            ((number, taken),) = db.execute(query, (name,)).fetchall()
        found = _decode(lines, faults)
        db.execute(
            "UPDATE files SET (size, changed, read, checksum, lines, records) = (?, ?, ?, ?, ?, ?) "
            "WHERE number = ?",
            (*signature, *mark, taken + len(found), number),
        )
        if self._announces:
            self._note_arrivals(record for record, _ in found)
        is_here = not path.startswith("/")
        self._insert(found, number * SPAN + taken, is_here)
        for line, fault in faults if is_here else ():
            problem = msgspec.json.encode(damaged(name.decode(errors="replace"), line, fault))
            db.execute("INSERT INTO damage VALUES (?, ?)", (number * SPAN, problem))

    def _insert(self, found: list[tuple[Record, bytes]], first: int, is_here: bool) -> None:
        rows, named, here = [], [], int(is_here)
        for place, (record, body) in enumerate(found, first):
            topic, patterns = _links(record)
            kind = _NAMES[type(record)]
            rows.append((place, here, record.id, kind, record.at, record.session, topic, body))
            for pattern in map(paths.clean, patterns) if patterns and is_here else ():
                named.append((paths.anchor(pattern), place, pattern))
        sessions = [(session, first // SPAN) for session in {row[5] for row in rows}]
        self._db.executemany("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._db.executemany("INSERT OR IGNORE INTO paths VALUES (?, ?, ?)", named)
        self._db.executemany("INSERT OR IGNORE INTO sessions VALUES (?, ?)", sessions)
        self.unsettles = self.unsettles or any(row[3] in _SETTLING for row in rows)

    def _note_arrivals(self, records: Iterable[Record]) -> None:
        """A record arrives once, however often git takes it away and brings it back."""
        for record in records:
            seen = self._db.execute(
                "SELECT 1 FROM records WHERE id = ?1 AND at = ?2 "
                "UNION ALL SELECT 1 FROM departed WHERE id = ?1 AND at = ?2",
                (record.id, record.at),
            )
            if not seen.fetchall():
                self._arrived[record.id, record.at] = None


def _decode(
    lines: list[tuple[int, bytes]], faults: list[tuple[int, Exception]]
) -> list[tuple[Record, bytes]]:
    found = []
    for line, content in lines:
        try:
            RECORD.check(len(content))
            found.append((DECODER.decode(content), content))
        except DECODING_ERRORS as error:
            if not _is_of_unknown_kind(content):
                faults.append((line, error))
    return found


def _is_of_unknown_kind(content: bytes) -> bool:
    try:
        return msgspec.json.decode(content, type=_AnyKind).kind not in KINDS
    except DECODING_ERRORS:
        return False


def _links(record: Record) -> tuple[str | None, tuple[str, ...]]:
    """The record, practice or baseline that it follows up, and the paths that it is about."""
    if type(record) is Decision:
        return record.classifies.of if record.classifies else baseline_topic(record), record.about
    if isinstance(record, Answer):
        return record.of, ()
    if type(record) is Lesson:
        return None, record.about
    if type(record) is Defect:
        return None, record.files
    return record.practice if type(record) is Enactment else None, ()
