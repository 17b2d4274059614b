"""The usable keys of one bullet. The unknown, empty and repeated ones are reported."""

from collections.abc import Callable, Collection, Iterator

from coherence.model.quoting import quoted
from coherence.model.spelling import suggest
from coherence.spec.model import Unfilled
from coherence.spec.outline import SECTIONS, Bullet, Line, Outline
from coherence.spec.values import has_placeholder

_REPEATABLE = ("refuted", "checklist", "step", "leaves", "pitfall", "learned")


class Keys:
    def __init__(
        self,
        outline: Outline,
        bullet: Bullet,
        known: Collection[str] | None,
        is_unfilled: Callable[[str], bool] = has_placeholder,
    ) -> None:
        self.outline, self.name, self.line = outline, bullet.head.key, bullet.head.number
        self.sentence = bullet.head.value
        self.bullet = bullet
        self._is_unfilled = is_unfilled
        self._written: dict[str, Line] = {}
        self._usable: dict[str, list[Line]] = {}
        if is_unfilled(self.name) or is_unfilled(self.sentence):
            outline.unfilled.append(Unfilled(outline.file, self.line, self.name))
        for line in bullet.lines if known is not None else ():
            self._take(line, known or ())

    def __getitem__(self, key: str) -> str:
        """The value, or "" if it is absent or unfilled."""
        return self._usable[key][0].value if key in self._usable else ""

    def all(self, key: str) -> list[Line]:
        return self._usable.get(key, [])

    def is_written(self, key: str) -> bool:
        """Even if empty or unfilled."""
        return key in self._written

    def report(self, key: str, message: str, fix: str) -> None:
        line = self._written[key].number if key in self._written else self.line
        self.outline.report(line, message, fix)

    def has_pair(self, first: str, second: str) -> bool:
        """For keys that mean something only together; one alone is reported."""
        for present, absent in ((first, second), (second, first)):
            if self[present] and not self[absent]:
                message = f"{quoted(self.name)} has `{present}:` but no `{absent}:`."
                fix = f"Give it `{absent}: <value>`. Until then it is not checked."
                self.report(present, message, fix)
        return bool(self[first] and self[second])

    def _take(self, line: Line, known: Collection[str]) -> None:
        if line.key not in known:
            fix = suggest(line.key, known, "" if known else "Remove it: this section has no keys.")
            self.outline.report(line.number, f"Unknown key {quoted(line.key)}.", fix)
        elif line.key in self._written and line.key not in _REPEATABLE:
            message = f"`{line.key}:` is already set on line {self._written[line.key].number}."
            self.outline.report(line.number, message, self._fix_for_repeat())
        else:
            self._written.setdefault(line.key, line)
            self._take_value(line)

    def _take_value(self, line: Line) -> None:
        if not line.value:
            self.outline.report(line.number, f"`{line.key}:` is empty.", "Fill it in or remove it.")
        elif self._is_unfilled(line.value):
            self.outline.unfilled.append(Unfilled(self.outline.file, line.number, line.key))
        else:
            self._usable.setdefault(line.key, []).append(line)

    def _fix_for_repeat(self) -> str:
        above = self.bullet.previous
        if above and len(above.lines) < len(self.bullet.lines) / 2:
            return (
                f"If this bullet was inserted among the keys of {quoted(above.head.key)}, "
                "move it below them. Otherwise keep one line."
            )
        return "Keep one line, or begin a new bullet above this one."


def read_bullets(
    outlines: Collection[Outline],
    section: str,
    known: Collection[str] | None = None,
    is_unfilled: Callable[[str], bool] = has_placeholder,
) -> Iterator[Keys]:
    """A section's bullets in all specs, each with a name unique in its component."""
    uses: dict[tuple[str, str], int] = {}
    for outline in outlines:
        for bullet in outline.bullets(section):
            keys = Keys(outline, bullet, known or SECTIONS[section], is_unfilled)
            if not keys.name or not keys.sentence:
                message = "This bullet lacks a name or the text after it."
                outline.report(keys.line, message, "Write `- name: one sentence`.")
                keys.name = keys.name or "unnamed"
            count = uses[outline.folder, keys.name] = uses.get((outline.folder, keys.name), 0) + 1
            if count > 1:
                message = f"The name {quoted(keys.name)} is already used in this component."
                outline.report(keys.line, message, "Give each bullet a name of its own.")
                keys.name += f" ({count})"  # Both are still checked, and told apart.
            yield keys
