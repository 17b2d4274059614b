"""A practice file is one section of a spec: bullets, with no header and no wrapped lines."""

from collections.abc import Collection, Iterator

from coherence.model.quoting import quoted
from coherence.spec.keys import Keys, read_bullets
from coherence.spec.outline import Bullet, Outline, Reader
from coherence.spec.values import has_placeholder

_SECTION = "practices"
_PROSE_KEYS = ("step", "leaves", "pitfall", "because")
_KEYS = ("when", *_PROSE_KEYS, "learned", "invariants", "hold", "reach")


def read_practice_outline(file: str, text: str) -> Outline:
    return _PracticeReader(Outline(file, sections={_SECTION: []})).read(text)


def practice_bullets(outlines: Collection[Outline]) -> Iterator[Keys]:
    return read_bullets(outlines, _SECTION, _KEYS, is_placeholder)


def is_placeholder(value: str) -> bool:
    """Only a whole value: a step may well say `deploy <tag>`."""
    return value.startswith("<") and value.find(">") == len(value) - 1 and has_placeholder(value)


class _PracticeReader(Reader):
    sections = {_SECTION: _KEYS}  # noqa: RUF012
    wrapping = (_SECTION,)

    def __init__(self, outline: Outline) -> None:
        super().__init__(outline)
        self._section = _SECTION

    def _finish(self) -> Outline:
        return self._outline

    def _take_heading(self, depth: int, name: str) -> None:
        fix = "Remove it: a practice file holds only bullets."
        self._report(f"Unexpected heading {quoted(name)}.", fix)

    def _continue(self, bullet: Bullet, text: str) -> None:
        fix = "Join it to the line above, or begin it with a key such as `step:`."
        self._report("This line has no key, and a practice's lines do not wrap.", fix)
        # Until that is mended, an agent should not be handed half a step.
        if not bullet.lines or bullet.lines[-1].key in _PROSE_KEYS:
            (bullet.lines[-1] if bullet.lines else bullet.head).parts.append(text)

    def _report_prose(self, fix: str) -> None:
        super()._report_prose("Write `- name: sentence`, then indented `key: value` lines.")
