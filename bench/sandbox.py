"""A throw-away copy of a corpus with a home of its own, and the processes run in it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from bench.corpora import Corpus, git, repository
from bench.fetch import CHECKOUT

COHERENCE = Path(sys.executable).parent / "coherence"


class WrongAnswerError(Exception):
    """A timed process did not do its work, so its time means nothing."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise WrongAnswerError(complaint)


@dataclass(frozen=True, slots=True)
class Timed:
    ms: float
    status: int
    out: str
    err: str


def megabytes(pid: int, without: str = "") -> float:
    """Resident memory of a process and its descendants, but those that run the module `without`."""
    parent, total = psutil.Process(pid), 0
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += 0 if without in process.cmdline()[1:4] else process.memory_info().rss
    return total / 1e6


LayOut = Callable[[Corpus, Path], None]


def _clone(corpus: Corpus, root: Path) -> None:
    git(root.parent, "clone", "-q", "--shared", repository(corpus), root)


class Sandbox:
    def __init__(self, corpus: Corpus, folder: Path, lay_out: LayOut = _clone) -> None:
        self.corpus, self.folder = corpus, folder
        self.root, self.home = folder / corpus.name, folder / "home"
        self.environment = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": str(self.home),
            "COHERENCE_HOME": sys.prefix,
            **{f"XDG_{k}_HOME": str(self.home / k.lower()) for k in ("CACHE", "STATE", "CONFIG")},
        }
        lay_out(corpus, self.root)
        self._empty_home()

    def run(self, *command: str | Path, stdin: str | int = "", cwd: Path | None = None) -> Timed:
        """`stdin` is a text or a file descriptor."""
        started = time.perf_counter()
        # No timeout: waiting with one polls, which adds milliseconds.
        done = subprocess.run(
            command,
            cwd=cwd or self.root,
            env=self.environment,
            capture_output=True,
            text=True,
            **{"input" if isinstance(stdin, str) else "stdin": stdin},
        )
        ms = (time.perf_counter() - started) * 1000
        return Timed(ms, done.returncode, done.stdout, done.stderr)

    def python(self) -> float:
        """The milliseconds of `python -c pass`."""
        return self.run(sys.executable, "-c", "pass").ms

    def set_up(self, *command: str | Path, cwd: Path | None = None) -> None:
        done = self.run(*command, cwd=cwd)
        require(done.status == 0, f"{command} failed: {done.out}{done.err}")

    def entries(self) -> list[dict[str, Any]]:
        """Coherence's answer for each rule."""
        done = self.run(COHERENCE, "run", "--json", "--no-record")
        require(done.out and not done.err, f"coherence run failed: {done.err}")
        return [{"sites": [], "possible": []} | e for e in json.loads(done.out)["invariants"]]

    def sources(self) -> list[str]:
        return git(self.root, "ls-files", f"*{self.corpus.suffix}").splitlines()

    def daemon(self) -> int:
        pids = [
            process.pid
            for process in psutil.process_iter(["cmdline"])
            if {"coherence.daemon", str(self.root)} <= set(process.info["cmdline"] or ())
        ]
        require(len(pids) == 1, f"{len(pids)} daemons serve {self.root}")
        return pids[0]

    def go_cold(self) -> None:
        """Leaves no daemon, cache or state."""
        self.set_up(COHERENCE, "serve", "--stop")
        self._empty_home()

    def _empty_home(self) -> None:
        shutil.rmtree(self.home, ignore_errors=True)
        cache = self.home / "cache/coherence"
        cache.mkdir(parents=True)
        (cache / "typescript").symlink_to(CHECKOUT / ".tools/cache/coherence/typescript")


@contextmanager
def sandbox(corpus: Corpus, lay_out: LayOut = _clone) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="coherence-bench-") as folder:
        box = Sandbox(corpus, Path(folder).resolve(), lay_out)
        try:
            yield box
        finally:
            box.run(COHERENCE, "serve", "--stop")
