"""One actor's views: how reads and writes move them, and which have fallen behind."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from coherence.freshness.formatting import differs_in_layout
from coherence.freshness.lines import (
    Lines,
    Shown,
    blended,
    keeps,
    lines_of,
    lines_on_disk,
    rebased,
    split,
    text_of,
)
from coherence.freshness.policy import Tracking
from coherence.freshness.repository import Place, Repository
from coherence.freshness.store import File, Store, View, blend_of, leading, lines_led
from coherence.freshness.twins import Twins
from coherence.model.events import Actor
from coherence.workspace.snapshots import ABSENT
from coherence.workspace.state import State

_FORMATS_WITHIN = 30  # Seconds after a write: a host's formatting hook, or an editor's.


class Stale(NamedTuple):
    view: View
    file: File
    tracking: Tracking

    @property
    def is_open(self) -> bool:
        """A diff in a notice is enough to know a file, unless the file is strict."""
        version = self.view.seen if self.tracking is Tracking.STRICT else self.view.known
        return version != self.file.version


class Sight:
    """For one event, or one call of the library."""

    def __init__(self, repository: Repository, state: State, actor: Actor) -> None:
        self.actor, self.layout = actor, repository.now()
        self.store, self.snapshots = Store(state, repository.snapshots), repository.snapshots
        self._twins = Twins(self.layout)

    def view(self, path: str) -> View | None:
        return self.store.view(self.actor.id, path)

    def behind(self, everything: bool = False) -> list[Stale]:
        """The artifacts, or all files, whose views differ from what they hold."""
        tracking, found = self.layout.tracking, []
        for path, label in self._twins.unpaired(self.store, self.actor.id):
            if tracking(label) and (view := self.view(path)):
                self._twins.pair(self.store, view)
        for path, label in self.layout.repository.lookout.doubtful(self.store, self.actor.id):
            with suppress(PermissionError):  # The actor cannot read it either.
                if (everything or tracking(label)) and (stale := self.check(path)):
                    found.append(stale)
        return found

    def check(self, path: str) -> Stale | None:
        if not (view := self.view(path)):
            return None
        file = self.store.observe(path)
        if view.seen == view.known == file.version or not self._is_in_a_worktree(view):
            return None
        if view.twin_of and view.told != file.number:
            was, view = view, self._twins.settled(view, self.view(view.twin_of), file.version)
            if view != was:
                self.store.put(view)
        elif self._was_formatted(view, file):
            self.wrote(Place(path, view.label), view.seen, file.version)
            return None
        is_current = view.seen == view.known == file.version
        return None if is_current else Stale(view, file, self.layout.tracking(view.label))

    def would_lose(self, path: str, text: str | None) -> Stale | None:
        """What replacing a file with a text, or with one not yet known, would overwrite unseen."""
        stale = self.check(path)
        if not stale or stale.view.twin_of or stale.view.seen == stale.file.version:
            return None
        if stale.view.known == stale.file.version:
            # It was sent the diff, but may have composed this call before that arrived.
            old, new = (lines_of(self.snapshots, v) for v in (stale.view.seen, stale.file.version))
            is_kept = None not in (text, old, new) and keeps(
                split(text or ""), old or (), new or ()
            )
            if is_kept or stale.file.version == ABSENT:
                return None
        return stale

    def unread(self, place: Place, file: File) -> Stale | None:
        """Another actor's work, of which this one has no view."""
        if file.writer in ("", self.actor.id) or file.version == ABSENT or self.view(place.path):
            return None
        view = View(self.actor.id, place.path, self.actor.name, place.label, ABSENT, ABSENT)
        return Stale(view, file, Tracking.NONE)

    def saw(self, place: Place, version: str, loaded: bool = False) -> None:
        """It was shown all of this version."""
        was, file = self.view(place.path), self.store.observe(place.path)
        view = self._started(place, version, was)
        if was and was.twin_of and self.layout.top_of(place.path) != self.layout.top:
            view = view._replace(twin_of=was.twin_of, mark=was.mark)
        self._put(view._replace(loaded=version) if loaded else view)
        if was and self._twins.tops and version == file.version:
            # The other worktree may be out of its reach, and nobody is to be locked out.
            self.store.run(
                "UPDATE views SET seen = version, known = version FROM files "
                "WHERE actor = ? AND twin_of = ? AND files.path = views.path AND told = number",
                *(self.actor.id, place.path),
            )

    def glimpsed(self, place: Place, version: str, shown: Callable[[Lines, Lines], Shown]) -> None:
        """It was shown a part. A first look counts from this version on."""
        if not (view := self.view(place.path)):
            return self.saw(place, version)
        seen, known = (self.advanced(view, v, version, shown) for v in (view.seen, view.known))
        return self.store.put(view._replace(seen=seen, known=known))

    def advanced(
        self, view: View, start: str, goal: str, shown: Callable[[Lines, Lines], Shown]
    ) -> str:
        """The version that results from showing part of the way from one to another."""
        if start == goal:
            return goal
        old, new = lines_of(self.snapshots, start), lines_of(self.snapshots, goal)
        if old is None or new is None:
            return _paged(view.path, start, goal, shown)
        blend = blended(old, new, shown(old, new))
        return goal if blend == new else start if blend == old else self._blend(view, start, blend)

    def wrote(self, place: Place, before: str | None, after: str) -> None:
        """Its own change is no news to it. Whatever it had missed, it has still missed."""
        view = self.view(place.path)
        if not view or view.twin_of or view.seen == before:
            self.replaced(place, before, after)
            return
        seen, known = (self._edited(view, v, before, after) for v in (view.seen, view.known))
        self.store.put(view._replace(seen=seen, known=known))
        if before != after:
            self.store.credit(self.actor, place.path, before, after)

    def replaced(self, place: Place, before: str | None, after: str) -> None:
        self.store.observe(place.path)
        self._put(self._started(place, after, self.view(place.path)))
        if before != after:
            self.store.credit(self.actor, place.path, before, after)

    def _started(self, place: Place, version: str, was: View | None) -> View:
        view = View(self.actor.id, place.path, self.actor.name, place.label, version, version)
        if was:
            label = max(place.label, was.label, key=self.layout.tracking)
            mark = 0 if was.twin_of else was.mark
            view = view._replace(label=label, loaded=was.loaded, mark=mark)
        return view._replace(at=time.time())

    def _put(self, view: View) -> None:
        self.store.put(view)
        if not view.twin_of and view.mark != self._twins.mark and self.layout.tracking(view.label):
            self._twins.pair(self.store, view)

    def _edited(self, view: View, version: str, before: str | None, after: str) -> str:
        if version == before:
            return after
        if after == ABSENT:
            return ABSENT
        had, new = lines_of(self.snapshots, version), lines_of(self.snapshots, after)
        old = None if before is None else lines_of(self.snapshots, before)
        if had is None or old is None or new is None:
            return version
        result = rebased(had, old, new)
        return after if result == new else self._blend(view, version, result)

    def _blend(self, view: View, version: str, lines: Lines) -> str:
        text = "".join(f"{line}\n" for line in lines)
        return blend_of(self.snapshots.keep(view.path, text.encode()), version)

    def _was_formatted(self, view: View, file: File) -> bool:
        """Whether all that happened to its own write, right after, was a new layout."""
        if file.writer or view.told == file.number or file.version == ABSENT:
            return False
        last = self.store.last_change(file.path, file.at - _FORMATS_WITHIN)
        if not last or (last.actor, last.after) != (self.actor.id, view.seen):
            return False
        old, new = text_of(self.snapshots, view.seen), text_of(self.snapshots, file.version)
        return old is not None and new is not None and differs_in_layout(old, new)

    def _is_in_a_worktree(self, view: View) -> bool:
        """A worktree that was removed took its files with it, and that is no news."""
        top = view.path.removesuffix(f"/{view.label}")
        return top == view.path or top == self.layout.top or os.path.exists(f"{top}/.git")


def _paged(path: str, start: str, goal: str, shown: Callable[[Lines, Lines], Shown]) -> str:
    """With no copy to compare, any line may have changed. Hosts give a long file only in pages."""
    if (lines := lines_on_disk(path, goal)) is None:
        return start
    found = shown((), lines).added
    done = had = lines_led(start, goal)
    while done < len(lines) and (done in found or not lines[done].strip()):
        done += 1
    return goal if done == len(lines) else start if done == had else leading(done, goal, start)
