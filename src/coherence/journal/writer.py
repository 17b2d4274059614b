"""Makes records: the one way into the journal and the work orders."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from coherence.journal.index import Index
from coherence.journal.orders import Binding, inferred_binding
from coherence.journal.records import (
    Experiment,
    ExperimentStep,
    Kind,
    Record,
    WorkOrder,
    WorkRecord,
    record_id,
    references,
)
from coherence.journal.refusals import check_links, check_texts, find
from coherence.journal.shards import append
from coherence.journal.sources import has_work
from coherence.journal.stamp import check_session, now, stamp, timestamp
from coherence.workspace.git import common_folder


class Writer:
    def __init__(
        self,
        root: Path,
        session: str,
        agent: str,
        work: str | None = None,
        index: Index | None = None,
    ) -> None:
        check_session(session)
        check_texts({"session": session, "agent": agent})
        self.root, self.session, self.agent, self._work = root, session, agent, work
        self.index = index or Index(root)

    def write(self, kind: type[Kind], **fields: Any) -> Kind:
        """On return the record is on disk. Raises InputError, having written nothing.

        An experiment's `actions` and `criteria` are given as plain texts.
        """
        check_texts(fields)
        stamped = stamp(self.root, self.session, self.agent)
        draft = kind(id="", **asdict(stamped), **fields)
        is_work = issubclass(kind, WorkRecord)
        with _only_writer(self.root):
            if references(draft) or has_work(self.root):
                self.index.refresh()
            check_links(draft, self.index, self.root)
            record = self._named(draft if is_work else replace(draft, **self.binding()._asdict()))
            # What could not be read back would be damage.
            record = msgspec.json.decode(msgspec.json.encode(record), type=kind)
            append(self.root, "work" if is_work else "journal", self.session, record.commit, record)
            while now() == record.at:  # So no two records have one time, and with it one id.
                time.sleep(0.0002)
        return record

    def binding(self) -> Binding:
        """The work order that this session's records and runs belong to."""
        if self._work is None:  # Most projects have no orders, and then need no index for this.
            active = self.index.active_orders() if has_work(self.root) else []
            return inferred_binding(active, self.session)
        return Binding(find(self.index, self._work, WorkOrder).id, "flag")

    def _named(self, draft: Kind) -> Kind:
        """Eight digits collide once in 100,000 records or so, and then a later time is taken."""
        at = self._time_for(draft)
        while self.index.get(id := record_id(replace(draft, at=at)), anywhere=True):
            at = _just_after(at)
        record = replace(draft, id=id, at=at)
        if isinstance(record, Experiment):
            actions, criteria = (
                _steps(f"{id}.a", record.actions),
                _steps(f"{id}.c", record.criteria),
            )
            return replace(record, actions=actions, criteria=criteria)
        return record

    def _time_for(self, draft: Record) -> str:
        """An order's records apply by time, so a change follows the last even if a clock is off."""
        order = (
            self.index.order(getattr(draft, "of", "")) if isinstance(draft, WorkRecord) else None
        )
        with suppress(ValueError):
            return max(now(), _just_after(order.history[-1].at)) if order else now()
        return now()


def _just_after(at: str) -> str:
    return timestamp(datetime.fromisoformat(at) + timedelta(milliseconds=1))


def _steps(stem: str, texts: tuple[object, ...]) -> tuple[ExperimentStep, ...]:
    return tuple(ExperimentStep(f"{stem}{n}", str(text)) for n, text in enumerate(texts, 1))


@contextmanager
def _only_writer(root: Path) -> Iterator[None]:
    """Locks a folder that all worktrees share. That needs no leave to write, and no file."""
    folder = os.open(common_folder(root) or root, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)
