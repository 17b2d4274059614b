"""Coherence for orchestrators: read and write a project's files without losing an update.

    with Workspace(".") as workspace:
        planner = workspace.session("planner")
        planner.write("plan.md", planner.read("plan.md") + "- add a cache\\n")

Sessions share their state with the hooks and with other processes. The manual is
`coherence docs freshness`.
"""

import fcntl
import os
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from coherence.freshness.policy import Tracking
from coherence.freshness.repository import Place, Repository
from coherence.freshness.sight import Sight, Stale
from coherence.freshness.store import base_of
from coherence.freshness.wording import Narrator, who
from coherence.model.events import Actor
from coherence.model.problems import CoherenceError, InputError
from coherence.model.quoting import one_line, quoted
from coherence.workspace.atomic import replace_file
from coherence.workspace.folders import state_folder
from coherence.workspace.roots import root_of
from coherence.workspace.snapshots import ABSENT
from coherence.workspace.state import State
from coherence.workspace.touches import Act, note

__all__ = ["CoherenceError", "InputError", "Session", "StaleFile", "StaleViewError", "Workspace"]

StrPath = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class StaleFile:
    """A file that has changed since a session last read it."""

    path: str  # To read again: from the root, or absolute if it is in another worktree.
    seen: str | None  # The SHA-256 of what the session saw. None: there was no file.
    current: str | None  # That of what is there. None: it was deleted.
    writer: str | None  # The session that changed it. None: outside any agent.
    at: datetime
    strict: bool
    notice: str  # All of this and a bounded diff, in words to give to a model.


class StaleViewError(CoherenceError):
    """Nothing was written. Read `files` again, and write a text that takes them into account."""

    def __init__(self, message: str, files: Sequence[StaleFile] = ()) -> None:
        super().__init__(message)
        self.files = tuple(files)


class Workspace:
    """The project that holds a folder. Threads may share one; each process opens its own."""

    def __init__(self, folder: StrPath = ".") -> None:
        if not os.path.isdir(folder):
            raise InputError(f"{quoted(os.fspath(folder))} is not a folder. Name the project's.")
        self.root: Path = root_of(Path(folder))
        self._repository = Repository(self.root)
        self._queue = state_folder(self.root) / "library.lock"
        with self._turn():
            self._state = State(self.root)

    def session(self, name: str) -> "Session":
        """What a name has seen outlasts the process. A host's session id is a name too."""
        if not name.strip() or not name.isprintable():
            raise InputError('A session needs a printable name, such as "planner".')
        return Session(self, name)

    def close(self) -> None:
        self._state.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """The kernel queues those who wait for this lock, where SQLite lets them starve."""
        with self._queue.open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield


class Session:
    """One agent. Get one from `Workspace.session`. Relative paths start at the project's root."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self.name = name
        self._workspace, self._actor = workspace, Actor(name, name="library")

    def read(self, path: StrPath) -> str:
        """The file's UTF-8 text, line ends unchanged. Raises `FileNotFoundError` as `open` does."""
        return self.read_bytes(path).decode()

    def read_bytes(self, path: StrPath) -> bytes:
        with self._sight() as sight:
            # A folder may have taken the place of a file that it read.
            view = sight.view(os.path.realpath(self._workspace.root / path))
            is_folder = view and os.path.isdir(view.path)
            place = Place(view.path, view.label) if view and is_folder else self._place(sight, path)
            try:
                content = Path(place.path).read_bytes()
            except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
                sight.saw(place, ABSENT)
                raise
            sight.saw(place, sight.snapshots.keep(place.path, content))
            self._note(Act.READ, place)
        return content

    def write(self, path: StrPath, content: str | bytes) -> None:
        """Replaces or creates a file, atomically.

        Raises `StaleViewError` if the file has changed since this session read it, if it holds
        another session's work that this one never read, or while a strict artifact is stale.
        """
        data = content.encode() if isinstance(content, str) else content
        with self._sight() as sight:
            place = self._place(sight, path)
            strict = [s for s in sight.behind() if s.tracking is Tracking.STRICT and s.is_open]
            with sight.store.atomic():
                file = sight.store.observe(place.path)
                lost = sight.unread(place, file) or sight.would_lose(place.path, None)
                rival = sight.store.rival(self.name, file)
                if not (strict or lost or rival):
                    replace_file(Path(place.path), data)
                    sight.replaced(place, file.version, sight.snapshots.keep(place.path, data))
            if behind := [*strict, *([lost] if lost and lost not in strict else [])]:
                files = [self._described(sight, stale) for stale in behind]
                accounts = "\n".join(each.notice for each in files)
                raise StaleViewError(f"{one_line(place.label)} was not written.\n{accounts}", files)
            if rival:
                sight.store.give_way(self._actor, file)
                by = who(rival.actor, rival.name)
                raise StaleViewError(
                    f"{one_line(place.label)} is being replaced {by}. Read it again."
                )
            self._note(Act.WROTE, place)

    def update(self, path: StrPath, change: Callable[[str], str], attempts: int = 1000) -> str:
        """Reads, changes and writes, and starts again if someone came between. Returns the text.

        `change` may be called several times. A stale strict artifact is raised at once.
        """
        while True:
            text = change(self.read(path))
            try:
                self.write(path, text)
            except StaleViewError as error:
                attempts -= 1
                target = os.path.realpath(self._workspace.root / path)
                others = (os.path.realpath(self._workspace.root / f.path) for f in error.files)
                if attempts <= 0 or any(other != target for other in others):
                    raise
                time.sleep(random.uniform(0, 0.05))  # Or those that collided would collide again.
            else:
                return text

    def stale(self) -> list[StaleFile]:
        """Every file that this session has read and that has changed since. Reading clears one."""
        with self._sight() as sight:
            behind = sight.behind(everything=True)
            return [self._described(sight, s) for s in behind if s.view.seen != s.file.version]

    @contextmanager
    def _sight(self) -> Iterator[Sight]:
        with self._workspace._turn():
            yield Sight(self._workspace._repository, self._workspace._state, self._actor)

    def _place(self, sight: Sight, path: StrPath) -> Place:
        if place := sight.layout.place(os.path.join(self._workspace.root, path), even_if_off=True):
            return place
        raise InputError(
            f"{quoted(os.fspath(path))} is not a file of the project at {self._workspace.root}."
        )

    def _note(self, act: Act, place: Place) -> None:
        root = self._workspace.root
        if Path(place.path).is_relative_to(root):
            path = Path(place.path).relative_to(root).as_posix()
            note(self._workspace._state, root, self._actor, [(act, path)])

    def _described(self, sight: Sight, stale: Stale) -> StaleFile:
        view, file, tracking = stale
        root = str(self._workspace.root)
        account = Narrator(sight, root).account(stale, view.seen)
        return StaleFile(
            path=file.path if view.twin_of else file.path.removeprefix(f"{root}/"),
            seen=base_of(view.seen) or None,
            current=file.version or None,
            writer=file.writer or None,
            at=datetime.fromtimestamp(file.at, UTC),
            strict=tracking is Tracking.STRICT,
            notice=f"{account.text}\n  Next: read {account.to_read} again.",
        )
