"""tach guards a thing when its module's interface exposes the chokepoint and not the thing."""

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from coherence.checkers.checker import Plant
from coherence.checkers.reading import json_in
from coherence.checkers.tach_settings import ROOT, Tach, admits
from coherence.code.targets import Target


class TachChecker:
    program = "tach"

    def __init__(self, file: Path, files: Collection[str]) -> None:
        self._tach = Tach(file, files)
        self.code = self._tach.code

    def watched(self, protected: Target, doors: Collection[Target]) -> Iterator[str]:
        module, member = self._place(protected)
        if protected.is_member or module == ROOT or not member:
            return
        interfaces = self._tach.interfaces_of(module)
        # Whoever may import a parent package reaches the thing as its attribute.
        parents = list(accumulate(member.split("."), lambda head, tail: f"{head}.{tail}"))
        for pattern in (pattern for each in interfaces for pattern in each.expose):
            if _opens(pattern, member) or any(admits(pattern, name) for name in parents):
                return
        public = [p for each in interfaces if each.visibility is None for p in each.expose]
        if any(self._is_exposed(door, module, public) for door in doors):
            for file in self.code.sources:
                if self._tach.module_of(self.code.names.get(file, "")) not in (module, ROOT):
                    yield file

    def arguments(self, plants: Sequence[Plant]) -> list[str]:
        return ["check", "--interfaces", "--output", "json"]

    def refused(self, output: str, plants: Sequence[Plant]) -> set[Plant]:
        located = (each["Located"] for each in json_in(output) if "Located" in each)
        return {
            plant
            for each in located
            if each["severity"] == "Error" and "PrivateDependency" in str(each["details"])
            for plant in plants
            if (plant.file, plant.line) == (each["file_path"], each["line_number"])
        }

    def _is_exposed(self, door: Target, module: str, patterns: Collection[str]) -> bool:
        """The module's `__init__.py` may hand a door on under its bare name."""
        home, member = self._place(door)
        names = (member, door.name.partition(".")[0]) if door.name else (member,)
        return home == module and any(
            not member or _opens(pattern, name) for pattern in patterns for name in names
        )

    def _place(self, thing: Target) -> tuple[str, str]:
        """Its module, and its dotted name within that."""
        holder = self.code.names.get(thing.path, "")
        module = self._tach.module_of(holder)
        name = ".".join(filter(None, (holder, thing.name.partition(".")[0])))
        return module, name.removeprefix(module).lstrip(".")


def _opens(pattern: str, name: str) -> bool:
    """Whether it exposes the name, or something in it."""
    spelled = pattern.replace("\\", "")
    return admits(pattern, name) or admits(pattern, f"{name}.x") or spelled.startswith(f"{name}.")
