"""Pyright guards a name with a leading underscore when `reportPrivateUsage` is an error."""

import posixpath
from collections.abc import Collection, Sequence
from pathlib import Path

import pyjson5
from msgspec import Struct, convert
from msgspec.structs import asdict, replace
from wcmatch import glob

from coherence.checkers.checker import Plant
from coherence.checkers.reading import Modules, json_in, reading, toml_table
from coherence.code.python.roots import SourceRoots
from coherence.code.targets import Target

_RULE = "reportPrivateUsage"
_DEEPEST = 10  # Of `extends`, which may form a circle.


class Settings(Struct, frozen=True, rename="camel"):
    extends: str | None = None
    include: tuple[str, ...] | None = None
    exclude: tuple[str, ...] | None = None
    ignore: tuple[str, ...] | None = None
    strict: tuple[str, ...] | None = None
    type_checking_mode: str | None = None
    report_private_usage: str | bool | None = None


class PyrightChecker:
    program = "pyright"

    def __init__(self, file: Path, files: Collection[str]) -> None:
        self._settings = _read(file.parent, file.name)
        self.code = Modules(files, SourceRoots(files).ordered)

    def watched(self, protected: Target, doors: Collection[Target]) -> list[str]:
        word, settings = protected.word, self._settings
        if not word.startswith("_") or word.endswith("__"):
            return []
        level = settings.report_private_usage
        is_error = settings.type_checking_mode == "strict" if level is None else level
        # Files named on its command line are checked even if its settings leave them out.
        files = _within(settings.include or (".",), self.code.sources)
        files -= _within((*(settings.exclude or ()), *(settings.ignore or ())), files)
        if is_error not in (True, "error"):
            files = _within(settings.strict or (), files)
        return sorted(files)

    def arguments(self, plants: Sequence[Plant]) -> list[str]:
        return ["--outputjson", *sorted({f"./{plant.file}" for plant in plants})]

    def refused(self, output: str, plants: Sequence[Plant]) -> set[Plant]:
        return {
            plant
            for each in json_in(output)["generalDiagnostics"]
            if (each.get("rule"), each["severity"]) == (_RULE, "error")
            for plant in plants
            if each["file"].endswith(f"/{plant.file}")
            and each["range"]["start"]["line"] + 1 == plant.line
        }


def _within(patterns: Collection[str], files: Collection[str]) -> set[str]:
    deep = [*patterns, *(posixpath.normpath(f"{pattern}/**") for pattern in patterns)]
    return set(glob.globfilter(list(files), deep, flags=glob.GLOBSTAR))


def _read(home: Path, name: str, depth: int = 0) -> Settings:
    """With its paths made to start at `home`, and what it inherits filled in."""

    def moved(path: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(name), path))

    with reading(home / name) as text:
        try:
            given = toml_table(text, "pyright") if name.endswith(".toml") else pyjson5.decode(text)
        except pyjson5.Json5Exception as error:
            raise ValueError("it is not JSON") from error
        own = convert(given, Settings)
    is_heir = own.extends and depth < _DEEPEST
    inherited = _read(home, moved(own.extends or ""), depth + 1) if is_heir else Settings()
    values = {
        key: tuple(map(moved, value)) if isinstance(value, tuple) else value
        for key, value in asdict(own).items()
        if value is not None
    }
    return replace(inherited, **values)
