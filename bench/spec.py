"""Reads the bench's rules without Coherence, so that the peers' answers owe it nothing."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_BULLET = re.compile(r"^- (.+?):.*\n  protects: (.+)\n  chokepoint: (.+)$", re.MULTILINE)


class Point(NamedTuple):
    path: str  # From the root.
    line: int  # 1-based.
    column: int  # 0-based.


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    symbol: str  # Empty for a module or a package.
    path: str
    door_paths: tuple[str, ...]

    @property
    def word(self) -> str:
        return self.symbol.rpartition(".")[2] or Path(self.path).stem

    def declaration(self, root: Path) -> Point:
        text = (root / self.path).read_text()
        *owners, name = self.symbol.split(".")
        start = 0
        for owner in owners:
            start = _find(rf"^(?:export )?(?:class|interface) ({owner})\b", text, start)
        lead = r" +(?:async def |def |self\.|readonly )?" if owners else r"(?:\w+ )*"
        offset = _find(rf"^{lead}({name}) ?[:=(<\[]", text, start)
        column = offset - text.rfind("\n", 0, offset) - 1
        return Point(self.path, text.count("\n", 0, offset) + 1, column)


def read_rules(root: Path) -> dict[str, Rule]:
    rules = {}
    for name, protects, doors in _BULLET.findall((root / "Project.spec.md").read_text()):
        symbol, _, path = protects.rpartition(" in ")
        door_paths = tuple(door.rpartition(" in ")[2] for door in doors.split(", "))
        rules[name] = Rule(name, symbol, path, door_paths)
    return rules


def _find(pattern: str, text: str, start: int) -> int:
    match = re.compile(pattern, re.MULTILINE).search(text, start)
    if match is None:
        raise LookupError(f"no declaration matches {pattern}")
    return match.start(1)
