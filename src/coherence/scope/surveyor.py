"""The project's undefined terms. A process of its own finds them, so that nothing waits."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import msgspec

from coherence.journal.stamp import now
from coherence.lexicon.coverage import Term
from coherence.model.quoting import one_line

_MOST_TERMS = 100
_REST = 300  # Seconds before edits bring on another survey.


class Survey(msgspec.Struct, frozen=True):
    terms: tuple[Term, ...] = ()
    total: int = 0
    at: str = ""
    fault: str = ""


class Surveyor:
    def __init__(self, root: Path) -> None:
        self.latest: Survey | None = None
        self._root = root
        self._running: tuple[subprocess.Popen[bytes], IO[bytes]] | None = None
        self._lexicon: object = None
        self._files: object = None
        self._started = 0.0

    def keep_up(self, lexicon: object, files: object) -> None:
        """Each argument is a version. A new lexicon starts a survey; edits do after a rest."""
        is_rested = time.monotonic() > self._started + _REST
        if self._running or (lexicon == self._lexicon and (files == self._files or not is_rested)):
            return
        self._lexicon, self._files, self._started = lexicon, files, time.monotonic()
        command = [sys.executable, "-P", "-m", "coherence", "lexicon", "coverage", "--json"]
        output = tempfile.TemporaryFile()  # noqa: SIM115
        process = subprocess.Popen(
            [*command, f"--limit={_MOST_TERMS}"],
            cwd=self._root,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        self._running = process, output

    def collect(self, wait: bool = False) -> bool:
        """Whether a survey has just ended."""
        if self._running is None:
            return False
        process, output = self._running
        if (process.wait() if wait else process.poll()) is None:
            return False
        with output:
            output.seek(0)
            printed, self._running = output.read(), None
        try:
            found = msgspec.json.decode(printed[printed.find(b"{\n") :], type=Survey)
        except msgspec.DecodeError:
            cause = one_line(printed.decode(errors="replace")[-300:]) or "it was ended"
            found = Survey(fault=f"`coherence lexicon coverage` failed: {cause}")
        self.latest = msgspec.structs.replace(found, at=now())
        return True

    def close(self) -> None:
        if self._running:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._running[0].pid, signal.SIGKILL)  # With its workers.
            self.collect(wait=True)
