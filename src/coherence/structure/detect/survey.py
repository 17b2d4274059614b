"""What a framework is given to look at, and what it must say about itself."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from coherence.structure.detect import outline as o
from coherence.structure.detect.files import Files
from coherence.structure.detect.model import Detected
from coherence.structure.detect.program import Program, spelled
from coherence.structure.detect.rounds import forwarded, rounds

T = TypeVar("T")


class Decorated(NamedTuple):
    function: o.Function
    decorator: o.Expression
    call: o.Call  # For a bare decorator, a call without arguments.


class Survey:
    def __init__(self, program: Program, files: Files, picked: Iterable[str]) -> None:
        self.program, self.files, self.read = program, files.paths, files.read
        self.modules = [files.outline(path) for path in picked]  # Those with the framework's words.
        self._files = files

    def calls(self, verbs: Collection[str] | None = None) -> Iterator[o.Call]:
        """Those of these methods, once for each time that they are made; else all, as written."""
        for call in (call for module in self.modules for call in module.calls):
            if verbs is None:
                yield call
            elif call.verb in verbs:
                namesakes = self._by_name.get(call.scope.short_name, ()) if call.scope.name else ()
                for each in forwarded(self.program, call, namesakes):
                    yield from rounds(self.program, each)

    @cached_property
    def _by_name(self) -> dict[str, list[o.Call]]:
        calls = defaultdict(list)
        for call in self.calls():
            calls[spelled(call.callee)].append(call)
        return calls

    def decorated(self) -> Iterator[Decorated]:
        for function in (f for module in self.modules for f in module.functions):
            yield from (Decorated(function, d, o.as_call(d, function)) for d in function.decorators)

    def named(self, names: tuple[str, ...]) -> list[str]:
        return [p for p in self.files if p.endswith(names) and p.rpartition("/")[2] in names]

    def parsed(self, path: str, parse: Callable[[str], T]) -> T | None:
        try:
            return parse(self.read(path))
        except ValueError:
            self._files.give_up(path)
            return None


@dataclass(frozen=True, kw_only=True)
class Framework:
    detect: Callable[[Survey], Iterable[Detected]]
    language: str = ""
    # Its modules. Unless some file imports one, the framework is not looked for.
    libraries: tuple[str, ...] = ()
    # Text that makes a file worth parsing. `@verb` stands for the decorator `@anything.verb`.
    marks: tuple[str, ...] = ()

    @property
    def signs(self) -> tuple[str, ...]:
        forms = ("import {}", "from {}") if self.language == "python" else ('"{}', "'{}")
        return tuple(form.format(library) for library in self.libraries for form in forms)


def line_with(text: str, part: str) -> int:
    return text.count("\n", 0, max(text.find(part), 0)) + 1
