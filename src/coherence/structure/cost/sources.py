"""A project's files and specs as they are now, for one question about cost."""

from collections.abc import Callable, Iterable
from copy import copy
from functools import cached_property
from pathlib import Path

from coherence.code.document import Document
from coherence.code.language import Language
from coherence.code.languages import language_of
from coherence.code.module_graph import ModuleGraph
from coherence.code.symbols import Symbols
from coherence.enforcement.classify import is_test_path
from coherence.enforcement.project import Project
from coherence.workspace.listing import Exclusions
from coherence.workspace.tree import UNREADABLE

Report = Callable[[str, int, int], None]  # What is being done, and how many of how many are.


class Sources:
    """Paths are the project's own, except in `symbols`, which spans all that its checks search."""

    def __init__(self, root: Path, gone: Iterable[str] = ()) -> None:
        """Imports still lead to those of `gone` that were deleted."""
        self.root, self.project = root, Project(root)
        self.project.refresh()
        self.tree, self.specs = self.project.tree, self.project.specs
        self.extent = self.project.extent
        self._test_folders = self.project.config.test_folders
        self._exclusions = Exclusions(root, self.project.config.ignore)
        searched = copy(self.project.search.tree)
        deleted = map(self.extent.to_searched, gone)
        searched.followed = dict.fromkeys(deleted, UNREADABLE) | searched.followed
        homes = self.project.search.modules.homes
        self.symbols = Symbols(ModuleGraph(searched, homes, persistent=True))

    @cached_property
    def code(self) -> dict[str, Language]:
        return {path: found for path in self.tree.followed if (found := language_of(path))}

    def is_test(self, path: str) -> bool:
        return bool(language_of(path)) and is_test_path(path, self._test_folders)

    def would_own(self, path: str) -> bool:
        """Whether a path that git reports is the project's, or was before it was deleted."""
        return not self._exclusions.covers(path)

    def text(self, path: str) -> bytes:
        return self.symbols.graph.text_of(self.extent.to_searched(path))

    def parse(self, path: str) -> Document:
        return self.code[path].parse(path, self.text(path))

    def close(self) -> None:
        self.symbols.graph.save()
        self.symbols.save()
        self.project.close()
