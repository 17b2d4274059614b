"""Times as people give and read them."""

import re
from datetime import datetime, timedelta

from coherence.journal.stamp import now, timestamp
from coherence.model.problems import InputError
from coherence.model.quoting import one_line, quoted

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def read_time(option: str, text: str, also: str = "") -> str:
    """A date or time is local unless it names a zone. `also` ends the list of what is accepted."""
    try:
        if age := re.fullmatch(r"(\d+) ?([mhdw])", text.strip().lower()):
            return now(-timedelta(**{_UNITS[age[2]]: int(age[1])}))
        return timestamp(datetime.fromisoformat(text.strip()))
    except (ValueError, OverflowError):
        raise InputError(
            f"{option} {quoted(text)} is not a time. Give 2026-03-01, 2026-03-01T09:30Z, "
            f"{'or ' * (not also)}an age such as 30m, 2h, 7d or 1w{also}."
        ) from None


def local_time(at: str) -> str:
    try:
        return f"{datetime.fromisoformat(at).astimezone():%Y-%m-%d %H:%M:%S}"
    except (ValueError, OverflowError):
        return one_line(at, 19)
