"""The commands that installing a Python package puts on the path."""

import configparser
import posixpath
import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

from coherence.code.python.roots import MANIFESTS
from coherence.structure.detect import outline as o
from coherence.structure.detect.entries import entry
from coherence.structure.detect.model import Detected, Symbol
from coherence.structure.detect.program import spelled
from coherence.structure.detect.survey import Framework, Survey, line_with
from coherence.structure.detect.symbols import symbol_of

_TABLES = (
    ("project", "scripts"),
    ("project", "gui-scripts"),
    ("project", "entry-points", "console_scripts"),
    ("tool", "poetry", "scripts"),
)
_TARGET = re.compile(r"\s*(\w[\w.]*)\s*(?::\s*([\w.]+))?")


class Script(NamedTuple):
    name: str
    at: Symbol
    target: o.Expression


def detect(survey: Survey) -> Iterator[Detected]:
    for name, at, target in scripts(survey):
        yield entry("command", "console script", name, at, symbol_of(survey.program, target))


def scripts(survey: Survey) -> Iterator[Script]:
    for path in survey.named(MANIFESTS):
        for name, written in _declared(survey, path):
            if match := _TARGET.match(written):
                beside = posixpath.join(posixpath.dirname(path), "setup.py")
                target = survey.program.named(beside, match[1])
                for member in match[2].split(".") if match[2] else ():
                    target = o.Member(target, member)
                yield Script(name, Symbol("", path, line_with(survey.read(path), written)), target)


def _declared(survey: Survey, path: str) -> list[tuple[str, str]]:
    if path.endswith(".toml"):
        return list(_from_pyproject(survey.parsed(path, tomllib.loads)))
    if path.endswith(".cfg"):
        lines = (survey.parsed(path, _from_setup_cfg) or "").splitlines()
    else:
        lines = list(_from_setup_py(survey, path))
    return [(n.strip(), t.strip()) for n, _, t in (line.partition("=") for line in lines) if t]


def _from_pyproject(content: Any) -> Iterator[tuple[str, str]]:
    for keys in _TABLES:
        table = content
        for key in keys:
            table = table.get(key) if isinstance(table, dict) else None
        if isinstance(table, dict):
            yield from ((name, to) for name, to in table.items() if isinstance(to, str))


def _from_setup_cfg(text: str) -> str:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(error) from error
    return parser.get("options.entry_points", "console_scripts", fallback="")


def _from_setup_py(survey: Survey, path: str) -> Iterator[str]:
    program = survey.program
    for call in program.outline(path).calls if "console_scripts" in survey.read(path) else ():
        if spelled(call.callee) == "setup":
            points = program.value(call.argument(None, "entry_points"))
            yield from program.literals(program.member(points, "console_scripts"))


FRAMEWORK = Framework(detect=detect)
