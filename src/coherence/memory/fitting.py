"""Fits sections into a room, dropping from the bottom and saying what was left out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from coherence.model.quoting import counted

Measure = Callable[[str], int]  # The size of a line, with its line break.


class Section(NamedTuple):
    heading: str
    lines: Sequence[str]  # The most important first.
    noun: str  # What one line is.
    command: str  # Shows them all.

    @property
    def text(self) -> str:
        return "\n".join([self.heading, *self.lines]) if self.lines else ""


def fitted(sections: Sequence[Section], room: int, size: Measure) -> str:
    sections = [section for section in sections if section.lines]
    if size(whole := "\n".join(section.text for section in sections)) <= room:
        return whole
    kept: list[str] = []
    for place, section in enumerate(sections):
        # The closing line only shortens as more is kept.
        left = (
            room - sum(map(size, kept)) - size(left_out(sections[place:])) - size(section.heading)
        )
        count = how_many_fit(section.lines, left, size)
        kept += [section.heading, *section.lines[:count]] if count else []
        if count < len(section.lines):
            rest = section._replace(lines=section.lines[count:])
            kept.append(left_out([rest, *sections[place + 1 :]]))
            break
    return text if size(text := "\n".join(kept)) <= room else ""


def left_out(sections: Sequence[Section]) -> str:
    parts = [f"{counted(len(s.lines), s.noun)} (`{s.command}`)" for s in sections if s.lines]
    return f"Memory left out for length: {', '.join(parts)}." if parts else ""


def how_many_fit(lines: Sequence[str], room: int, size: Measure) -> int:
    for count, line in enumerate(lines):
        if (room := room - size(line)) < 0:
            return count
    return len(lines)
