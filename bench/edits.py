"""A seeded series of the edits that an agent makes."""

import os
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import count
from pathlib import Path

from bench.sandbox import Sandbox
from bench.spec import read_rules

_RETURN = re.compile(r"^( +)return\b", re.MULTILINE)
_STATEMENT = {".py": "bench_step = {n}", ".ts": "void {n};"}
_FUNCTION = {
    ".py": "\n\ndef bench_helper_{n}(value: int) -> int:\n    return value + {n}\n",
    ".ts": "\nexport function benchHelper{n}(value: number): number {{\n  return value + {n}\n}}\n",
}


class Kind(StrEnum):
    BODY = "a function's body"
    FUNCTION = "a new top-level function"
    FILE = "a new file"
    BYPASS = "a new bypass"
    UNDO = "the bypass undone"


@dataclass(frozen=True, slots=True)
class Edit:
    kind: Kind
    path: str
    before: str | None  # None for a new file.
    after: str

    @property
    def bypass_line(self) -> int | None:
        return self.after.count("\n") if self.kind is Kind.BYPASS else None

    def apply(self, root: Path) -> None:
        (root / self.path).write_text(self.after)


class Editor:
    """Each edit is made from the files as they stand, so apply it before taking the next."""

    def __init__(self, box: Sandbox, busy: Sequence[str], seed: int) -> None:
        self._root, self._corpus = box.root, box.corpus
        self._random, self._numbers = random.Random(seed), count(1)
        rule = read_rules(box.root)[box.corpus.rule]
        spared = (rule.path, box.corpus.hub, *rule.door_paths)
        # A use in a door or a test is no bypass.
        files = [p for p in box.sources() if not p.startswith(spared) and "test" not in p]
        self._pools = (files, sorted(set(files) & set(busy)))

    def round(self) -> Iterator[Edit]:
        yield self.body(self.pick())
        yield self.function(self.pick())
        yield self._new_file(self.pick())
        yield from self.bypass_and_undo()

    def pick(self) -> str:
        """Half come from files with a protected site, which a uniform choice would seldom meet."""
        while True:
            path = self._random.choice(self._random.choice(self._pools))
            if _RETURN.search(self._read(path)):
                return path

    def body(self, path: str) -> Edit:
        text = self._read(path)
        place = self._random.choice(list(_RETURN.finditer(text)))
        line = f"{place[1]}{self._numbered(_STATEMENT)}\n"
        return Edit(Kind.BODY, path, text, text[: place.start()] + line + text[place.start() :])

    def function(self, path: str) -> Edit:
        text = self._read(path)
        return Edit(Kind.FUNCTION, path, text, text + self._numbered(_FUNCTION))

    def bypass_and_undo(self) -> Iterator[Edit]:
        path = self.pick()
        text = self._read(path)
        to_root = os.path.relpath(self._root, (self._root / path).parent)
        broken = f"{text}\n{self._corpus.bypass.format(root=to_root)}"
        yield Edit(Kind.BYPASS, path, text, broken)
        yield Edit(Kind.UNDO, path, broken, text)

    def _new_file(self, neighbour: str) -> Edit:
        path = Path(neighbour).with_stem(f"bench_new_{next(self._numbers)}")
        return Edit(Kind.FILE, str(path), None, self._numbered(_FUNCTION).lstrip())

    def _numbered(self, templates: dict[str, str]) -> str:
        return templates[self._corpus.suffix].format(n=next(self._numbers))

    def _read(self, path: str) -> str:
        return (self._root / path).read_text()
