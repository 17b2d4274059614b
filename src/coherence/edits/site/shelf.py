"""Finished builds, each a whole tree that can be served whatever is built later."""

import os
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from coherence.edits.site.contents import Contents, Entry, Walk
from coherence.edits.site.mirror import clear_differences, place
from coherence.edits.site.notes import read_note, write_note
from coherence.edits.site.project import Project
from coherence.workspace.deleting import delete

_CACHES = ("/.next/cache", "/node_modules/.cache", "/node_modules/.vite-temp")


class Label(Struct, frozen=True):
    """Written last, so a build that has one is whole."""

    entries: dict[bytes, Entry]
    vite_arguments: list[str]
    secrets: list[bytes]


class Shelf:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._builds, self._spare = project.cache / "builds", project.cache / "spare"
        self._unneeded = _CACHES if project.settings.serve else (*_CACHES, "/.next/standalone")

    def folder(self, key: str) -> Path:
        """The application's folder in that build."""
        return self.top(key) / self._project.app

    def top(self, key: str) -> Path:
        return self._builds / key / "tree" / (self._project.top.name or "root")

    def label(self, key: str) -> Label | None:
        return read_note(self._builds / key / "label", Label)

    def has(self, key: str) -> bool:
        """False too if a file of it was lost or changed."""
        label = self.label(key)
        return label is not None and label.entries.items() <= _raw(self._held(key)).items()

    def keep(self, key: str, built: Path, vite_arguments: list[str], secrets: list[str]) -> None:
        slot, top = self._builds / key, self.top(key)
        self._builds.mkdir(exist_ok=True)
        if not slot.exists() and self._spare.exists():
            self._spare.rename(slot)  # Its packages and most of its files are already right.
        (slot / "label").unlink(missing_ok=True)
        top.mkdir(parents=True, exist_ok=True)
        wanted = Walk(built, self._is_unneeded, None).contents().entries
        present = Walk(top, lambda path, name: False, None).contents().entries
        for path in sorted(clear_differences(top, present, wanted) & wanted.keys()):
            place(wanted[path], f"{built}/{path}", f"{top}/{path}", shares_packages=True)
        label = Label(_raw(Contents(top, wanted)), vite_arguments, list(map(os.fsencode, secrets)))
        write_note(slot / "label", label)

    def keep_only(self, keys: Collection[str]) -> None:
        for slot in list(self._builds.iterdir()) if self._builds.is_dir() else []:
            if slot.name in keys:
                continue
            delete(slot / "label")
            if self._spare.exists():
                delete(slot)
            else:
                slot.rename(self._spare)

    def _held(self, key: str) -> Contents:
        return Walk(self.top(key), self._is_unneeded, None).contents()

    def _is_unneeded(self, path: str, name: str) -> bool:
        return f"/{path}".endswith(self._unneeded)


def _raw(contents: Contents) -> dict[bytes, Entry]:
    """A file's name need not be text."""
    return {os.fsencode(path): entry for path, entry in contents.entries.items()}
