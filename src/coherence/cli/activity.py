"""Sessions, denials and trends, for `coherence status`."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from coherence.audit import summary
from coherence.audit.reading import Filter, log_of
from coherence.audit.summary import WEEK, Session, Week
from coherence.cli.times import local_time
from coherence.model.quoting import counted, one_line

_BARS = "▁▂▃▄▅▆▇█"
_MOST = 10


def read(root: Path) -> tuple[Week, list[Session]]:
    log = log_of(root)
    return summary.week(log), summary.sessions(log, Filter(since=summary.midnight(WEEK - 1)))


def trend(week: Week) -> Iterator[str]:
    calls = [day.tally.calls for day in week.days]
    most = max(*calls, 1)
    bars = "".join(_BARS[(len(_BARS) - 1) * n // most] if n else "·" for n in calls)
    yield f"Calls by day: {bars}  The 7 days before: {week.before if week.before.calls else 'none'}"
    if denying := [f"{each.rule} ({each.denied})" for each in week.rules if each.denied]:
        yield f"Denied by {', '.join(denying[:3])}{', …' * (len(denying) > 3)}"


def session_line(session: Session) -> str:
    sums = str(session.tally).partition(", ")[2]
    return one_line(f"{local_time(session.last)[:-3]} {session.host} {session.session[:8]}: {sums}")


def weekly(week: Week, sessions: list[Session]) -> Iterator[str]:
    yield f"The last 7 days: {week.now}"
    yield f"The 7 days before: {week.before}"
    yield f"\n{'Day':<14}{'Sessions':>9}{'Calls':>8}{'Denied':>8}{'Let through':>13}{'Score':>7}"
    for day in week.days:
        sums, name = day.tally, f"{date.fromisoformat(day.day):%a} {day.day}"
        score = "-" if sums.score is None else sums.score
        calls = f"{sums.calls:>8}{sums.denied:>8}{sums.waived:>13}"
        yield f"{name:<14}{sums.sessions:>9}{calls}{score:>7}"
    rules = [f"{one_line(r.rule)}: {r.denied} denied, {r.waived} let through" for r in week.rules]
    for noun, lines in (("rule", rules), ("session", list(map(session_line, sessions)))):
        yield from [f"\n{noun.title()}s"] * bool(lines)
        yield from (f"  {line}" for line in lines[:_MOST])
        if rest := lines[_MOST:]:
            yield f"  and {counted(len(rest), f'more {noun}')}: coherence report --weekly"
