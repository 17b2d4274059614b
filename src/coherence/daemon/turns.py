"""Picks one of two hooks, the project's and the user's, to handle an event that both receive.

Settings cannot tell which of them a host runs, and the two may be different installations. So each
leaves a mark in the user's state folder. Where that fails, both handle the event.
"""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

from coherence.model.events import Event
from coherence.workspace.folders import state_home

USER, PROJECT = "user", "project"
_WAIT_SECONDS = 3.0  # For a project's hook that has been running in this session.
_FRESH_SECONDS, _KEPT_SECONDS = 60, 3600


class Turn:
    def __init__(self, event: Event, payload: bytes, level: str) -> None:
        self.level, self._other = level, PROJECT if level == USER else USER
        self._folder = state_home() / "turns"
        session = f"{event.host} {event.actor.session}".encode(errors="replace")
        self._session, self._claim = self._named(session), self._named(payload)

    @property
    def has_company(self) -> bool:
        """Whether the other hook has been heard from in this session."""
        return os.path.exists(f"{self._session}.{self._other}")

    def attend(self) -> None:
        with suppress(OSError):
            try:
                Path(f"{self._session}.{self.level}").touch()
            except FileNotFoundError:
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                Path(f"{self._session}.{self.level}").touch()

    def take(self) -> bool:
        """The project's hook has precedence, so that one daemon sees the whole session."""
        if self.level == USER and self.has_company:
            self._wait()
        with suppress(OSError):
            try:
                os.symlink(self.level, self._claim)
            except FileExistsError:
                is_taken = self._is_taken()
                os.unlink(self._claim)  # The same bytes may come again, as another event.
                if is_taken:
                    return False
                with suppress(FileExistsError):
                    os.symlink(self.level, self._claim)
                return not self._is_taken()
        return True

    def _wait(self) -> None:
        deadline = time.monotonic() + _WAIT_SECONDS
        while not self._is_taken():
            if time.monotonic() > deadline:
                with suppress(OSError):
                    os.unlink(f"{self._session}.{self._other}")  # It has been removed.
                return
            time.sleep(0.001)

    def _is_taken(self) -> bool:
        with suppress(OSError):
            age = time.time() - os.lstat(self._claim).st_mtime
            return os.readlink(self._claim) == self._other and age < _FRESH_SECONDS
        return False

    def _named(self, content: bytes) -> str:
        return f"{self._folder}/{hashlib.sha256(content).hexdigest()[:32]}"


def prune() -> None:
    with suppress(OSError), os.scandir(state_home() / "turns") as marks:
        for mark in marks:
            with suppress(FileNotFoundError):
                age = time.time() - mark.stat(follow_symlinks=False).st_mtime
                if age > (_FRESH_SECONDS if mark.is_symlink() else _KEPT_SECONDS):
                    os.unlink(mark)
