"""Where a project lies in the tree that is searched, and how much of that tree counts for it.

Searching uses the tree's paths. Everything that a project shows or records uses its own.
"""

import posixpath
from pathlib import Path

from msgspec.structs import replace

from coherence.code.targets import Reference, Target
from coherence.enforcement.classify import Rule
from coherence.workspace.config import Config
from coherence.workspace.listing import Exclusions
from coherence.workspace.registry import is_within, tidy, top_of


class Extent:
    def __init__(self, searched: Path, root: Path, config: Config) -> None:
        self.home = root.relative_to(searched).as_posix()
        self._exclusions = Exclusions(root, config.ignore)
        named = {"project": (), "repository": (".",)}
        references = config.references
        self._beyond = (
            named[references] if isinstance(references, str) else (*map(tidy, references),)
        )
        own = root.relative_to(top_of(root)).as_posix()
        # None: the project is the repository, which needs no saying.
        self.label = None if own == "." else ", ".join((own, *self._beyond))
        if self.label and "." in self._beyond:
            self.label = "the whole repository"

    def owns(self, path: str) -> bool:
        return self.home == "." or (
            is_within(path, self.home) and not self._exclusions.covers(self.to_own(path))
        )

    def covers(self, path: str) -> bool:
        if is_within(path, self.home):
            return self.owns(path)
        return any(is_within(path, folder) for folder in self._beyond)

    def to_searched(self, path: str) -> str:
        return path if self.home == "." else posixpath.normpath(f"{self.home}/{path}")

    def to_own(self, path: str) -> str:
        return path if self.home == "." else posixpath.relpath(f"/{path}", f"/{self.home}")

    def own_references(self, references: list[Reference]) -> list[Reference]:
        if self.home == ".":
            return references
        return [replace(r, path=self.to_own(r.path)) for r in references if self.covers(r.path)]

    def own_rule(self, rule: Rule) -> Rule:
        def moved(target: Target) -> Target:
            return replace(target, path=self.to_own(target.path))

        return replace(
            rule,
            protected=moved(rule.protected),
            doors=tuple(map(moved, rule.doors)),
            exempt=tuple(map(self.to_own, rule.exempt)),
        )
