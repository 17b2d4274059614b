"""Restates import-linter's contracts as `depends on:` lines and chokepoints."""

from collections.abc import Collection, Iterator
from pathlib import Path

from coherence.adoption.declared import Declared, Guarded, Header
from coherence.checkers.linter_settings import Ban, Contract, Linter, listed
from coherence.model.quoting import quoted
from coherence.spec.boundaries import DEEP
from coherence.workspace.registry import is_within

_CHAINED = ("forbidden", "independence", "layers")
_KNOWN = (*_CHAINED, "protected", "private_modules")


def read_import_linter(file: Path, files: Collection[str]) -> Declared:
    """`files` are from the folder of the settings. Raises InputError."""
    linter = Linter(file, files)
    bans: list[Ban] = []
    guarded: list[Guarded] = []
    notes = [
        f"The root package {quoted(name)} was not found."
        for name in linter.packages
        if name not in linter.code.paths
    ]
    for contract in linter.contracts:
        notes += _left_behind(linter, contract)
        if contract.type == "protected" and linter.named(contract.allowed_importers):
            guarded += _chokepoints(linter, contract)
        else:
            bans += (
                Ban(source, target, tuple(_paths(linter, contract, *ban.spared)))
                for ban in linter.bans(contract)
                for source in _paths(linter, contract, ban.source, is_whole=bool(ban.spared))
                for target in _paths(linter, contract, ban.target)
            )
    if any(contract.type in _CHAINED for contract in linter.contracts):
        notes.append("Only import-linter follows a chain of imports through other modules.")
    return Declared(list(_headers(bans)), guarded, notes, linter.code.paths)


def _paths(linter: Linter, contract: Contract, *names: str, is_whole: bool = False) -> list[str]:
    """A package's folder or, where the contract means it as a module, its own file."""
    paths = [path for name in names for path in linter.code.paths[name]]
    if contract.as_packages or is_whole:
        return paths
    files = (path if path.endswith(".py") else f"{path}/__init__.py" for path in paths)
    return [file for file in files if file in linter.code.names]


def _headers(bans: Collection[Ban]) -> Iterator[Header]:
    """Only the innermost line binds a file, so each repeats what is banned around it."""
    sources = {ban.source for ban in bans}
    borders = {path for ban in bans for path in (ban.target, *ban.spared)}
    places = sources | {p for p in borders if any(is_within(p, source) for source in sources)}
    for place in sorted(places):
        items = {item for ban in bans if _binds(ban, place) for item in _banned(ban, places)}
        yield Header(place, False, tuple(sorted(items)), is_inverted=True)


def _binds(ban: Ban, place: str) -> bool:
    spared = ban.spared if is_within(ban.source, ban.target) else (ban.target, *ban.spared)
    return is_within(place, ban.source) and not any(is_within(place, path) for path in spared)


def _banned(ban: Ban, places: Collection[str]) -> list[str]:
    if is_within(ban.source, ban.target):  # A package may always import itself.
        around = (p for p in places if is_within(p, ban.target) and not is_within(p, ban.source))
        return [ban.target, *around]
    return [ban.target if ban.target.endswith(".py") else ban.target + DEEP]


def _chokepoints(linter: Linter, contract: Contract) -> Iterator[Guarded]:
    doors = tuple(_paths(linter, contract, *linter.named(contract.allowed_importers)))
    because = " ".join(listed(contract.broken_contract_guidance)) or contract.name
    for name in linter.named(contract.protected_modules):
        for path in _paths(linter, contract, name):
            yield Guarded(f"{name} is protected", path, doors, because)


def _left_behind(linter: Linter, contract: Contract) -> Iterator[str]:
    name = quoted(contract.name)
    if contract.type not in _KNOWN:
        yield f"Only import-linter checks {name}, of type {quoted(contract.type)}."
        return
    if not any(linter.bans(contract)):
        yield f"{name} forbids nothing among this project's modules."
    elif absent := [m for m in listed(contract.forbidden_modules) if not linter.named(m)]:
        yield f"Only import-linter keeps {name} from {quoted(', '.join(absent))}."
    if contract.ignore_imports or contract.ignored_imports or contract.allowed_imports:
        yield f"The imports that {name} excuses count as bypasses until they are in a baseline."
    if contract.exhaustive:
        yield f"Only import-linter checks that {name} is exhaustive."
