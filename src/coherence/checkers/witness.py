"""Grades a rule `checker-choked` once a checker has refused a use planted in a copy.

It runs the project's programs, so it is for the caller's process, never a hook or the daemon.
"""

import os
import posixpath
import shutil
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from coherence.checkers.checker import Checker, Plant
from coherence.checkers.import_linter import LinterChecker
from coherence.checkers.pyright import PyrightChecker
from coherence.checkers.settings import IMPORT_LINTER, PYRIGHT, TACH, upward
from coherence.checkers.tach import TachChecker
from coherence.code.python.environment import program_folders
from coherence.code.targets import Target
from coherence.enforcement.classify import Rule, Standing
from coherence.enforcement.report import Result
from coherence.model.problems import CoherenceError, UnavailableError
from coherence.model.quoting import one_line
from coherence.workspace.config import listed, load_config
from coherence.workspace.copies import throwaway_copy
from coherence.workspace.git import in_main_checkout
from coherence.workspace.listing import Exclusions, list_files
from coherence.workspace.processes import run_tree

CHECKERS: dict[str, Callable[[Path, Collection[str]], Checker]] = {
    TACH: TachChecker,
    IMPORT_LINTER: LinterChecker,
    PYRIGHT: PyrightChecker,
}
_PLANTS = 3  # For each rule, since one file may be excused by a comment or a setting.
_READ_BY_CHECKERS = (".py", ".pyi", ".toml", ".cfg", ".json", "ignore", "importlinter", ".typed")


def witness(
    root: Path, name: str, settings: Path, results: Collection[Result], timeout: float
) -> list[Result]:
    """Those of the rules that the checker claims to guard: regraded, or with why they are not."""
    home = settings.parent
    claimed = list(results)
    try:
        files = [p for p in list_files(home, Exclusions(home, ())) if os.path.isfile(f"{home}/{p}")]
        checker = CHECKERS[name](settings, files)
        rules = {r.address: _rule(r, root, home) for r in results}
        hosts = {address: _hosts(checker, rule) for address, rule in rules.items()}
        if not (claimed := [result for result in results if hosts[result.address]]):
            return []
        uses = {
            r.address: (_use(checker, rules[r.address].protected), hosts[r.address])
            for r in claimed
        }
        refusals = _try(checker, _program(checker.program, root, home), home, uses, timeout)
    except CoherenceError as error:
        return [replace(r, note=f"{name} was not tried. {error}") for r in claimed]
    return [_graded(r, name, refusals[r.address], hosts[r.address]) for r in claimed]


def _rule(result: Result, root: Path, home: Path) -> Rule:
    """With its paths starting at the checker's folder."""

    def moved(path: str) -> str:
        return os.path.relpath(root / path, home)

    protected, *doors = (replace(each, path=moved(each.path)) for each in result.targets)
    exempt = listed((result.entry.origin and result.entry.origin.exempt) or ())
    test_folders = load_config(root)[0].test_folders
    return Rule(protected, tuple(doors), tuple(map(moved, exempt)), test_folders)


def _hosts(checker: Checker, rule: Rule) -> list[str]:
    """A few files, in different folders, where a use would be a bypass."""
    by_folder = {
        posixpath.dirname(file): file
        for file in checker.watched(rule.protected, rule.doors)
        if rule.standing_at(file) is Standing.BYPASS
        and not any(thing.holds_file(file) for thing in (rule.protected, *rule.doors))
    }
    files = list(by_folder.values()) if rule.protected.path in checker.code.names else []
    return files[:: max(len(files) // _PLANTS, 1)][:_PLANTS]


def _use(checker: Checker, thing: Target) -> str:
    module = checker.code.names[thing.path]
    name, _, member = thing.name.partition(".")
    if not name:
        return f"import {module}"
    statement = f"from {module} import {name}"
    return f"{statement}; {name}.__new__({name}).{member}" if member else statement


def _try(
    checker: Checker,
    program: str,
    home: Path,
    uses: Mapping[str, tuple[str, Iterable[str]]],
    timeout: float,
) -> dict[str, list[str]]:
    """For each rule's line of code and files, the files in which the line was refused."""
    with throwaway_copy(home, lambda name: name.endswith(_READ_BY_CHECKERS)) as copy:
        planted = {
            address: [_plant(copy.root, file, line) for file in files]
            for address, (line, files) in uses.items()
        }
        plants = [plant for each in planted.values() for plant in each]
        # The copy is not installed, and a report must not be wrapped to a terminal's width.
        paths = [copy.env["PYTHONPATH"], *(str(copy.root / r) for r in checker.code.roots)]
        env = copy.env | {"PYTHONPATH": os.pathsep.join(paths), "COLUMNS": "1000", "NO_COLOR": "1"}
        env.pop("FORCE_COLOR", None)
        done = run_tree([program, *checker.arguments(plants)], copy.root, timeout, env)
    if done.status is None:
        raise UnavailableError(f"It gave no answer in {timeout:g} s. Raise --timeout.")
    try:
        refused = checker.refused(done.output, plants)
    except (ValueError, LookupError, TypeError) as error:
        said = one_line(done.output.strip()[-300:])
        raise UnavailableError(f"`{checker.program}` gave no report: {said}") from error
    return {address: [p.file for p in each if p in refused] for address, each in planted.items()}


def _plant(copy: Path, file: str, line: str) -> Plant:
    path = copy / file
    if not path.parent.resolve().is_relative_to(copy):  # The copy only links to some folders.
        raise UnavailableError(f"{one_line(file)} cannot be copied.")
    text = b"\n".join([*path.read_bytes().splitlines(), b"", line.encode(), b""])
    path.unlink()  # It may be a link to the original.
    path.write_bytes(text)
    return Plant(file, text.count(b"\n"))


def _program(name: str, root: Path, home: Path) -> str:
    """The project's own, else the caller's. Nothing is downloaded."""
    folders = [each for f in (root, *upward(home, root)) for each in (f, in_main_checkout(f))]
    places = program_folders(folders, load_config(root)[0].python_environment)
    places += [folder / "node_modules/.bin" for folder in folders]
    path = os.pathsep.join([*map(str, places), *os.get_exec_path()])
    wanted = (name == "tach" and os.getenv("COHERENCE_TACH")) or name
    if found := shutil.which(wanted, path=path):
        return os.path.abspath(found)
    raise UnavailableError(f"`{one_line(wanted)}` is not in the project's environment or on PATH.")


def _graded(result: Result, name: str, refused: list[str], hosts: list[str]) -> Result:
    if not refused:
        return replace(result, note=f"{name} let a use pass that was planted in {hosts[0]}.")
    entry = replace(
        result.entry,
        grade="checker-choked",
        enforcer=name,
        refutation="refused by the checker",
        reason=f"{result.entry.reason}; {name} refused a use planted in {one_line(refused[0])}",
    )
    return replace(result, entry=entry, note="")
