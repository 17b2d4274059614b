"""What was learned the hard way, and the defects that should have taught something."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from coherence.journal.boundary import Boundary
from coherence.journal.defects import classification
from coherence.journal.index import Index
from coherence.journal.paths import anchor, clean, covers
from coherence.journal.records import Decision, Defect, Dismissal, Lesson, Record
from coherence.model.quoting import quoted

LONGEST_LESSON = 1_000
_MOST_CITED = 5


class Recurrence(NamedTuple):
    kind: str
    defects: tuple[str, ...]  # Their ids, oldest first.

    @property
    def offer(self) -> str:
        cited = ",".join(id for id in self.defects[-_MOST_CITED:] if id.replace("-", "").isalnum())
        return (
            f"{len(self.defects)} defects are of the class {quoted(self.kind, 80)}. Teach the next "
            f'agent: coherence memory learn "<how to avoid it>" --cite {cited}'
        )


def distinct_lessons(journal: Index) -> list[Lesson]:
    """Newest first. Several agents often learn the same thing."""
    found: dict[tuple[str, frozenset[str]], Lesson] = {}
    for lesson in reversed(journal.standing(Lesson)):
        words = " ".join(lesson.text.casefold().split()).rstrip(".")
        found.setdefault((words, frozenset(lesson.about)), lesson)
    return list(found.values())


def bears_on(lesson: Lesson, focus: Sequence[Boundary]) -> bool:
    """Whether work within one of the boundaries may touch what the lesson is about."""
    return any(
        boundary.holds(anchor(about))
        or any(covers(anchor(about), anchor(p)) for p in boundary.patterns if p[0] != "!")
        for about in map(clean, lesson.about)
        for boundary in focus
    )


def recurrences(journal: Index) -> list[Recurrence]:
    """Each class with two defects or more, until a lesson cites one of them."""
    defects = journal.standing(Defect)
    answers: dict[str, list[Record]] = defaultdict(list)
    for answer in journal.answers_to([defect.id for defect in defects]):
        about = answer.classifies if isinstance(answer, Decision) else answer
        answers[getattr(about, "of", "")].append(answer)
    classes: dict[str, list[str]] = defaultdict(list)
    for defect in defects:
        kind = classification(defect, answers[defect.id]).get("class")
        if kind and not any(isinstance(answer, Dismissal) for answer in answers[defect.id]):
            classes[re.sub(r"[\s_-]+", " ", kind.casefold()).strip()].append(defect.id)
    cited = {id for lesson in journal.standing(Lesson) for id in lesson.cites}
    return [
        Recurrence(kind, tuple(ids))
        for kind, ids in classes.items()
        if len(ids) > 1 and cited.isdisjoint(ids)
    ]
