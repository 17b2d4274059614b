"""Bounds the work on one line. It counts steps, not time, so that answers repeat."""

from coherence.model.limits import SHELL_NESTING, SHELL_PIECES, SHELL_STEPS, Limit

MAX_DEPTH = SHELL_NESTING.most


class Exhausted(Exception):
    pass


class Budget:
    def __init__(self) -> None:
        self.complete = True
        self.exceeded: Limit | None = None
        self.to_scan = SHELL_PIECES.most
        self._to_run = SHELL_STEPS.most

    @property
    def is_half_spent(self) -> bool:
        return self._to_run < SHELL_STEPS.most / 2

    def exceed(self, limit: Limit) -> None:
        self.complete, self.exceeded = False, self.exceeded or limit

    def may_nest(self, depth: int) -> bool:
        if depth >= MAX_DEPTH:
            self.exceed(SHELL_NESTING)
        return depth < MAX_DEPTH

    def spend(self, units: int) -> None:
        self._to_run -= units
        if self._to_run < 0:
            self.exceed(SHELL_STEPS)
            raise Exhausted
