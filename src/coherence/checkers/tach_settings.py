"""What `tach.toml` and the `tach.domain.toml` files below it declare."""

import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from msgspec import Struct, convert, field
from msgspec.structs import replace
from wcmatch import glob

from coherence.checkers.reading import Modules, reading, toml_table
from coherence.checkers.settings import TACH_DOMAIN
from coherence.code.python.roots import folders_above

ROOT = "<root>"  # The code that is in no module.


class Dependency(Struct, frozen=True):
    path: str
    deprecated: bool = False


class Module(Struct, frozen=True):
    path: str = ""
    paths: tuple[str, ...] = ()
    depends_on: tuple[str | Dependency, ...] | None = None
    cannot_depend_on: tuple[str | Dependency, ...] | None = None
    visibility: tuple[str, ...] | None = None
    layer: str | None = None
    utility: bool = False
    unchecked: bool = False
    strict: bool = False
    depends_on_external: tuple[str, ...] | None = None
    cannot_depend_on_external: tuple[str, ...] | None = None


class Interface(Struct, frozen=True):
    expose: tuple[str, ...]
    of: tuple[str, ...] = field(default=(".*",), name="from")
    visibility: tuple[str, ...] | None = None
    data_types: str = "all"

    def __post_init__(self) -> None:
        for pattern in (*self.expose, *self.of):
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(f"{pattern} is not a regular expression ({error})") from error


class Layer(Struct, frozen=True):
    name: str
    closed: bool = False


class Settings(Struct, frozen=True):
    modules: tuple[Module, ...] = ()
    interfaces: tuple[Interface, ...] = ()
    root: Module | None = None  # In a domain.
    layers: tuple[str | Layer, ...] = ()
    source_roots: tuple[str, ...] = (".",)
    root_module: str = "ignore"
    layers_explicit_depends_on: bool = False
    forbid_circular_dependencies: bool = False
    exact: bool = False


class Tach:
    def __init__(self, file: Path, files: Collection[str]) -> None:
        """`files` are from its folder. Raises InputError."""
        self.settings = _read(file)
        self.roots = _source_roots(self.settings.source_roots, files)
        self.code = Modules(files, self.roots)
        self.modules: dict[str, Module] = {}
        self.interfaces = list(self.settings.interfaces)
        self.missing: list[str] = []  # Declared, and not among the files.
        self._declare(self.settings.modules)
        for path in sorted(path for path in files if posixpath.basename(path) == TACH_DOMAIN):
            if name := self.code.names.get(posixpath.dirname(path)):
                self._declare_domain(name, _read(file.parent / path))

    def module_of(self, name: str) -> str:
        above = (folder.replace("/", ".") for folder in folders_above(name.replace(".", "/")))
        return next((each for each in (name, *above) if each in self.modules), ROOT)

    def interfaces_of(self, module: str) -> list[Interface]:
        return [each for each in self.interfaces if any(admits(p, module) for p in each.of)]

    def _declare(self, modules: Collection[Module]) -> None:
        for module in modules:
            for pattern in module.paths or (module.path,):
                names = [ROOT] if pattern == ROOT else self.code.matching(pattern)
                self.missing += [pattern] * (not names)
                for name in names:
                    # A module named outright overrides a pattern.
                    if name == pattern or "*" in self.modules.get(name, Module("*")).path:
                        self.modules[name] = replace(module, path=pattern)

    def _declare_domain(self, home: str, domain: Settings) -> None:
        def whole(name: str) -> str:
            if name in ("", "<domain_root>"):
                return home
            return name[2:] if name.startswith("//") else f"{home}.{name}"

        def each(names: tuple[str | Dependency, ...] | None) -> tuple[str, ...] | None:
            return None if names is None else tuple(map(whole, named(names)))

        self._declare(
            [
                replace(
                    module,
                    paths=each(module.paths or (module.path,)),
                    depends_on=each(module.depends_on),
                    cannot_depend_on=each(module.cannot_depend_on),
                    visibility=each(module.visibility),
                )
                for module in (*filter(None, [domain.root]), *domain.modules)
            ]
        )
        self.interfaces += [replace(face, of=each(face.of)) for face in domain.interfaces]


def admits(pattern: str, name: str) -> bool:
    """tach anchors a pattern without grouping it."""
    return re.search(f"^{pattern}$", name) is not None


def named(dependencies: tuple[str | Dependency, ...] | None) -> Iterator[str]:
    return (each if isinstance(each, str) else each.path for each in dependencies or ())


def _read(file: Path) -> Settings:
    with reading(file) as text:
        return convert(toml_table(text, "tach"), Settings)


def _source_roots(patterns: Collection[str], files: Collection[str]) -> list[str]:
    wanted = [posixpath.normpath(pattern) for pattern in patterns]
    folders = sorted({above for file in files for above in folders_above(file)} - {""})
    return [""] * ("." in wanted) + glob.globfilter(folders, wanted, flags=glob.GLOBSTAR)
