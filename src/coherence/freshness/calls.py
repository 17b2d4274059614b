"""What a tool call may do given its actor's views, and what it does to them."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from coherence.freshness.formatting import has_same_words, is_tidied
from coherence.freshness.intent import Intent
from coherence.freshness.lines import (
    Lines,
    Shown,
    found_in,
    keeps,
    lines_of,
    shown_by_diff,
    shown_by_read,
    shows_all,
    split,
    text_of,
)
from coherence.freshness.policy import Tracking
from coherence.freshness.repository import Place
from coherence.freshness.sight import Sight, Stale
from coherence.freshness.store import Change, File, Opening, Rival
from coherence.model.events import Read, Write
from coherence.shell.globs import is_glob
from coherence.workspace.snapshots import ABSENT, LARGEST

_MATCHED_FILE = re.compile(r"^([^:\n]{1,500})(?::|$)", re.MULTILINE)
_MOST_MATCHED = 200


class Obstacles(NamedTuple):
    strict: list[Stale]
    lost: list[Stale]  # What it would overwrite unseen.
    rivals: list[tuple[Place, Rival]]


class Overwritten(NamedTuple):
    """Another actor's change, made while this one's replacement waited to run."""

    place: Place
    change: Change


def start(sight: Sight, files: Iterable[Path], inherits: bool) -> None:
    """The host gave these to the model. A view that exists is kept: a change is still told."""
    for place in filter(None, (sight.layout.place(str(file)) for file in files)):
        version = sight.store.observe(place.path).version
        parent = sight.store.view(sight.actor.session, place.path) if inherits else None
        if view := sight.view(place.path):
            sight.store.put(view._replace(loaded=version))
        else:
            sight.saw(place, parent.loaded if parent and parent.loaded else version, loaded=True)


def begin(sight: Sight, intent: Intent, call: str, behind: list[Stale]) -> Obstacles:
    """Notes how the call finds its files. If nothing is in its way, it claims what it replaces."""
    layout, store = sight.layout, sight.store
    found = Obstacles([], [], [])
    if not intent.only_looks and (intent.script or isinstance(intent.action, Write)):
        found.strict.extend(s for s in behind if s.tracking is Tracking.STRICT and s.is_open)
        store.release(sight.actor.id)
    for view, file, _ in behind if intent.only_looks else ():
        if file.version == ABSENT and view.told == file.number:
            # Nothing is left to read, and a host may not report the attempt.
            store.put(view._replace(seen=ABSENT, known=ABSENT))
    openings = {s.file.path: Opening(s.file.path, s.file.version) for s in behind if intent.script}
    for place, _ in _read_places(sight, intent):
        openings[place.path] = Opening(place.path, store.observe(place.path).version)
    targets = {path: at for path in intent.writes if (at := layout.place(path))}
    for path, place in targets.items():
        store.observe(place.path)  # Hashing is best done before the database is locked.
        if intent.writes[path].replaces:
            _outwait_rival(sight, place)
    with store.atomic():
        for path, place in targets.items():
            file, (replaces, content) = store.observe(place.path), intent.writes[path]
            proposed = None if content is None else sight.snapshots.keep(path, content)
            openings[place.path] = Opening(place.path, file.version, proposed, replaces)
            if replaces and proposed != file.version:
                stale = _at_stake(sight, place, file, intent.text_for(path))
                rival = store.rival(sight.actor.id, file)
                if stale and not layout.is_disposable(place):
                    found.lost.append(stale)
                elif rival and not layout.is_disposable(place):
                    found.rivals.append((place, rival))
                    store.give_way(sight.actor, file)
        labels = [s.view.label for s in found.strict + found.lost]
        labels += (place.label for place, _ in found.rivals)
        if all(layout.level(label) != "enforce" for label in labels):
            store.open(sight.actor, call, openings.values())
    return found


def end(sight: Sight, intent: Intent, call: str, output: str | None) -> list[Overwritten]:
    openings = sight.store.close(sight.actor.id, call)
    overwritten: list[Overwritten] = []
    written = set()
    for path, target in intent.writes.items():
        if place := sight.layout.place(path):
            overwritten += _end_write(sight, place, openings.get(place.path), target.replaces)
            written.add(place.path)
    if intent.script and not intent.only_looks:
        written |= set(_end_command(sight, intent, openings))
    for place, whole in _read_places(sight, intent):
        opening = None if place.path in written else openings.get(place.path)
        _end_read(sight, intent, place, whole, opening, output)
    if output and (intent.sweeps_folders or intent.shows_diff):
        _end_search(sight, intent, output)
    return overwritten


def credit_others(sight: Sight, intent: Intent, paths: Iterable[str], since: float) -> None:
    """For files that a command named and changed, though nobody had read them."""
    for place in filter(None, map(sight.layout.place, filter(intent.names, paths))):
        if not sight.view(place.path) and not sight.store.last_change(place.path, since):
            last, file = sight.store.file(place.path), sight.store.observe(place.path)
            before = last.version if last and last.at < since else None
            if before != file.version and file.writer in ("", sight.actor.id):
                sight.store.credit(sight.actor, place.path, before, file.version)


def _outwait_rival(sight: Sight, place: Place) -> None:
    """A second try is not refused for the same claim: that write lands, or was abandoned."""
    store = sight.store
    while (rival := store.rival(sight.actor.id, store.observe(place.path))) and rival.was_met:
        time.sleep(0.05)


def _at_stake(sight: Sight, place: Place, file: File, text: str | None) -> Stale | None:
    """What an earlier session left behind is a file like any other."""
    if not (unread := sight.unread(place, file)):
        return sight.would_lose(place.path, text)
    theirs = lines_of(sight.snapshots, file.version)
    is_kept = theirs is not None and keeps(split(text or ""), (), theirs)
    return unread if not is_kept and sight.store.is_work_beside(sight.actor.id, file) else None


def _end_write(
    sight: Sight, place: Place, opening: Opening | None, replaces: bool
) -> Iterator[Overwritten]:
    store, actor = sight.store, sight.actor.id
    last, file = store.file(place.path), store.observe(place.path)
    before = opening.before if opening else last.version if last else None
    after, proposed = file.version, opening.proposed if opening else None
    if after == before and after != proposed:
        return  # It failed, or changed nothing.
    if after != proposed and file.writer not in ("", actor):
        return  # What is there is another's. If this write went first, that one is told.
    if proposed and not _is_much_the_same(sight, proposed, after):
        after = proposed  # Someone else has had a hand in it too.
    (sight.replaced if replaces else sight.wrote)(place, before, after)
    if replaces and opening:
        change = store.last_change(place.path, opening.at, not_by=actor)
        if change and change.after not in (before, after) and change.before != after:
            yield Overwritten(place, change)


def _is_much_the_same(sight: Sight, one: str, other: str) -> bool:
    if one == other:
        return True
    texts = text_of(sight.snapshots, one), text_of(sight.snapshots, other)
    return texts[0] is None or texts[1] is None or has_same_words(texts[0], texts[1])


def _end_command(sight: Sight, intent: Intent, openings: dict[str, Opening]) -> Iterator[str]:
    """The viewed files that a program changed. Those that were stale have an opening."""
    declared = set(map(os.path.realpath, intent.writes))
    for view, file, _ in sight.behind(everything=True):
        before = openings[file.path].before if file.path in openings else view.seen
        if file.path in declared or file.version == before or file.writer:
            continue
        old, new = (text_of(sight.snapshots, version) for version in (before, file.version))
        is_formatted = intent.formats and old and new and is_tidied(old, new)
        place, actor = Place(file.path, view.label), sight.actor.id
        is_own_move = intent.moves_in_git and view.seen == before
        if is_formatted or intent.names(file.path):
            sight.wrote(place, before, file.version)
            yield file.path
        elif is_own_move and sight.store.are_own_edits_apart(
            actor, file.path, before, file.version
        ):
            sight.saw(place, file.version)
            yield file.path
        elif not view.twin_of:
            sight.store.changed_during(actor, file)


def _read_places(sight: Sight, intent: Intent) -> Iterator[tuple[Place, bool]]:
    for path, whole in intent.reads.items():
        if (place := sight.layout.place(path)) and os.access(path, os.R_OK | os.F_OK):
            # A glance at a huge log is not worth hashing it.
            if whole or os.path.getsize(path) <= LARGEST or sight.layout.tracking(place.label):
                yield place, whole
        elif place and not os.path.exists(path) and _is_missed(sight, place):
            yield place, True


def _is_missed(sight: Sight, place: Place) -> bool:
    """Whether finding no file is worth a view: a glob that matched nothing is not."""
    return not is_glob(place.label) or bool(sight.view(place.path))


def _end_read(
    sight: Sight,
    intent: Intent,
    place: Place,
    whole: bool,
    opening: Opening | None,
    output: str | None,
) -> None:
    """The output decides: hosts cut a long one, and the file may have changed during the call."""
    now = sight.store.observe(place.path).version
    before = opening.before if opening else now
    view = sight.view(place.path)
    if before == now and (not view or view.seen == now or now == ABSENT):
        return sight.saw(place, now)
    if whole:
        texts = {version: lines_of(sight.snapshots, version) for version in (before, now)}
        shown = [v for v, t in texts.items() if output is None or t is None or shows_all(output, t)]
        if output is not None:
            shown.sort(key=lambda version: -len(texts[version] or ()))
        if shown:
            return sight.saw(place, shown[0])
    asked = intent.action.lines if isinstance(intent.action, Read) else None
    is_search = any(os.path.realpath(access.path) == place.path for access in intent.searches)
    return sight.glimpsed(place, before, partial(_shown, output, asked, is_search))


def _shown(
    output: str | None, asked: range | None, is_search: bool, old: Lines, new: Lines
) -> Shown:
    found = set(asked or ()) if output is None else found_in(output, new)
    if output and asked:
        part = new[asked.start : asked.stop]
        found = set(asked) if shows_all(output, part) else found.intersection(asked)
    return shown_by_read(old, new, found, is_search)


def _end_search(sight: Sight, intent: Intent, output: str) -> None:
    """Which files a search or a diff showed is known only from its output."""
    names = list(dict.fromkeys(_MATCHED_FILE.findall(output)))[:_MOST_MATCHED]
    paths = {(n, os.path.join(folder, n)) for n in names for folder in intent.sweeps_folders}
    for name, path in paths:
        if os.path.isfile(path) and (place := sight.layout.place(path)):
            own = "\n".join(line for line in output.split("\n") if line.startswith(f"{name}:"))
            if own and (sight.layout.tracking(place.label) or sight.view(place.path)):
                version = sight.store.observe(place.path).version
                sight.glimpsed(place, version, partial(_shown, own, None, True))
    for view, file, _ in sight.behind(everything=True) if intent.shows_diff else ():
        heading = f"/{view.label}"
        if part := "".join(
            p for p in output.split("\n--- ") if heading in p[: 2 * len(heading) + 99]
        ):
            place = Place(file.path, view.label)
            sight.glimpsed(place, file.version, partial(shown_by_diff, output=part))
