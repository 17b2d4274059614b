"""Takes down each decision at a tool call, and writes it once the reply has gone."""

import logging
import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from coherence.guard.written import text_of
from coherence.model.events import Event, OtherTool, Read, Shell, Write
from coherence.model.findings import Reply
from coherence.workspace.config import Config

if TYPE_CHECKING:
    from coherence.audit.entry import Entry
    from coherence.audit.log import Log

_OPEN_LOGS = 16
_LARGEST_SCORED = 1_000_000  # Bytes.


class Waiver(NamedTuple):
    """An objection that did not stop the call."""

    rule: str
    why: str


class _Decision(NamedTuple):
    at: float
    root: Path
    config: Config
    event: Event
    reply: Reply
    waiver: Waiver | None
    present: dict[str, str]  # What a write starts from. The host changes it as soon as we reply.


class Clerk:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self._unwritten: deque[_Decision] = deque()
        self._logs: dict[Path, Log] = {}
        self._writing = Lock()

    def note(
        self, event: Event, root: Path, config: Config, reply: Reply, waiver: Waiver | None
    ) -> None:
        if config.features.audit != "off":
            present = dict(_present(event.action)) if isinstance(event.action, Write) else {}
            decision = _Decision(time.time(), root, config, event, reply, waiver, present)
            self._unwritten.append(decision)

    def write(self) -> None:
        with self._writing:
            while self._unwritten:
                decision = self._unwritten.popleft()
                self._log(decision.root).append([_entry(decision)])

    def close(self) -> None:
        self.write()
        while self._logs:
            self._logs.popitem()[1].close()

    def _log(self, root: Path) -> "Log":
        from coherence.audit.log import Log

        self._logs[root] = self._logs.pop(root) if root in self._logs else Log(root)
        if len(self._logs) > _OPEN_LOGS:
            self._logs.pop(next(iter(self._logs))).close()
        return self._logs[root]


def _present(write: Write) -> Iterator[tuple[str, str]]:
    for edit in write.edits:
        origin = edit.moved_from or edit.path
        with suppress(OSError, ValueError):
            if edit.replaces or not os.path.exists(origin):
                yield edit.path, ""
            elif os.path.getsize(origin) <= _LARGEST_SCORED:
                yield edit.path, text_of(origin)


def _entry(decision: _Decision) -> "Entry":
    from coherence.audit.entry import ALLOWED, DENIED, Entry
    from coherence.audit.masking import masked
    from coherence.journal.stamp import timestamp

    event, reply = decision.event, decision.reply
    rule, why = (reply.rule, "") if reply.deny else decision.waiver or ("", "")
    tool, subject = _described(event, decision.root)
    return Entry(
        at=timestamp(datetime.fromtimestamp(decision.at, UTC)),
        decision=DENIED if reply.deny else ALLOWED,
        rule=masked(rule),
        waiver=why,
        tool=masked(tool),
        subject=masked(subject),
        score=min(_scores(decision), default=None),
        host=event.host,
        session=masked(event.actor.session),
        actor=masked(event.actor.id),
        agent=masked(event.actor.name),
        call=masked(event.call),
        folder=masked(event.cwd),
    )


def _described(event: Event, root: Path) -> tuple[str, str]:
    match event.action:
        case Shell(command):
            return "shell", command
        case Read(path):
            return "read", path.removeprefix(f"{root}/")
        case Write(edits):
            return "write", "\n".join(edit.path.removeprefix(f"{root}/") for edit in edits)
        case OtherTool(name):
            return "other", name
    return "other", ""


def _scores(decision: _Decision) -> Iterator[int]:
    """Of each whole file as the call would leave it."""
    action = decision.event.action
    for edit in action.edits if isinstance(action, Write) else ():
        from coherence.trust.manifests import UnreadableError
        from coherence.trust.scan import score_text

        text = edit.propose(decision.present[edit.path]) if edit.path in decision.present else None
        if text is not None and len(text) <= _LARGEST_SCORED:
            try:
                path = os.path.relpath(edit.path, decision.root)
                yield score_text(path, text, decision.config).score
            except UnreadableError:
                pass
            except Exception:
                logging.exception("%s has no score", edit.path)  # The entry is kept all the same.
