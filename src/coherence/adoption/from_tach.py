"""Restates tach's modules, layers and interfaces as `depends on:` and `exposes:` lines."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from wcmatch import glob

from coherence.adoption.declared import Declared, Header
from coherence.checkers.tach_settings import ROOT, Dependency, Layer, Module, Tach, admits, named
from coherence.code.python.statements import statements
from coherence.model.quoting import quoted

_PLAIN = re.compile(r"(?:\w|\\?\.|(?<=\.)(?<!\\\.)[*+])+")


def read_tach(file: Path, files: Collection[str]) -> Declared:
    """`files` are from the folder of the settings. Raises InputError."""
    return _Restatement(file.parent, Tach(file, files)).declared()


class _Restatement:
    def __init__(self, home: Path, tach: Tach) -> None:
        self._home, self._tach, self._settings = home, tach, tach.settings
        self._layers = [Layer(x) if isinstance(x, str) else x for x in tach.settings.layers]
        self._modules = {ROOT: Module(ROOT, depends_on=()), **tach.modules}
        self._paths = {**tach.code.paths, ROOT: [root or "." for root in tach.roots]}
        self._ignores_root = tach.settings.root_module.lower() == "ignore"
        self._notes: list[str] = []

    def declared(self) -> Declared:
        names = [name for name in self._modules if name != ROOT or not self._ignores_root]
        headers = [h for name in names for h in (*self._dependencies(name), *self._facade(name))]
        return Declared(headers, [], [*self._notes, *self._left_behind()], self._paths)

    def _dependencies(self, name: str) -> Iterator[Header]:
        """Even a module that may import anything gets a line, which makes it a border."""
        module = self._modules[name]
        is_open = module.depends_on is None or module.unchecked
        listed = [
            other
            for other in self._modules
            if other != name and self._may_import(name, other) != is_open
        ]
        if self._ignores_root and not self._has_loose_code:
            listed = [other for other in listed if other != ROOT]
        for path in self._paths[name]:
            siblings = [] if is_open else [each for each in self._paths[name] if each != path]
            items = sorted({*siblings, *(each for other in listed for each in self._paths[other])})
            yield Header(path, False, tuple(items), is_inverted=is_open)

    def _may_import(self, name: str, other: str) -> bool:
        user, used = self._modules[name], self._modules[other]
        if user.unchecked or (other == ROOT and self._ignores_root):
            return True
        if used.visibility is not None and not _among(name, used.visibility):
            return False
        ranks = [layer.name for layer in self._layers]
        if user.layer in ranks and used.layer in ranks and user.layer != used.layer:
            above, below = ranks.index(user.layer), ranks.index(used.layer)
            if above > below or any(layer.closed for layer in self._layers[above + 1 : below]):
                return False
            if used.utility or not self._settings.layers_explicit_depends_on:
                return True
        if _among(other, named(user.cannot_depend_on)):
            return False
        return user.depends_on is None or used.utility or _among(other, named(user.depends_on))

    def _facade(self, name: str) -> Iterator[Header]:
        interfaces = self._tach.interfaces_of(name) if name != ROOT else []
        if any(each.visibility is not None for each in interfaces):
            self._notes.append(
                f"{quoted(name)} has an interface for some modules only. "
                "A facade is the same for all, so only tach checks who may use that one."
            )
        if all(each.visibility is not None for each in interfaces):
            return
        patterns = [pattern for each in interfaces for pattern in each.expose]
        items = dict.fromkeys(item for p in patterns for item in self._wildcards(name, p))
        for path in self._paths[name] if "*" not in items else ():
            yield Header(path, True, tuple(items))

    def _wildcards(self, name: str, pattern: str) -> list[str]:
        """A regular expression, as a facade's patterns."""
        bare = pattern.removeprefix("^").removesuffix("$")
        spelled = re.sub(r"\.[*+]", "*", bare).replace("\\", "")
        if _PLAIN.fullmatch(bare) and all(spelled.split(".")):
            return [spelled]
        self._notes.append(
            f"{quoted(name)} exposes {quoted(pattern)}, which a facade cannot say. "
            "The draft lists the matching names that are imported today."
        )
        inner = (each.removeprefix(f"{name}.") for each in self._imported)
        return sorted(m for m in inner if f"{name}.{m}" in self._imported and admits(pattern, m))

    @cached_property
    def _imported(self) -> set[str]:
        """The dotted names that some file imports from another module."""
        found, tach = set(), self._tach
        for file, own in tach.code.names.items():
            package = own.split(".")[: None if file.endswith("__init__.py") else -1]
            with suppress(OSError):  # As for a folder.
                for written in statements((self._home / file).read_bytes()):
                    levels = len(written.module) - len(rest := written.module.lstrip("."))
                    start = package[: len(package) + 1 - levels] if levels else []
                    name = ".".join(filter(None, (*start, rest, written.name)))
                    if tach.module_of(name) != tach.module_of(own):
                        found.add(name)
        return found

    @cached_property
    def _has_loose_code(self) -> bool:
        """Whether a module imports code that is in none, which tach lets it do."""
        tach = self._tach
        return any(
            tach.module_of(name) == ROOT and name.partition(".")[0] in tach.code.paths
            for name in self._imported
        )

    def _left_behind(self) -> Iterator[str]:
        settings, modules = self._settings, self._tach.modules.values()
        for name in self._tach.missing:
            yield f"The module {quoted(name)} matches no Python file, and is left out."
        dependencies = (each for module in modules for each in module.depends_on or ())
        used = {
            "forbid_circular_dependencies": settings.forbid_circular_dependencies,
            "exact": settings.exact,
            "strict": any(module.strict for module in modules),
            "deprecated": any(isinstance(d, Dependency) and d.deprecated for d in dependencies),
            "data_types": any(each.data_types != "all" for each in self._tach.interfaces),
            "depends_on_external": any(m.depends_on_external is not None for m in modules),
            "cannot_depend_on_external": any(m.cannot_depend_on_external for m in modules),
        }
        if keys := [f"`{key}`" for key, is_used in used.items() if is_used]:
            yield f"Only tach checks {', '.join(keys)}."


def _among(name: str, patterns: Iterable[str]) -> bool:
    slashed = [pattern.replace(".", "/").replace("/**", "{,/**}") for pattern in patterns]
    path = name.replace(".", "/")
    wild = [pattern for pattern in slashed if "*" in pattern]
    flags = glob.GLOBSTAR | glob.BRACE
    return path in slashed or (bool(wild) and glob.globmatch(path, wild, flags=flags))
