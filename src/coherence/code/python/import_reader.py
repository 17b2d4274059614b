"""Resolves Python's imports to the project's files."""

import posixpath
import re
import sys
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from coherence.code.document import Document, Lines, is_field
from coherence.code.import_model import Import, ImportReader, Written, is_aside
from coherence.code.language import Language, Setting
from coherence.code.python import dynamic
from coherence.code.python.layout import module_path
from coherence.code.python.roots import MANIFESTS, SourceRoots, folders_above, member_with
from coherence.code.python.statements import binding, statements
from coherence.workspace.root import worktree_top

_LOADS = (b"import_module", b"__import__", b"sys.modules")
_STATEMENTS = ("import_statement", "import_from_statement", "ERROR")


class PythonImports:
    def __init__(self, language: Language, setting: Setting) -> None:
        self._language, self._setting = language, setting
        self._roots = SourceRoots(setting.files, setting.homes)
        top = worktree_top(str(setting.root)) or setting.root
        self._from_top = list(setting.root.relative_to(top).parts)
        sources = [path for path in setting.files if language.is_source(path)]
        # As in Python, a package hides a module of its name. Source hides a stub.
        sources.sort(key=lambda path: (path.endswith(".py"), "/__init__." in path))
        self._modules = {module_path(n): path for path in sources for n in setting.spellings(path)}
        self._folders = {above for name in self._modules for above in folders_above(name)}
        self._folders |= self._roots.packages
        self._homes: dict[tuple[str, str], tuple[str, bool] | None] = {}

    def scan(self, path: str, text: bytes) -> Iterator[Written]:
        return statements(text)

    def scan_indirect(self, path: str, text: bytes, stated: Sequence[Written]) -> Iterator[Written]:
        if any(load in text for load in _LOADS):
            document = self._language.parse(path, text)
            for _, argument, module in dynamic.loads(document):
                line = document.line_of(argument.start_byte)
                yield Written(module, "", line, line, argument.start_byte, way="load")
        if packages := dict(self._packages_bound(path, stated)):
            names = "|".join(map(re.escape, packages)).encode()
            chains = list(re.finditer(rb"(?<![\w.])(%s)((?:\.\w+)+)" % names, text))
            lines = Lines(text)
            for chain in chains:
                name, line = chain[1].decode(), lines.point(chain.start())[0] + 1
                module = packages[name] + chain[2].decode()
                yield Written(module, "", line, line, chain.start(), name, "attribute")

    def resolve(self, path: str, written: Written) -> Import | None:
        if (located := self._locate(path, written.module)) is None:
            return None
        base, names, certain = located
        names = [*names, written.name] if written.name else names
        for depth in range(len(names), -1 if written.module[0] == "." else 0, -1):
            place = "/".join([base, *names[:depth]]).strip("/")
            if target := self._modules.get(place):
                return Import(target, ".".join(names[depth:]), written, certain)
            if place in self._folders:
                break  # A namespace package has no file.
        return None

    def follow(
        self, path: str, written: Written, names: Sequence[str]
    ) -> tuple[str | None, tuple[str, ...]]:
        dot = "." if names and not written.module.endswith(".") else ""
        found = self.resolve(path, replace(written, module=written.module + dot + ".".join(names)))
        if found is None:
            return None, tuple(names)
        return found.target, tuple(filter(None, found.name.split(".")))

    def point(self, text: bytes, found: Import) -> int:
        written = found.written
        is_named = written.name and (not found.name or written.module.endswith("."))
        dotted = r"[\s\\]*\.[\s\\]*".join(map(re.escape, written.module.strip(".").split(".")))
        sought = rf"import\b.*?\b{re.escape(written.name)}" if is_named else rf"\b{dotted}"
        match = re.compile(rf"(?s){sought}\b".encode()).search(text, written.offset + 1)
        return match.end() - 1 if match else written.offset

    def weigh(self, document: Document, found: Import) -> bool | None:
        written = found.written
        node, parent, *_ = document.at(written.offset)
        if written.way == "statement" and parent.type not in _STATEMENTS:
            return None
        if written.way == "attribute":
            if parent.type != "attribute" or not is_field(parent, "object", node):
                return None
            if not dynamic.is_only_imported(document, written.bound):
                return False
        return found.certain and not (self._is_shadowed(found) or self._is_rival(document, found))

    def words_changed(self, before: ImportReader, paths: Iterable[str]) -> set[str] | None:
        if not isinstance(before, PythonImports) or before._shape() != self._shape():
            return None
        spellings = (name for path in paths for name in self._setting.spellings(path))
        words = {posixpath.basename(name).partition(".")[0] for name in spellings}
        return None if "__init__" in words else words

    def _shape(self) -> object:
        return self._roots.ordered, self._folders

    def _is_rival(self, document: Document, found: Import) -> bool:
        """`import redis` beside `from app import x` means no `app/redis`, package or not."""
        located = self._locate(document.path, found.written.module)
        if not located or found.written.module[0] == "." or self._is_declared(located[0]):
            return False
        folder = posixpath.basename(located[0])
        return any(folder in other.module.split(".") for other in statements(document.text))

    def _is_shadowed(self, found: Import) -> bool:
        """`from app import billing` gives what `app` defines by that name, if anything."""
        package, _, word = module_path(found.target).rpartition("/")
        is_taken = word == found.written.name or found.written.way == "attribute"
        if not is_taken or not (init := self._modules.get(package)):
            return False
        try:
            text = (self._setting.root / init).read_bytes()
        except OSError:
            return True
        if not self._language.may_declare(text, word):
            return False
        declared = self._language.declarations(self._language.parse(init, text), word)
        return any(declaration.name == word for declaration in declared)

    def _packages_bound(self, path: str, stated: Sequence[Written]) -> Iterator[tuple[str, str]]:
        """The file's names for packages of the project, each with the package's dotted name."""
        for name, module in map(binding, stated):
            located = self._locate(path, module)
            if located and "/".join([located[0], *located[1]]).strip("/") in self._folders:
                yield name, module

    def _locate(self, path: str, module: str) -> tuple[str, list[str], bool] | None:
        """The folder to start from, the names to follow, and whether that folder is sure."""
        rest = module.lstrip(".")
        names = rest.split(".") if rest else []
        if levels := len(module) - len(rest):
            above = folders_above(path)
            return (above[levels - 1], names, True) if levels <= len(above) else None
        if self._from_top and names[: len(self._from_top)] == self._from_top:
            return "", names[len(self._from_top) :], True
        key = path.rpartition("/")[0], names[0]
        if key not in self._homes:
            self._homes[key] = self._home(*key)
        home = self._homes[key]
        return (home[0], names, home[1]) if home else None

    def _home(self, folder: str, name: str) -> tuple[str, bool] | None:
        """The source root that gives the files of a folder this top-level name."""
        roots = self._roots
        script = [] if folder in roots.packages or folder in roots.ordered else [folder]
        places = {root: f"{root}/{name}".lstrip("/") for root in (*script, *roots.ordered)}
        found = [root for root, place in places.items() if place in self._modules]
        if not found and name not in sys.stdlib_module_names:
            found = [root for root, place in places.items() if place in self._folders]
        if not found:
            return None
        above = folders_above(f"{folder}/_")
        own = [root for root in found if member_with(root) in above or root in above]
        root = max(own, key=len) if own else found[0]
        if name in sys.stdlib_module_names:
            return (root, False) if own else None
        is_shared = len(found) == 1 and self._is_declared(root) and not is_aside(root)
        return root, bool(own) or is_shared

    def _is_declared(self, root: str) -> bool:
        manifests = (f"{root}/{name}" for name in (*MANIFESTS, "manage.py"))
        is_known = root != member_with(root) or root in ("", *self._setting.homes)
        return is_known or any(manifest in self._setting.files for manifest in manifests)
