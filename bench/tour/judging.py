"""A wrong answer voids its own time. The rest of a tour goes on."""

import math

from bench.fetch import say


def voided(complaint: str) -> float:
    say(complaint)
    return math.nan
