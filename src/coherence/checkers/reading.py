"""Reads a checker's settings, and names the modules that they speak of."""

import configparser
import json
import posixpath
import re
import tomllib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from wcmatch import glob

from coherence.code.python.layout import module_path
from coherence.code.python.roots import folders_above
from coherence.model.problems import InputError
from coherence.model.quoting import one_line

_FAULTS = (OSError, ValueError, TypeError, configparser.Error, msgspec.ValidationError)


@contextmanager
def reading(path: Path) -> Iterator[str]:
    """Gives the file's text, and turns a fault in reading it into an InputError."""
    try:
        yield path.read_text(encoding="utf-8-sig")
    except _FAULTS as error:
        raise InputError(
            f"{one_line(str(path))} cannot be used: {one_line(str(error))}. Mend that file."
        ) from error


def toml_table(text: str, tool: str) -> Any:
    """The tool's table in a shared file, or all of a file of its own."""
    data = tomllib.loads(text)
    return dict(data.get("tool", {})).get(tool, data)


def json_in(output: str) -> Any:
    """The report among a program's other messages. Raises ValueError."""
    start = re.search(r'^(?:\[\s*[]{]|\{\s*")', output, re.MULTILINE)
    return json.JSONDecoder().raw_decode(output, start.start() if start else 0)[0]


class Modules:
    """The modules and packages under some source roots. Paths are from the settings' folder."""

    def __init__(self, files: Iterable[str], roots: Collection[str]) -> None:
        self.paths: dict[str, list[str]] = {}  # A namespace package may have several.
        self.names: dict[str, str] = {}
        self.roots: list[str] = []  # Those that hold a source.
        self.sources = sorted(path for path in files if path.endswith(".py"))
        for file in self.sources:
            above = folders_above(file)
            if (root := next((f for f in above if f in roots), None)) is not None:
                self.roots += [root] * (root not in self.roots)
                for path in (file, *above[: above.index(root)]):
                    self._add(path, root)

    def matching(self, pattern: str) -> list[str]:
        """`*` stands for one part of a dotted name, and `**` for one or more."""
        if "*" not in pattern:
            return [pattern] if pattern in self.paths else []
        wanted = pattern.replace(".", "/").replace("**", "**/*")
        found = glob.globfilter(
            [name.replace(".", "/") for name in self.paths], wanted, flags=glob.GLOBSTAR
        )
        return sorted(name.replace("/", ".") for name in found)

    def _add(self, path: str, root: str) -> None:
        if path not in self.names:
            inner = path.removeprefix(f"{root}/") if root else path
            name = module_path(inner) if path.endswith(".py") else inner
            self.names[path] = name.replace("/", ".")
            if posixpath.basename(path) != "__init__.py":
                self.paths.setdefault(self.names[path], []).append(path)


def is_under(name: str, package: str) -> bool:
    return f"{name}.".startswith(f"{package}.")
