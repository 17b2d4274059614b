"""Looks for a class or a variable in all that could define it, Tailwind aside."""

import os
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

from coherence.edits.app.css import without_comments
from coherence.edits.app.framework import dependencies
from coherence.edits.app.model import App
from coherence.edits.app.roles import MARKUP, SCRIPTS, STYLES
from coherence.edits.app.sources import text_of
from coherence.edits.inspections.additions import is_generated

_PACKAGE = re.compile(
    r"""(?:from|import|require|@plugin|@use)\s*\(?["']((?:@[\w.-]+/)?\w[\w.-]*)"""
)
_BUILT_NAME = re.compile(r"""(?<!var\()(--[\w-]+-)(?:\$\{|#\{|["']\s*\+)""")  # `--color-${key}`
_REMOTE_SHEET = re.compile(r"""(?:@import\s[^;\n]*|href=["'])https?://(?!fonts\.)[^\s"']+\.css""")
# Libraries that make up their variables' names as they run.
_MADE_UP = ("tw", "radix", "mui", "joy", "mantine", "chakra", "ant", "nextui", "heroui", "reka")
# Large, and sure to hold the usual names of tokens for pages of their own.
_UNSEARCHED = ("next", "react", "react-dom", "vite", "tailwindcss", "typescript", "lucide-react")
_NEEDED = ("dependencies", "peerDependencies")


class Definers:
    def __init__(self, root: Path, app: App) -> None:
        self._root, self._app = root, app

    @cached_property
    def texts(self) -> dict[str, str]:
        """Of the application's files and what they import, without the generated ones."""
        paths = (path for path in self._app.imports if path.endswith(SCRIPTS + STYLES + MARKUP))
        texts = {path: text_of(self._root, path).decode(errors="replace") for path in paths}
        return {path: text for path, text in texts.items() if not is_generated(text)}

    @property
    def is_partial(self) -> bool:
        """A stylesheet on another server, or a package that is missing, may define anything."""
        texts = (text for text in self.texts.values() if ".css" in text)
        return None in self._imported.values() or any(map(_REMOTE_SHEET.search, texts))

    def in_project(self, name: str) -> bool:
        if name.startswith("--"):
            if name.split("-")[2] in _MADE_UP or name.startswith(self._built_names):
                return True
            pattern = rf"""{re.escape(name)}(?:\s*:|["'`]|\s*\{{)"""
        else:
            pattern = rf"(?:\.|@utility\s+){re.escape(name)}(?![\w-])"
        return any(
            re.search(
                rf"(?<!-){pattern}", without_comments(text) if path.endswith(STYLES) else text
            )
            for path, text in self.texts.items()
            if name in text
        )

    def in_packages(self, names: Collection[str]) -> set[str]:
        """Those that an imported package defines. It is slow, so it is asked last."""
        wanted = {name: (name if name.startswith("--") else f".{name}").encode() for name in names}
        has_variables = any(name.startswith("--") for name in names)
        for file in self._package_files((*STYLES, ".js", ".mjs") if has_variables else STYLES):
            if not wanted:
                break
            content = file.read_bytes()
            for name, spelled in list(wanted.items()):
                if spelled in content and re.search(
                    re.escape(spelled) + rb"""\s*[:,{"'`]""", content
                ):
                    del wanted[name]
        return set(names) - set(wanted)

    @cached_property
    def _built_names(self) -> tuple[str, ...]:
        texts = (text for text in self.texts.values() if "--" in text)
        return tuple({start for text in texts for start in _BUILT_NAME.findall(text)})

    @cached_property
    def _imported(self) -> dict[str, Path | None]:
        """The dependencies that the source imports, and where each is installed."""
        names = {name for text in self.texts.values() for name in _PACKAGE.findall(text)}
        declared = dependencies(self._root, self._app.folder)
        found = {name: _installed(self._root / self._app.folder, name) for name in sorted(names)}
        return {
            name: home
            for name, home in found.items()
            if name not in _UNSEARCHED and (home or name in declared)
        }

    def _package_files(self, suffixes: tuple[str, ...]) -> Iterator[Path]:
        """A component kit often leaves its variables to the packages that it builds on."""
        direct = [home for home in self._imported.values() if home]
        below = (
            _installed(home, name)
            for home in direct
            for name in sorted(dependencies(home, "", _NEEDED) - {*_UNSEARCHED})
        )
        for package in dict.fromkeys((*direct, *filter(None, below))):
            for folder, inner, files in os.walk(package):
                inner[:] = [each for each in inner if each != "node_modules"]
                yield from (Path(folder, file) for file in files if file.endswith(suffixes))


def _installed(user: Path, name: str) -> Path | None:
    homes = (folder / "node_modules" / name for folder in (user, *user.parents))
    return next((home.resolve() for home in homes if home.is_dir()), None)
