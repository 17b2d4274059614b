"""What import-linter's contracts declare, from its INI or TOML settings."""

import configparser
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from msgspec import Struct, convert

from coherence.checkers.reading import Modules, is_under, reading, toml_table
from coherence.code.python.roots import SourceRoots

Listed = str | tuple[str, ...]


class Contract(Struct, frozen=True):
    type: str
    name: str = ""
    source_modules: Listed = ()
    forbidden_modules: Listed = ()
    protected_modules: Listed = ()
    allowed_importers: Listed = ()
    packages_with_private_modules: Listed = ()
    modules: Listed = ()
    layers: Listed = ()
    containers: Listed = ()
    ignore_imports: Listed = ()
    ignored_imports: Listed = ()
    allowed_imports: Listed = ()
    as_packages: bool = True
    exhaustive: bool = False
    broken_contract_guidance: Listed = ()


class Settings(Struct, frozen=True):
    root_package: Listed = ()
    root_packages: Listed = ()
    contracts: tuple[Contract, ...] = ()


class Ban(Struct, frozen=True):
    """No module under `source` may import one under `target`, but those under `spared`."""

    source: str
    target: str
    spared: tuple[str, ...] = ()


class Linter:
    def __init__(self, file: Path, files: Collection[str]) -> None:
        """`files` are from its folder. Raises InputError."""
        settings = _read(file)
        self.contracts = settings.contracts
        self.packages = [*listed(settings.root_package), *listed(settings.root_packages)]
        found = Modules(files, roots := SourceRoots(files).ordered)
        # The first source root that has a package hides any namesake in a later one.
        firsts = [min(found.paths[p], key=len) for p in self.packages if p in found.paths]
        inside = tuple(f"{path}/" for path in firsts)
        self.code = Modules((path for path in files if path.startswith(inside)), roots)

    def named(self, patterns: Listed) -> list[str]:
        return [name for pattern in listed(patterns) for name in self.code.matching(pattern)]

    def bans(self, contract: Contract) -> Iterator[Ban]:
        if contract.type == "forbidden":
            targets = self.named(contract.forbidden_modules)
            sources = self.named(contract.source_modules)
            yield from (Ban(s, t) for s in sources for t in targets if s != t)
        elif contract.type == "independence":
            yield from _apart(self.named(contract.modules))
        elif contract.type == "layers":
            for container in self.named(contract.containers) if contract.containers else [""]:
                yield from self._layered(container, listed(contract.layers))
        elif contract.type == "protected":
            allowed = self.named(contract.allowed_importers)
            for target in self.named(contract.protected_modules):
                yield from self._kept_for(target, *allowed)
        elif contract.type == "private_modules":
            within = self.named(contract.packages_with_private_modules or tuple(self.packages))
            for name in sorted(self.code.paths):
                parent, _, word = name.rpartition(".")
                is_private = word.startswith("_") and not word.endswith("__")
                if is_private and any(is_under(parent, package) for package in within):
                    yield from self._kept_for(name, parent)

    def _kept_for(self, target: str, *allowed: str) -> Iterator[Ban]:
        return (Ban(p, target, (target, *allowed)) for p in self.named(tuple(self.packages)))

    def _layered(self, container: str, layers: Iterable[str]) -> Iterator[Ban]:
        higher: list[str] = []
        for layer in layers:
            tails = (tail.strip(" \t()") for tail in layer.replace("|", ":").split(":"))
            names = self.named(tuple(f"{container}.{tail}".lstrip(".") for tail in tails))
            yield from (Ban(name, above) for name in names for above in higher)
            yield from _apart(names if "|" in layer else ())
            higher += names


def listed(value: Listed) -> list[str]:
    lines = value.splitlines() if isinstance(value, str) else value
    return [line.strip() for line in lines if line.strip()]


def _apart(names: Collection[str]) -> Iterator[Ban]:
    return (Ban(one, other) for one in names for other in names if one != other)


def _read(file: Path) -> Settings:
    with reading(file) as text:
        if file.suffix == ".toml":
            return convert(toml_table(text, "importlinter"), Settings, strict=False)
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_string(text, file.name)
        contracts = [dict(parser[name]) for name in parser if name.startswith("importlinter:")]
        given = {**dict(parser.items("importlinter")), "contracts": contracts}
        return convert(given, Settings, strict=False)
