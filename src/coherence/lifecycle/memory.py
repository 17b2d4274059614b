"""The project's memory in an agent's context: at its start, and at a path's first touch."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar
from zlib import crc32

from coherence.hosts.registry import HOSTS
from coherence.journal.records import Lesson
from coherence.lifecycle.context import Context
from coherence.lifecycle.reply import size
from coherence.lifecycle.touches import shown_paths
from coherence.lifecycle.work import worked_under
from coherence.memory import wording
from coherence.memory.briefing import briefing_file, read_briefing
from coherence.memory.fitting import fitted, left_out
from coherence.memory.handover import read_note, read_stops
from coherence.memory.lessons import distinct_lessons
from coherence.memory.preferences import read_preferences
from coherence.memory.repo_map.current import quick_map
from coherence.model.events import Event
from coherence.model.findings import WHILE_IN_CONTEXT, Finding
from coherence.model.problems import CoherenceError
from coherence.model.quoting import one_line

T = TypeVar("T")

_BRIEFINGS_OWN_ROOM = 3_000  # Beyond this it waits until the rest of orient has had its turn.
_ROOM_AT_A_TOUCH = 4_000
_MOST_PATHS = 200  # Of one call.


def briefing(event: Event, context: Context) -> Iterator[Finding]:
    file, host = briefing_file(context.root), HOSTS.get(event.host)
    if not file or (
        host and host.loads_briefing(file, Path(event.cwd).resolve(), event.actor.name)
    ):
        return
    if found := read_briefing(context.root):
        within = partial(wording.briefing_text, found, context.root, size=size)
        key = f"{WHILE_IN_CONTEXT}briefing {crc32(repr(found).encode())}"
        text = within(_BRIEFINGS_OWN_ROOM)
        yield Finding(text, once=(key,), essential=True, insistent=True, within=within)


def orient(event: Event, context: Context) -> Iterator[Finding]:
    root, journal, faults = context.root, context.journal, list[str]()
    focus = [order.boundary for order in worked_under(event.actor, journal.active_orders())]

    def unless_faulty(read: Callable[[Path], T]) -> T | None:
        try:
            return read(root)
        except (CoherenceError, OSError) as error:
            faults.append(f"A part of the memory was not read: {one_line(str(error))}")
            return None

    sections = [
        wording.handover_section(unless_faulty(read_note), next(iter(read_stops(root, 1)), None)),
        wording.preference_section(unless_faulty(read_preferences) or ()),
        wording.lesson_section([each for each in distinct_lessons(journal) if not each.about]),
        wording.map_section(quick_map(context.project, focus)),
    ]
    yield from map(Finding, faults)
    if least := left_out(sections):
        yield Finding(least, essential=True, within=partial(fitted, sections, size=size))


def lessons_for_reads(event: Event, context: Context) -> list[Finding]:
    is_any = context.journal.latest(Lesson, 1)  # Cheaper than reading a shell line again.
    return _lessons_about(list(shown_paths(event, context)), context) if is_any else []


def lessons_for_writes(event: Event, context: Context) -> list[Finding]:
    return _lessons_about(context.outcome.written, context)


def _lessons_about(paths: Sequence[str], context: Context) -> list[Finding]:
    if not paths:
        return []
    about = map(context.journal.about, paths[:_MOST_PATHS])
    found = {record for records in about for record in records if isinstance(record, Lesson)}
    lines = {
        f"{WHILE_IN_CONTEXT}lesson {lesson.id}": lesson
        for lesson in sorted(found, key=lambda lesson: lesson.at, reverse=True)
    }

    def text(keys: Sequence[str]) -> str:
        section = wording.lesson_section([lines[key] for key in keys])
        heading = "Lessons about what you just touched:"
        return fitted([section._replace(heading=heading)], _ROOM_AT_A_TOUCH, size)

    return [Finding(text, once=tuple(lines))] if lines else []
