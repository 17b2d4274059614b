"""Records by order of arrival, which no clock decides."""

from sqlite3 import Connection
from typing import NamedTuple

from coherence.journal.database import SPAN, transaction
from coherence.journal.records import DECODER, KINDS, Record

_IS_OPEN = "id IN (SELECT id FROM unsettled WHERE kind = 'escalation')"
_BY_NUMBER = f"""
    SELECT min(place), {_IS_OPEN} FROM arrivals a JOIN records USING (id, at)
    WHERE number > :number AND session IS NOT :session GROUP BY number ORDER BY number
"""
# The numbers of another build mean nothing in this one, so there only the time is left. A file
# that has not changed since then holds nothing new, whatever its writer's clock said.
_BY_TIME = f"""
    SELECT min(place), {_IS_OPEN} FROM records JOIN files ON number = place / {SPAN}
    WHERE kind IN {tuple(KINDS)} AND at > :at AND session IS NOT :session
    AND strftime('%Y-%m-%dT%H:%M:%fZ', changed / 1e9 + 0.02, 'unixepoch') > :at
    GROUP BY at, id ORDER BY at, id
"""


class Arrivals(NamedTuple):
    records: list[Record]  # In order of arrival. Over the limit: open escalations, then the last.
    total: int
    position: str  # Past all of them, those over the limit too.


def position(db: Connection) -> str:
    query = "SELECT name, (SELECT ifnull(max(number), 0) FROM arrivals), last_arrival FROM build"
    return "~".join(map(str, db.execute(query).fetchall()[0]))


def arrived_after(db: Connection, since: str, not_by: str | None, limit: int) -> Arrivals:
    with transaction(db, "DEFERRED"):
        present = position(db)
        if since == present or since.count("~") != 2:
            return Arrivals([], 0, present)
        build, number, at = since.split("~")
        query = _BY_NUMBER if present.startswith(f"{build}~") else _BY_TIME
        found = db.execute(query, {"number": int(number), "at": at, "session": not_by}).fetchall()
        kept = sorted(range(len(found)), key=lambda n: (found[n][1], n), reverse=True)[:limit]
        body = "SELECT body FROM records WHERE place = ?"
        bodies = [db.execute(body, found[n][:1]).fetchall()[0][0] for n in sorted(kept)]
    return Arrivals(list(map(DECODER.decode, bodies)), len(found), present)
