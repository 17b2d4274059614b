"""The memory for an agent that is started with a prompt, whether or not it has hooks."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from coherence.journal.boundary import Boundary
from coherence.journal.index import Index
from coherence.memory import wording
from coherence.memory.briefing import read_briefing
from coherence.memory.fitting import fitted, left_out
from coherence.memory.handover import read_note, read_stops
from coherence.memory.lessons import bears_on, distinct_lessons
from coherence.memory.preferences import read_preferences
from coherence.memory.repo_map.current import full_map
from coherence.model.problems import InputError
from coherence.model.quoting import QUOTING
from coherence.workspace.config import load_config

TOKENS, FEWEST_TOKENS = 3_000, 200
_BYTES_PER_TOKEN = 3  # Prose takes about four, but paths and other scripts take fewer.


def memory_for_prompt(
    root: Path,
    focus: Sequence[Boundary] = (),
    tokens: int = TOKENS,
    is_loaded: Callable[[Path], bool] = lambda _: False,
) -> str:
    """`focus` holds the work order's boundary. `is_loaded` says if the host reads a file itself."""
    if tokens < FEWEST_TOKENS:
        raise InputError(f"The memory needs {FEWEST_TOKENS} tokens or more. Give it more, or none.")
    if load_config(root)[0].features.memory == "off":
        return ""
    with closing(Index(root)) as journal:
        lessons = distinct_lessons(journal)
    sections = [
        wording.handover_section(read_note(root), next(iter(read_stops(root, 1)), None)),
        wording.preference_section(read_preferences(root)),
        wording.lesson_section(
            [each for each in lessons if bears_on(each, focus)]
            + [each for each in lessons if not each.about]
        ),
        wording.map_section(full_map(root, focus)),
    ]
    room, opening = tokens * _BYTES_PER_TOKEN - _size(QUOTING), ""
    if (briefing := read_briefing(root)) and not is_loaded(briefing.file):
        opening = wording.briefing_text(briefing, root, room - _size(left_out(sections)), _size)
    rest = fitted(sections, room - _size(opening), _size)
    return "\n".join(filter(None, [opening, rest, QUOTING if "«" in rest else ""]))


def _size(line: str) -> int:
    return len(line.encode(errors="replace")) + 1
