"""Control gaps beyond the baseline. No hook draws the map, so a process of its own does."""

import hashlib
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Thread

import msgspec

from coherence.code.file_cache import project_cache
from coherence.lifecycle import wording
from coherence.lifecycle.context import Context
from coherence.model.events import DOCTOR_SESSION, Event
from coherence.model.findings import Finding
from coherence.model.quoting import one_line, quoted
from coherence.structure.gaps import GAPS

_PATIENCE = 3  # Seconds that a start waits. A later answer comes with a prompt or a tool's result.
_UNCLAIMED = 86_400  # Seconds.
_COMMAND = "scaffold control --all"
_THEN_NAMED = '"$@" >"$0.part" 2>&1; mv "$0.part" "$0"'


class _Cluster(msgspec.Struct):
    entrances: list[str]


class _Answer(msgspec.Struct):
    gaps: list[_Cluster]


def look(event: Event, context: Context) -> list[Finding]:
    """Goes before the project is locked, because the map asks the daemon for the verdicts."""
    if event.actor.session == DOCTOR_SESSION or not GAPS.read(context.journal.answers(GAPS.topic)):
        return []
    file = _answer_for(event, context)
    file.parent.mkdir(parents=True, exist_ok=True)
    for old in file.parent.iterdir():
        with suppress(FileNotFoundError):
            if old == file or old.stat().st_mtime < time.time() - _UNCLAIMED:
                old.unlink()
    command = [sys.executable, "-P", "-m", "coherence", *_COMMAND.split(), "--json"]
    drawing = subprocess.Popen(
        ["/bin/sh", "-c", _THEN_NAMED, file, *command],
        cwd=context.root,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    waiting = Thread(target=drawing.wait, daemon=True)  # Or a daemon would keep a zombie.
    waiting.start()
    waiting.join(_PATIENCE)
    return []


def tell(event: Event, context: Context) -> Iterator[Finding]:
    file = _answer_for(event, context)
    try:
        printed = file.read_bytes()
        file.unlink()
    except OSError:
        return
    try:
        answer = msgspec.json.decode(printed[printed.find(b"{\n") :], type=_Answer)
    except msgspec.DecodeError:
        cause = one_line(printed.decode(errors="replace")[-300:]) or "it was ended"
        yield Finding(f"Control gaps were not looked for. `coherence {_COMMAND}` failed: {cause}")
        return
    lines = [f"- {quoted(name)}" for cluster in answer.gaps for name in cluster.entrances]
    heading = (
        "New entrances from outside that meet no verified control. "
        f"If you work on one, see `coherence {_COMMAND}`:"
    )
    yield from wording.listed(heading, lines, 8, f"coherence {_COMMAND}")


def _answer_for(event: Event, context: Context) -> Path:
    name = hashlib.sha256(event.actor.id.encode(errors="replace")).hexdigest()[:16]
    return project_cache(context.root) / "gaps" / name
