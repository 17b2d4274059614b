"""The project's files: each is read when first asked about, and its imports are resolved."""

import posixpath
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from coherence.code.file_cache import FileCache
from coherence.code.language import Setting
from coherence.code.typescript.language import TypeScript
from coherence.code.typescript.layout import TypeScriptLayout
from coherence.code.typescript.projects import join
from coherence.edits.app.css import read_markup, read_stylesheet
from coherence.edits.app.roles import MARKUP, SCRIPTS, STYLES, inside
from coherence.edits.app.scripts import read_script
from coherence.edits.app.source import GENERATED, Source
from coherence.workspace.tree import Tree

_LARGEST = 1_000_000  # Bytes. Beyond that it is a bundle or data.
_ALIAS = re.compile(
    r"""(?:find:\s*)?["']?([@~#$\w][\w/@-]*)["']?\s*(?::|,\s*replacement:)\s*"""
    r"""(?:[\w.]+\((?:new URL\(|[\w.()]+,\s*)?)?["'`]([^"'`\n]+)["'`]"""
)


def read_source(path: str, text: bytes) -> Source:
    if path.endswith(SCRIPTS):
        source = read_script(path, text)
    else:
        read = read_stylesheet if path.lower().endswith(STYLES) else read_markup
        source = read(text.decode(errors="replace"))
    return replace(source, is_generated=GENERATED.encode() in text.partition(b"\n")[0])


def text_of(root: Path, path: str) -> bytes:
    """Empty if the file is not there."""
    with suppress(FileNotFoundError, NotADirectoryError):
        return TypeScript().decode((root / path).read_bytes())
    return b""


class Sources:
    def __init__(self, root: Path, folder: str, planned: Collection[str]) -> None:
        self.root, self.folder = root, folder
        self._tree = Tree(root, ())
        self._tree.refresh()
        self.files = {*self._tree.followed, *planned}
        self.problems: list[str] = []
        self._cache = FileCache(self._tree, "app", Source, reader=Path(__file__).parent)
        setting = Setting(root, self.files, self._tree.spellings, lambda _: frozenset(), None)
        self._layout = TypeScriptLayout(setting)
        self._resolved: dict[tuple[str, str, bool], tuple[str, ...]] = {}
        self._aliases = dict(self._vite_aliases())

    def __getitem__(self, path: str) -> Source:
        return self._cache.get(path) or self._cache.put(path, self._read(path))

    def is_planned(self, path: str) -> bool:
        return path not in self._tree.followed

    def save(self) -> None:
        self._cache.save()

    def named(self, *stems: str) -> list[str]:
        """The scripts of the application that have one of these paths, suffix aside."""
        paths = (inside(self.folder, stem + suffix) for stem in stems for suffix in SCRIPTS)
        return [path for path in paths if path in self.files]

    def config_text(self, stem: str) -> str:
        texts = (text_of(self.root, path).decode(errors="replace") for path in self.named(stem))
        return re.sub(r"(?m)^\s*//.*", "", next(texts, ""))

    def resolve(self, path: str, module: str) -> tuple[str, ...]:
        """The files that an import names: none for a package, many for a pattern."""
        key = path.rpartition("/")[0], module, path.endswith(SCRIPTS)
        if key not in self._resolved:
            self._resolved[key] = tuple(self._find(path, module.partition("?")[0]))
        return self._resolved[key]

    def _read(self, path: str) -> Source:
        signed = self._tree.followed.get(path)
        if signed and signed.size < _LARGEST and path.lower().endswith(SCRIPTS + STYLES + MARKUP):
            try:
                return read_source(path, text_of(self.root, path))
            except (OSError, UnicodeError) as error:
                self.problems.append(f"{path} cannot be read ({type(error).__name__}).")
        return Source()

    def _find(self, path: str, module: str) -> list[str]:
        folder, is_script = posixpath.dirname(path), path.endswith(SCRIPTS)
        places = [] if is_script or module.startswith("/") else [join(folder, module)]
        if module.startswith("/"):
            places += [join(self.folder, home, module.lstrip("/")) for home in ("", "public")]
        places += [
            join(target, module.removeprefix(alias).lstrip("/"))
            for alias, target in self._aliases.items()
            if f"{module}/".startswith(f"{alias}/")
        ]
        own = len(places)
        places += self._layout.expand(folder, module)
        if "*" in module:
            pattern = re.compile("|".join(map(_as_regex, places)) or "(?!)")
            return sorted(filter(pattern.fullmatch, self.files))
        for place in places:
            spellings = [place, f"{place}.json"] if is_script else _style_spellings(place)
            if found := next((each for each in spellings if each in self.files), None):
                return [found]
        modules = [
            *(f"./{posixpath.relpath(p or '.', folder or '.')}" for p in places[:own]),
            module,
        ]
        scripts = (self._layout.file_named(path, each) for each in modules if each)
        return next(([script[0]] for script in scripts if script), [])

    def _vite_aliases(self) -> Iterator[tuple[str, str]]:
        table = re.search(r"\balias\s*:\s*(\{[^}]*\}|\[[^]]*\])", self.config_text("vite.config"))
        for alias, target in _ALIAS.findall(table[1] if table else ""):
            yield alias.rstrip("/"), join(self.folder, target.lstrip("/"))


def _style_spellings(place: str) -> list[str]:
    """With Sass's partials and index files."""
    folder, name = posixpath.split(place)
    stems = (place, join(folder, f"_{name}"), f"{place}/index", f"{place}/_index")
    return [stem + suffix for stem in stems for suffix in ("", *STYLES)]


def _as_regex(pattern: str) -> str:
    """It errs toward more files, and lets the suffix be left out."""
    pieces = re.split(r"\*\*/|\*+|\{[^}]*\}", pattern)
    return ".*".join(map(re.escape, pieces)) + r"(?:\.\w+)?"
