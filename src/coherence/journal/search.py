"""Full-text search. Records are made searchable when someone first searches."""

import re
from sqlite3 import Connection

from coherence.journal.database import SPAN, transaction
from coherence.model.problems import InputError

_FILES_AT_ONCE = 100  # A hook that needs the index waits for one batch at most.
_FILL = f"""
    INSERT INTO words (rowid, text)
    SELECT place, (
        SELECT group_concat(atom, ' ') FROM json_tree(CAST(body AS TEXT)) WHERE type = 'text'
        AND fullkey NOT IN ('$.kind', '$.at', '$.session', '$.agent', '$.commit', '$.binding'))
    FROM files JOIN records
    ON place >= number * {SPAN} + searchable AND place < number * {SPAN} + records
    WHERE number = ? AND here AND json_valid(CAST(body AS TEXT))
"""


def fill(db: Connection) -> None:
    behind = f"SELECT number FROM files WHERE searchable < records LIMIT {_FILES_AT_ONCE}"
    while db.execute(behind).fetchall():
        with transaction(db):
            files = db.execute(behind).fetchall()
            db.executemany(_FILL, files)
            db.executemany("UPDATE files SET searchable = records WHERE number = ?", files)


def expression(words: str) -> str:
    """All of the words. Only a "quoted phrase" and a closing * mean anything but themselves."""
    terms = []
    for phrase, word in re.findall(r'"([^"]*)"|([^\s"]+)', words.encode(errors="replace").decode()):
        if any(map(str.isalnum, phrase or word)):
            terms.append(f'"{phrase or word}"{"*" * word.endswith("*")}'.replace("\0", " "))
    if not terms:
        raise InputError("There is nothing to search for. Give at least one word.")
    return " ".join(terms)
