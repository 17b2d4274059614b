"""A progress bar for work that turns out to take over a second."""

import os
import shutil
import sys
import time
from threading import Event, Thread
from typing import Self

from coherence.workspace.parallel import HOLDS_NO_LOCK

_PATIENCE, _FRAME = 1.0, 0.1  # Seconds.
_WIDTH, _RUNNER = 24, 4  # Characters.


class ProgressBar:
    """Draws on stderr, only if that is a terminal, and erases itself. Print after it has ended.

    with ProgressBar("Reading") as bar:
        bar.show("Parsing", done, total)
    """

    def __init__(self, doing: str = "Working") -> None:
        self._state = doing, 0, 0
        self._ended = Event()
        # A thread of its own keeps it moving through a step that reports nothing.
        drawing = Thread(target=self._draw, name=HOLDS_NO_LOCK, daemon=True)
        self._thread = drawing if sys.stderr.isatty() else None

    def __enter__(self) -> Self:
        if self._thread:
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        if self._thread:
            self._thread.join()

    def show(self, doing: str, done: int = 0, total: int = 0) -> None:
        """Without a total, the bar only shows that work goes on."""
        self._state = doing, done, total

    def _draw(self) -> None:
        started = time.monotonic()
        if self._ended.wait(_PATIENCE):
            return
        while not self._ended.is_set():
            line = self._line(time.monotonic() - started)
            _write(line[: shutil.get_terminal_size().columns - 1])
            self._ended.wait(_FRAME)
        _write("")

    def _line(self, seconds: float) -> str:
        doing, done, total = self._state
        if total:
            bar, count = "#" * (_WIDTH * min(done, total) // total), f" {done:,}/{total:,}"
        else:
            bar, count = "-" * (int(seconds / _FRAME) % (_WIDTH - _RUNNER + 1)) + "#" * _RUNNER, ""
        return f"{doing} [{bar:-<{_WIDTH}}]{count} {seconds:.0f}s"


def _write(line: str) -> None:
    os.write(sys.stderr.fileno(), f"\r{line}\x1b[K".encode())
