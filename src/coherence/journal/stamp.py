"""Who made a record, when, and on which commit."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec import Struct

from coherence.model.problems import InputError
from coherence.model.quoting import quoted
from coherence.workspace.git import git, head, is_repository
from coherence.workspace.root import RECORDS_FOLDER

_SESSION = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,127}")


class Stamp(Struct, frozen=True):
    at: str
    session: str
    agent: str
    commit: str | None
    dirty: bool


def stamp(root: Path, session: str, agent: str, dirty: bool | None = None) -> Stamp:
    """Pass `dirty` when it is known: finding out takes a `git status`."""
    check_session(session)
    return Stamp(now(), session, agent, head(root), _is_dirty(root) if dirty is None else dirty)


def now(offset: timedelta = timedelta()) -> str:
    return timestamp(datetime.now(UTC) + offset)


def timestamp(moment: datetime) -> str:
    """As records write it, so that times compare as text."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def check_session(session: str) -> None:
    """A session becomes part of a file name."""
    if not _SESSION.fullmatch(session):
        raise InputError(
            f"{quoted(session)} cannot name a session. Begin with a letter or digit, and use up "
            "to 128 letters, digits, dots, hyphens and underscores."
        )


def _is_dirty(root: Path) -> bool:
    outside_records = ("--", ".", f":(exclude){RECORDS_FOLDER}")
    return is_repository(root) and bool(
        git(root, "status", "--porcelain", "--untracked-files=normal", *outside_records)
    )
