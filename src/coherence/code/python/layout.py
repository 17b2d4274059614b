"""How one project's Python modules find each other, and how to tell ty."""

import posixpath
import sys
import sysconfig
from collections.abc import Collection, Iterable
from keyword import iskeyword
from pathlib import Path

from ty import find_ty_bin

from coherence.code.document import Document
from coherence.code.language import Setting
from coherence.code.lsp import Launch
from coherence.code.model import Declaration, Fake, Mention
from coherence.code.python.environment import find_environment
from coherence.code.python.plain import plain
from coherence.code.python.roots import MANIFESTS, SourceRoots, folders_above
from coherence.code.rewrite import Rewrite
from coherence.model.problems import UnavailableError
from coherence.workspace.registry import top_of

# `find_ty_bin` reads these. Python 3.11 fills them on first use, and shows a second thread half.
sysconfig.get_config_vars()

SUPPORT = (*MANIFESTS, "ty.toml")
# Loaded before any project code, so no project module can stand in for them.
_PRELOADED = frozenset({"abc", "builtins", "codecs", "io", "os", "site", "stat", "sys", "time"})


def module_path(path: str) -> str:
    """A module's or package's path without suffix or `__init__`."""
    stem = path.removesuffix(".pyi").removesuffix(".py")
    return posixpath.dirname(stem) if posixpath.basename(stem) == "__init__" else stem


def _is_importable(dotted: str) -> bool:
    return all(name.isidentifier() and not iskeyword(name) for name in dotted.split("."))


class PythonLayout:
    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._roots = SourceRoots(setting.files, setting.homes)
        self._top = top_of(setting.root)
        self._from_top = setting.root.relative_to(self._top).as_posix()
        self._keys: dict[str, frozenset[str]] = {}

    def scope(self, path: str) -> str:
        folder = posixpath.dirname(path)
        is_loose = folder not in self._roots.packages and folder not in self._roots.ordered
        return folder if is_loose and self._runs_as_script(path) else self._roots.member_of(path)

    def _runs_as_script(self, path: str) -> bool:
        """Whether it imports a neighbour by its bare name, as only a script can."""
        folder, imports = posixpath.dirname(path), self._setting.imports(path)
        as_package = tuple(f"{key}/" for key in self.keys_of(folder))
        neighbours = {f"{folder}/{key}.py" for key in imports - sys.stdlib_module_names} - {path}
        return any(neighbour in self._setting.files for neighbour in neighbours) and not any(
            key.startswith(as_package) for key in imports
        )

    def launch(self, scope: str) -> Launch:
        root = self._setting.root
        paths = dict.fromkeys([*(root / f for f in self._roots.for_member(scope)), self._top])
        environment = {"python-platform": "all", "extra-paths": [str(path) for path in paths]}
        if python := self._environment(scope):
            environment["python"] = str(python)
        elif self._setting.python_environment:
            raise UnavailableError(
                f"pythonEnvironment names {self._setting.python_environment}, which is not an "
                "environment. Create it, or correct the config."
            )
        try:
            command = (find_ty_bin(), "server")
        except FileNotFoundError as error:
            raise UnavailableError("ty is not installed. Reinstall Coherence.") from error
        options = {"diagnosticMode": "off", "configuration": {"environment": environment}}
        return Launch("ty", command, str(root), options, is_lazy=True)

    def fingerprint(self) -> object:
        python = self._environment("")
        installed = python.glob("lib/python*/site-packages") if python else ()
        return (
            self._roots.ordered,
            self._roots.outranked,
            python,
            [folder.stat().st_mtime_ns for folder in installed],
        )

    def depends_on(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        is_one_more = folder in self._roots.inner and path in self._setting.files
        return name.startswith("__init__.") or not (folder in self._roots.packages or is_one_more)

    def keys_of(self, path: str) -> frozenset[str]:
        if path not in self._keys:
            spellings = self._setting.spellings(path)
            self._keys[path] = frozenset(
                k for p in spellings for k in self._keys_of(module_path(p))
            )
        return self._keys[path]

    def _keys_of(self, module: str) -> Iterable[str]:
        yield module
        yield posixpath.normpath(f"{self._from_top}/{module}")
        for folder in folders_above(module):
            if folder not in self._roots.packages:
                yield module.removeprefix(folder + "/")

    def keys_named(self, importer: str, specifier: str) -> Iterable[str]:
        name = specifier.lstrip(".")
        if name == specifier:
            return () if name.partition(".")[0] in _PRELOADED else (name.replace(".", "/"),)
        above = folders_above(importer)
        base = above[min(len(specifier) - len(name), len(above)) - 1]
        return (f"{base}/{name.replace('.', '/')}".strip("/"),)

    def source_for(self, path: str) -> str:
        implemented = path.endswith(".pyi") and path[:-1] in self._setting.files
        return path[:-1] if implemented else path

    def plain(self, document: Document, mentions: Collection[Mention]) -> Rewrite:
        package = self._roots.dotted(document.path.removesuffix(".py")).rpartition(".")[0]
        return plain(document, mentions, package, document.path in self._setting.files)

    def fake(self, path: str, thing: str, declaration: Declaration | None, tag: str) -> Fake:
        module = self._roots.dotted(module_path(thing))
        if not _is_importable(module):
            module = posixpath.basename(module_path(thing))  # A script: found beside its importer.
        if declaration is None:
            return Fake("", f"import {module} as {tag}", f"from {module} import *")
        name, *members = declaration.name.split(".")
        local = name if path == thing else tag
        imported = "" if path == thing else f"from {module} import {name} as {tag}"
        if members:
            owner = ".".join([local, *members[:-1]])
            return Fake(imported, f"def {tag}_use(it: {owner}): return it.{members[-1]}")
        listed = f"__all__ += ['{tag}']" if imported else ""
        return Fake(listed, f"def {tag}_use(): return {local}", imported)

    def _environment(self, scope: str) -> Path | None:
        setting = self._setting
        return find_environment(setting.root, setting.python_environment, scope, setting.homes)
