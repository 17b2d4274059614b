"""What has changed since an edit began, by whatever hand."""

import os
import stat
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from coherence.edits.model import Change, Edit
from coherence.workspace.past import (
    Earlier,
    Past,
    Version,
    content_at,
    differences,
    earlier,
    remember,
    version_at,
)
from coherence.workspace.registry import is_within, tidy, top_of
from coherence.workspace.root import CONFIG_NAME
from coherence.workspace.snapshots import LARGEST, Snapshots
from coherence.workspace.ui_settings import Ui

# What a dev server or a type check writes, also where no `.gitignore` says so.
_LITTER = (".next", ".turbo", "next-env.d.ts", "tsconfig.tsbuildinfo")
# Agents' hosts write these while they work, and the config answers to `weakening`.
_SETTINGS = frozenset({CONFIG_NAME, ".coherent", ".claude", ".codex", ".gemini", ".opencode"})
# Agents are asked to write these as they work, and no page is made of them.
_NOTES = (".spec.md", ".practice.md", "/lexicon.json", "/AGENTS.md", "/CLAUDE.md", "/GEMINI.md")


class Sorted(NamedTuple):
    own: list[Change]
    undeclared: list[Change]
    outside: list[Change]


class Timeline:
    """A `Past` of the worktree, in the paths of a project that may be one folder of it."""

    def __init__(self, root: Path, past: Past | None = None) -> None:
        self.root, self.top = root, top_of(root)
        self.past = past or remember(self.top, _LITTER)

    def from_top(self, path: str) -> str:
        return os.path.relpath(self.root / path, self.top)

    def hold(self, path: str) -> None:
        """Copies it as it was, so that git need not keep its commit for a rollback."""
        was, name = self.earlier(path), self.from_top(path)
        if was.version is None:  # Git ignores it, so nobody has looked until now.
            Snapshots(self.top).take(self.root / path)
            self.past.files[name] = version_at(self.root / path)
        elif was.content is None or self._copies(name, was.content):
            self.past.files[name] = was.version

    def mode(self, path: str) -> int | None:
        """Its present mode, unless that is known to be another than it had."""
        was, now = self.earlier(path).version, version_at(self.root / path)
        is_alike = was and was.hash and now.hash and was.kind == now.kind != "link"
        return mode_of(self.root / path) if is_alike else None

    def earlier(self, path: str) -> Earlier:
        return earlier(self.top, self.past, self.from_top(path))

    def changes(self) -> list[Change]:
        return [
            _change(os.path.relpath(self.top / name, self.root), was.version, now)
            for name, was, now in differences(self.top, self.past, (), _LITTER)
            if set(name.split("/")).isdisjoint(_LITTER)
        ]

    def texts(self, path: str) -> tuple[str, str]:
        """Before and now. Empty where it is absent or too large to be source."""
        file = self.root / path
        now = content_at(file) if file.is_file() and file.stat().st_size <= LARGEST else b""
        before = self.earlier(path).content or b""
        return before.decode("utf-8-sig", "replace"), now.decode("utf-8-sig", "replace")

    def _copies(self, name: str, content: bytes) -> bool:
        snapshots = Snapshots(self.top)
        return snapshots.read(snapshots.keep(name, content)) is not None


def environment_files(root: Path, settings: Ui) -> dict[str, Version]:
    """They shape a build although git ignores them."""
    found = (path for folder in {".", tidy(settings.app)} for path in (root / folder).glob(".env*"))
    return {path.relative_to(root).as_posix(): version_at(path) for path in found if path.is_file()}


def changes_of(root: Path, edit: Edit) -> list[Change]:
    found = {change.path: change for change in Timeline(root, edit.past).changes()}
    for path, mode in edit.modes.items():
        if path not in found and (root / path).is_file() and mode_of(root / path) != mode:
            found[path] = Change(path, "changed", version_at(root / path))
    now = environment_files(root, edit.settings)
    for path in {*now, *edit.environment} - set(found):
        was, version = (side.get(path, Version()) for side in (edit.environment, now))
        if was != version:
            found[path] = _change(path, was, version)
    return [found[path] for path in sorted(found)]


def is_of_app(path: str, settings: Ui, reached: Collection[str]) -> bool:
    """A workspace package that the pages import is a part of the application."""
    if not _SETTINGS.isdisjoint(path.split("/")):
        return False
    is_inside = is_within(path, tidy(settings.app)) and not path.startswith("../")
    return (is_inside and not f"/{path}".endswith(_NOTES)) or path in reached


def sort_out(changes: Iterable[Change], edit: Edit, reached: Collection[str]) -> Sorted:
    found = Sorted([], [], [])
    for change in changes:
        if change.path in (*edit.declared, *edit.generated):
            found.own.append(change)
        elif is_of_app(change.path, edit.settings, reached):
            found.undeclared.append(change)
        else:
            found.outside.append(change)
    return found


def mode_of(file: Path) -> int:
    return stat.S_IMODE(file.stat().st_mode)


def _change(path: str, was: Version | None, now: Version) -> Change:
    is_new = was is not None and not was.hash
    return Change(path, "added" if is_new else "changed" if now.hash else "deleted", now)
