"""How each runner is told to measure coverage into a folder of ours, and what it leaves there."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from coherence.model.problems import UnavailableError
from coherence.model.quoting import quoted
from coherence.oracles.setups import Runner

Hits = dict[str, set[int]]  # Lines, by absolute path.

_PLUGIN = "coherence_observer"
_LCOV = "lcov.info"


class PytestTest(Struct):
    node: str
    file: str
    lines: Hits

    @property
    def titles(self) -> tuple[str, ...]:
        name, bracket, parameters = self.node.partition("[")
        *groups, title = name.split("::")[1:] or [""]
        return (*groups, title + bracket + parameters)


class PytestReport(Struct):
    """Of one process: with xdist, there are several."""

    tests: list[PytestTest] = []
    loaded: list[str] = []
    lacking: str = ""  # A Python that has no coverage.py.


def pytest_environment(given: Mapping[str, str], root: Path, folder: Path) -> dict[str, str]:
    """Variables reach pytest through any configured command, where options would not."""
    shutil.copy(Path(__file__).with_name("pytest_observer.py"), folder / f"{_PLUGIN}.py")
    return {
        **given,
        "PYTHONPATH": os.pathsep.join(filter(None, (given.get("PYTHONPATH"), str(folder)))),
        "PYTEST_PLUGINS": ",".join(filter(None, (given.get("PYTEST_PLUGINS"), _PLUGIN))),
        "COHERENCE_OBSERVE_INTO": str(folder),
        "COHERENCE_OBSERVE_ROOT": str(root),
        "COVERAGE_FILE": str(folder / "data"),  # For the project's own pytest-cov.
        "COVERAGE_CORE": "ctrace",  # The default from Python 3.14 on cannot tell tests apart.
    }


def read_pytest(folder: Path) -> list[PytestReport]:
    try:
        texts = map(Path.read_bytes, folder.glob("*.json"))
        reports = [msgspec.json.decode(text, type=PytestReport) for text in texts]
    except msgspec.DecodeError as error:
        raise UnavailableError(f"The coverage report is damaged: {error}") from error
    if python := next((report.lacking for report in reports if report.lacking), None):
        raise UnavailableError(
            f"coverage.py is not installed for {quoted(python)}. "
            "Add `coverage` to the project's test dependencies."
        )
    return reports


def with_lcov(command: list[str], runner: Runner, folder: Path) -> list[str]:
    """The command with the options that make a JavaScript runner write LCOV."""
    options = {
        "vitest": [
            *("--coverage.enabled", "--coverage.reporter=lcovonly", "--coverage.allowExternal"),
            *("--coverage.reportOnFailure", f"--coverage.reportsDirectory={folder}"),
            "--coverage.thresholds.autoUpdate=false",  # It would rewrite the project's config.
        ],
        "jest": ["--coverage", f"--coverageDirectory={folder}", "--coverageReporters=lcovonly"],
        "node:test": [
            *("--experimental-test-coverage", "--enable-source-maps", "--test-reporter=lcov"),
            f"--test-reporter-destination={folder / _LCOV}",
        ],
    }[runner]
    words = [w for w in command if w not in ("--coverage=false", "--coverage.enabled=false")]
    is_script = words[:2] == ["/bin/sh", "-c"]
    if runner == "node:test":  # Its options go before the files.
        if is_script:
            script = words[2].replace(" --test ", f" {shlex.join(options)} --test ", 1)
            return [*words[:2], script, *words[3:]]
        return [new for word in words for new in ([*options, word] if word == "--test" else [word])]
    if is_script:
        return [*words[:2], f"{words[2].rstrip()} {shlex.join(options)}", *words[3:]]
    return [*words, *options]


def read_lcov(folder: Path, cwd: Path) -> Hits | None:
    """For each file that was loaded, the first line of each function that was called."""
    if not (folder / _LCOV).exists():
        return None
    hits: Hits = {}
    called: set[int] = set()
    declared: dict[str, list[int]] = {}
    for line in (folder / _LCOV).read_text(errors="surrogateescape").splitlines():
        kind, _, value = line.partition(":")
        number, _, name = value.partition(",")
        if kind == "SF":
            called, declared = hits.setdefault(os.path.realpath(cwd / value), set()), {}
        elif kind == "FN" and number.isdigit():
            declared.setdefault(name, []).append(int(number))
        elif kind == "FNDA" and declared.get(name):
            first = declared[name].pop(0)  # Two methods may share a name.
            called.update([first] if number != "0" else [])
    return hits


def lacking_package(output: str) -> str | None:
    """vitest's coverage comes in a package of its own."""
    found = re.search(r"Cannot find \w+ '(@vitest/coverage-\w+)", output)
    return found[1] if found else None
