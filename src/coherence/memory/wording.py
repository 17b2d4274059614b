"""Each part of the memory, as an agent reads it."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from textwrap import wrap

from coherence.code.model import DEFAULT
from coherence.journal.records import Lesson
from coherence.memory.briefing import Briefing
from coherence.memory.fitting import Measure, Section, how_many_fit
from coherence.memory.handover import Note, Stop
from coherence.memory.lessons import LONGEST_LESSON
from coherence.memory.repo_map.ranking import Ranked
from coherence.model.quoting import clean_lines, counted, one_line, quoted

_SHOW = "coherence memory show"
_MOST_FILES, _MOST_DEBTS = 12, 8
_PIECE = 400  # A longer line is broken, so that a part of it can be kept.


def briefing_text(briefing: Briefing, root: Path, room: int, size: Measure) -> str:
    """One that is too long is cut, and the agent is sent to the rest."""
    path = one_line(os.path.relpath(briefing.file, root))
    heading, pieces = f"The project's briefing, from {path}:", _pieces(briefing.text)
    lines = [f"| {piece}".rstrip() for _, piece in pieces]
    if size(whole := "\n".join([heading, *lines])) <= room:
        return whole

    def rest(line: int) -> str:
        return f"Before you start, read the briefing in {path} from line {line} on."

    count = how_many_fit(lines, room - size(heading) - size(rest(pieces[-1][0])), size)
    return "\n".join([*([heading] if count else []), *lines[:count], rest(pieces[count][0])])


def handover_section(note: Note | None, stop: Stop | None) -> Section:
    lines = []
    if note:
        lines += [f"- The note left at {_minute(note.at)}:"]
        lines += [f"  {quoted(piece, _PIECE)}" for _, piece in _pieces(note.text) if piece.strip()]
    lines += stop_lines(stop) if stop else []
    return Section("Handover in this worktree:", lines, "handover line", f"{_SHOW} handover")


def stop_lines(stop: Stop) -> list[str]:
    who = f"{one_line(stop.host, 40)} session {one_line(stop.session, 40)}".strip()
    lines = [f"- The {who} stopped at {_minute(stop.at)}."]
    lines += [
        f"  Its work order: {one_line(id, 40)} {quoted(what, 200)}" for id, what in stop.orders
    ]
    if files := [one_line(path, 120) for path in stop.files[:_MOST_FILES]]:
        more = len(stop.files) - len(files)
        lines.append(f"  It changed {', '.join(files)}{f' and {more} more' if more else ''}.")
    lines += [f"  It left {debt}." for debt in stop.debts[:_MOST_DEBTS]]
    if more := len(stop.debts[_MOST_DEBTS:]):
        lines.append(f"  And {counted(more, 'more debt')}: `coherence status`.")
    return lines


def preference_section(preferences: Sequence[str]) -> Section:
    lines = [f"- {one_line(text, 1_000)}" for text in preferences]
    return Section("The user's own preferences:", lines, "preference", f"{_SHOW} preferences")


def lesson_section(lessons: Sequence[Lesson]) -> Section:
    lines = [lesson_line(lesson) for lesson in lessons]
    return Section("Lessons learned here:", lines, "lesson", f"{_SHOW} lessons")


def lesson_line(lesson: Lesson) -> str:
    about = f" (about {one_line(', '.join(lesson.about), 120)})" if lesson.about else ""
    return f"- {one_line(lesson.id, 40)} {quoted(lesson.text, LONGEST_LESSON)}{about}"


def map_section(ranked: Sequence[Ranked] | None) -> Section:
    heading, noun, command = (
        "Repo map, the most used first (name:line):",
        "map line",
        "coherence memory map",
    )
    if ranked is None:
        line = f"- It is being brought up to date. `{command}` waits for it."
        return Section("Repo map:", [line], noun, command)
    files = defaultdict(list)
    for symbol, _ in ranked:
        name = "default export" if symbol.name == DEFAULT else f"{symbol.kind} {symbol.name}"
        files[symbol.path].append(f"{one_line(name, 80)}:{symbol.line}")
    lines = [f"- {one_line(path, 160)}: {', '.join(names)}" for path, names in files.items()]
    return Section(heading, lines, noun, command)


def _pieces(text: str) -> list[tuple[int, str]]:
    """Each with the number of its line."""
    return [
        (number, piece)
        for number, line in enumerate(clean_lines(text), 1)
        for piece in (wrap(line, _PIECE, break_on_hyphens=False) if line[_PIECE:] else [line])
    ]


def _minute(at: str) -> str:
    return f"{one_line(at[:16]).replace('T', ' ')} UTC"
