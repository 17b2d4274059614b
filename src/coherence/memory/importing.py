"""Plans what a `.codehere/` folder adds to the memory. What is there already stays as it is."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from coherence.journal.index import Filter
from coherence.journal.paths import clean
from coherence.journal.records import Lesson
from coherence.journal.refusals import check_texts
from coherence.journal.writer import Writer
from coherence.memory import briefing, handover, skills
from coherence.memory.codehere import FOLDER, Contents, OldLesson
from coherence.memory.files import check_within, read_text
from coherence.memory.preferences import add_preferences, preference_file, preferences_in, tidy
from coherence.model.quoting import counted, one_line
from coherence.workspace.atomic import replace_file

# By this a second import knows the briefing, however it has been edited since.
_MARK = f"<!-- Imported from {FOLDER} -->"


class Step(NamedTuple):
    what: str
    to: str
    do: Callable[[], object] | None  # None: something else is in its place.


def plan_import(contents: Contents, writer: Writer) -> list[Step]:
    root = writer.root
    return [
        *_briefing(contents.briefing, root),
        *_handover(contents.handover, root),
        *_lessons(contents.lessons, writer),
        *_preferences(contents.preferences, root),
        *(step for name, files in contents.skills.items() for step in _skill(name, files, root)),
    ]


def _briefing(text: str, root: Path) -> Iterator[Step]:
    file = root / briefing.NAME
    present = read_text(file, root)
    if text and _MARK not in present and text.strip() not in present:
        check_within(file, root)
        before = file.read_bytes() if present else b""
        ending = b"\r\n" if b"\r\n" in before else b"\n"
        gap = b"" if not before else ending if before.endswith(b"\n") else ending * 2
        added = f"{_MARK}\n{text.strip()}\n".encode().replace(b"\n", ending)
        to = f"the end of {briefing.NAME}" if present else briefing.NAME
        yield Step("the briefing", to, partial(replace_file, file, before + gap + added))


def _handover(text: str, root: Path) -> Iterator[Step]:
    note = handover.read_note(root)
    if text and not (note and note.text == text.strip()):
        write = None if note else partial(handover.write_note, root, text)
        yield Step("the handover note", handover.NOTE, write)


def _lessons(lessons: list[OldLesson], writer: Writer) -> Iterator[Step]:
    """One that was imported and then retracted stays retracted."""
    recorded = writer.index.records(Filter(["lesson"]))
    known = {(r.text, r.about) for r in recorded if isinstance(r, Lesson)}
    rooted = (
        OldLesson(text, tuple(clean(path.removeprefix(f"{writer.root}/")) for path in about))
        for text, about in lessons
    )
    new = [lesson for lesson in dict.fromkeys(rooted) if lesson not in known]
    check_texts({"lesson": new})

    def record() -> None:
        for lesson in new:
            writer.write(Lesson, **lesson._asdict())

    if new:
        yield Step(counted(len(new), "lesson"), "the journal", record)


def _preferences(texts: list[str], root: Path) -> Iterator[Step]:
    known = preferences_in(file := preference_file(root))
    if new := [text for text in dict.fromkeys(map(tidy, texts)) if text not in known]:
        check_texts({"preference": new})
        yield Step(counted(len(new), "preference"), str(file), partial(add_preferences, file, new))


def _skill(name: str, files: dict[str, Path | str], root: Path) -> Iterator[Step]:
    folder = root / skills.FOLDER / name
    check_within(folder, root)
    contents = {
        folder / path: source.encode() if isinstance(source, str) else source.read_bytes()
        for path, source in files.items()
    }

    def copy() -> None:
        for (target, content), source in zip(contents.items(), files.values(), strict=True):
            replace_file(target, content)
            if isinstance(source, Path):
                shutil.copymode(source, target)

    if not all(file.is_file() and file.read_bytes() == held for file, held in contents.items()):
        do = None if folder.exists() else copy
        yield Step(f"the skill {one_line(name)}", f"{skills.FOLDER}/{name}", do)
