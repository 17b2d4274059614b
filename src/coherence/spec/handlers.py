"""Checks that each entrance's handler and guard exist. Reads source, so no hook calls this."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from coherence.model.problems import Problem
from coherence.model.quoting import quoted
from coherence.model.spelling import suggest
from coherence.spec.entrances import same_thing
from coherence.spec.model import Entrance, Specs, Thing
from coherence.spec.values import SOURCE_SUFFIXES

DeclaredNames = Callable[[str, bytes], set[str]]  # From a file's path and text, its top level.


class Sources:
    def __init__(self, root: Path, files: Collection[str], declared_names: DeclaredNames) -> None:
        self._root, self._declared_names = root, declared_names
        self._files = set(files)
        self._code = sorted(file for file in files if file.endswith(SOURCE_SUFFIXES))
        self._names: dict[str, set[str]] = {}

    def find(self, component: str, path: str) -> str | None:
        """A path as a spec writes it: from the component, else from the root."""
        places = (f"{component}/{path}", path)
        return next((p for p in places if p in self._files and (self._root / p).is_file()), None)

    def near(self, component: str) -> list[str]:
        """The paths that a spec could have meant, as it would write them."""
        return [file.removeprefix(f"{component}/") for file in self.under(component)]

    def under(self, folder: str) -> list[str]:
        return [file for file in self._code if folder == "." or file.startswith(f"{folder}/")]

    def within(self, door: Thing) -> list[str]:
        """The files of a module or package, whose path may be given by its ending."""
        if door.kind == "package":
            return [file for file in self._code if f"/{door.path}/" in f"/{file}"]
        return [file for file in self._code if f"/{file}".endswith(f"/{door.path}")]

    def names(self, file: str) -> set[str]:
        if file not in self._names:
            self._names[file] = self._declared_names(file, self._text(file))
        return self._names[file]

    def declared(self, names: set[str], files: list[str]) -> set[str]:
        """Those of `names` at the top level of some file. Only files that spell one are parsed."""
        sought = set(names)
        for file in files:
            if not sought:
                break
            text = self._text(file)
            if any(name.encode() in text for name in sought):
                sought -= self.names(file)
        return names - sought

    def _text(self, file: str) -> bytes:
        path = self._root / file
        return path.read_bytes() if path.is_file() else b""


def entrance_problems(specs: Specs, sources: Sources) -> Iterator[Problem]:
    doors = [door for i in specs.invariants if i.chokepoint for door in i.chokepoint.doors]
    found = _bare_handlers_found(specs, sources)
    for entrance in specs.entrances:
        faults = (
            _handler_fault(entrance, sources, found.get(entrance.component, set())),
            _guard_fault(entrance.guard, doors, sources),
        )
        yield from (Problem(entrance.file, entrance.line, *fault) for fault in faults if fault)


def _bare_handlers_found(specs: Specs, sources: Sources) -> dict[str, set[str]]:
    """By component, so that each component's files are read once."""
    sought: dict[str, set[str]] = {}
    for entrance in specs.entrances:
        if entrance.handler and not entrance.handler.path:
            sought.setdefault(entrance.component, set()).add(_top_level(entrance.handler))
    return {folder: sources.declared(n, sources.under(folder)) for folder, n in sought.items()}


def _handler_fault(entrance: Entrance, sources: Sources, found: set[str]) -> tuple[str, str] | None:
    handler = entrance.handler
    if handler is None or (not handler.path and handler.name in found):
        return None
    if not handler.path:
        message = f"No file of this component declares the handler {quoted(handler.name)}."
        return message, "Name a top-level symbol, as `symbol` or `symbol in file`."
    file = sources.find(entrance.component, handler.path)
    if file is None:
        otherwise = "Give its path from the component's folder or from the project root."
        fix = suggest(handler.path, sources.near(entrance.component), otherwise)
        return f"The handler's file {quoted(handler.path)} is not in the project.", fix
    name = _top_level(handler)
    if name and file.endswith(SOURCE_SUFFIXES) and name not in sources.names(file):
        fix = suggest(name, sources.names(file), "Name a top-level symbol of that file.")
        return f"{quoted(file)} does not declare the handler {quoted(name)}.", fix
    return None


def _guard_fault(
    guard: Thing | None, doors: list[Thing], sources: Sources
) -> tuple[str, str] | None:
    if guard is None or any(same_thing(guard, door) for door in doors):
        return None
    files = [
        file
        for door in doors
        if door.kind in ("module", "package")
        for file in sources.within(door)
        if same_thing(guard, Thing(file, "symbol", guard.name, file))
    ]
    if sources.declared({_top_level(guard)}, files):
        return None
    otherwise = "Name an invariant's `chokepoint:`, or a top-level symbol of a chokepoint module."
    fix = suggest(guard.text, [door.text for door in doors if door.name], otherwise)
    return f"The guard {quoted(guard.text)} is not a declared chokepoint.", fix


def _top_level(thing: Thing) -> str:
    return thing.name.partition(".")[0]
