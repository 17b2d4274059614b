"""What a stretch of the log adds up to. Days are the reader's own."""

from datetime import date, datetime, time, timedelta
from pathlib import Path

from msgspec import Struct

from coherence.audit.entry import ALLOWED, DENIED
from coherence.audit.reading import Filter, ask
from coherence.journal.stamp import timestamp
from coherence.model.quoting import counted

WEEK = 7
_SUMS = (
    f"count(DISTINCT session), count(*), count(nullif(decision = '{DENIED}', 0)), "
    f"count(nullif(decision = '{ALLOWED}' AND rule != '', 0)), CAST(round(avg(score)) AS INTEGER)"
)


class Tally(Struct, frozen=True):
    sessions: int = 0
    calls: int = 0
    denied: int = 0
    waived: int = 0  # Let through over an objection.
    score: int | None = None  # The mean of the writes'.

    def __str__(self) -> str:
        parts = [counted(self.sessions, "session"), counted(self.calls, "call")]
        parts += [f"{self.denied} denied", *[f"{self.waived} let through"] * bool(self.waived)]
        return ", ".join(parts + [f"mean score {self.score}"] * (self.score is not None))


class Session(Struct, frozen=True):
    session: str
    host: str
    first: str
    last: str
    tally: Tally


class RuleCount(Struct, frozen=True):
    rule: str
    denied: int
    waived: int


class Day(Struct, frozen=True):
    day: str
    tally: Tally


class Week(Struct, frozen=True):
    """The last seven days, today among them, and the seven before."""

    now: Tally
    before: Tally
    days: list[Day]
    rules: list[RuleCount]


def midnight(days_ago: int = 0) -> str:
    return timestamp(datetime.combine(date.today() - timedelta(days_ago), time()))


def tally(log: Path, only: Filter) -> Tally:
    where, values = _calls(only)
    rows = ask(log, f"SELECT {_SUMS} FROM audit WHERE {where}", *values)
    return Tally(*rows[0]) if rows else Tally()


def sessions(log: Path, only: Filter) -> list[Session]:
    """The latest first."""
    where, values = _calls(only)
    query = (
        f"SELECT session, host, min(at), max(at), {_SUMS} FROM audit WHERE {where} "
        "GROUP BY session, host ORDER BY max(at) DESC"
    )
    return [
        Session(session, host, first, last, Tally(*sums))
        for session, host, first, last, *sums in ask(log, query, *values)
    ]


def rules(log: Path, only: Filter) -> list[RuleCount]:
    """The one that denied most first."""
    where, values = _calls(only)
    query = (
        f"SELECT rule, sum(decision = '{DENIED}'), sum(decision = '{ALLOWED}') FROM audit "
        f"WHERE {where} AND rule != '' GROUP BY rule ORDER BY 2 DESC, 3 DESC, rule"
    )
    return [RuleCount(*row) for row in ask(log, query, *values)]


def days(log: Path, only: Filter) -> list[Day]:
    """Those with a call, oldest first."""
    where, values = _calls(only)
    query = f"SELECT date(at, 'localtime'), {_SUMS} FROM audit WHERE {where} GROUP BY 1 ORDER BY 1"
    return [Day(day, Tally(*sums)) for day, *sums in ask(log, query, *values)]


def week(log: Path) -> Week:
    this = Filter(since=midnight(WEEK - 1))
    before = Filter(since=midnight(2 * WEEK - 1), until=this.since)
    busy = {each.day: each.tally for each in days(log, this)}
    dates = [str(date.today() - timedelta(ago)) for ago in reversed(range(WEEK))]
    every_day = [Day(day, busy.get(day, Tally())) for day in dates]
    return Week(tally(log, this), tally(log, before), every_day, rules(log, this))


def _calls(only: Filter) -> tuple[str, list[object]]:
    where, values = only.sql()
    return f"{where} AND decision IN ('{ALLOWED}', '{DENIED}')", values
