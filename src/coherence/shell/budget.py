"""Bounds the work on one line. It counts steps, not time, so that answers repeat."""

MAX_DEPTH = 48


class Exhausted(Exception):
    pass


class Budget:
    def __init__(self) -> None:
        self.complete = True
        self.to_scan = 90_000  # Operators, quotes, expansions and runs of plain words.
        self._to_run = 300_000  # In units of about a microsecond.

    def spend(self, units: int) -> None:
        self._to_run -= units
        if self._to_run < 0:
            raise Exhausted
