"""The two moments at which something is noted: a session's start, and a new defect."""

import os
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path

from coherence.model.problems import CoherenceError
from coherence.telemetry import outbox
from coherence.telemetry.consent import override, read_consent
from coherence.workspace.state import State


def note_defect(root: Path, id: str) -> None:
    note(root, id, "", os.environ)


def note(root: Path, subject: str, host: str, variables: Mapping[str, str]) -> None:
    """`subject` is a session of `host`, or with no host a defect."""
    if not (consent := read_consent()):
        return
    # Losing a measurement must cost nobody a session or a record.
    with suppress(CoherenceError, OSError), closing(State(root)) as state:
        if override(root, variables):
            outbox.forget(state, subject)  # A session may be resumed under other variables.
        else:
            outbox.note(state, outbox.Item(subject, consent.id, str(root), host, time.time()))
            outbox.send_if_due(state, consent, root)
