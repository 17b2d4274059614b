"""The one thread that reads the project: it answers, watches for edits and refines the map."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from coherence.model.problems import CoherenceError
from coherence.scope.sources import Sources
from coherence.structure.model import Progress

T = TypeVar("T")

_PAUSE = 0.05  # Seconds between two looks, where a look is cheap.
_LOOKING_SHARE = 0.2  # Of the time, where it takes a scan.
_GRACE = 0.03  # A page's questions come together, and should not wait for a step each.


class News(Struct, frozen=True):
    version: int = 0  # Grows whenever the page should ask again.
    progress: Progress = Progress("")
    fault: str = ""  # Why the page may be out of date.


class Keeper:
    def __init__(self, root: Path) -> None:
        self.root, self.news = root, News()
        self.listeners: set[Callable[[], object]] = set()  # Called on the keeper's thread.
        self._jobs: SimpleQueue[tuple[Callable[[Sources], Any], Future[Any]]] = SimpleQueue()
        self._next_look = 0.0
        self._is_blind = self._is_closed = False  # Blind: the last look failed.
        self._sources = Sources(root, watch=True, report=lambda now: self._tell(progress=now))
        self._thread = Thread(target=self._serve, daemon=True)
        self._thread.start()

    def ask(self, job: Callable[[Sources], T]) -> Future[T]:
        future: Future[T] = Future()
        self._jobs.put((job, future))
        return future

    def close(self) -> None:
        self._is_closed = True
        self._thread.join(10)

    def _serve(self) -> None:
        wait = _PAUSE
        while not self._is_closed:
            try:
                job = self._jobs.get(timeout=wait)
            except Empty:
                job = None
            if job:
                self._answer(*job)
                wait = _GRACE
            else:
                wait = 0 if self.listeners and self._attend() else _PAUSE
        self._sources.close()

    def _answer(self, job: Callable[[Sources], object], future: Future[Any]) -> None:
        if future.set_running_or_notify_cancel():
            try:
                self._look()
                future.set_result(job(self._sources))
            except Exception as error:
                future.set_exception(error)
            if not self._sources.has_work:
                self._tell(progress=Progress(""))

    def _attend(self) -> bool:
        """True if more work can follow at once."""
        try:
            if time.monotonic() >= self._next_look and self._look():
                return False
            if self._is_blind or not self._sources.has_work:
                self._tell(progress=Progress(""))
                return False
            if self._sources.work():
                self._tell(version=self.news.version + 1)
                return False
        except Exception as error:
            self._tell(fault=explained(error))
            self._next_look = time.monotonic() + 2
            return False
        return True

    def _look(self) -> bool:
        started = time.monotonic()
        was_blind, self._is_blind = self._is_blind, True
        has_changed = self._sources.refresh() or was_blind
        self._is_blind = False
        spent = time.monotonic() - started
        self._next_look = started + max(_PAUSE, 0 if has_changed else spent / _LOOKING_SHARE)
        if has_changed:
            self._tell(version=self.news.version + 1, fault="")
        return has_changed

    def _tell(self, **changes: Any) -> None:
        if (news := replace(self.news, **changes)) != self.news:
            self.news = news
            for listener in list(self.listeners):
                listener()


def explained(error: Exception) -> str:
    """For the page. A fault of our own also goes to the terminal, with its traceback."""
    if isinstance(error, CoherenceError | OSError):
        return str(error)
    logging.getLogger(__name__).error("Scope could not read the project.", exc_info=error)
    return f"Coherence failed with {error!r}. The terminal that runs Scope has the details."
