"""A lasting copy of the worktree, brought up to date by comparing it with what it should hold."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from coherence.edits.site.contents import FOLDER, Contents, Entry, Hashes, Walk
from coherence.edits.site.inputs import is_tool_state
from coherence.workspace.copies import copy_environment, make_site
from coherence.workspace.deleting import delete
from coherence.workspace.git import git
from coherence.workspace.snapshots import version_on_disk

_FIXED_COMMIT = {
    f"GIT_{role}_{fact}": text
    for role in ("AUTHOR", "COMMITTER")
    for fact, text in (("NAME", "Copy"), ("EMAIL", "copy@localhost"), ("DATE", "@946684800 +0000"))
} | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class Synced(NamedTuple):
    contents: Contents  # As copied: a file may have changed since it was listed.
    changed: set[str]
    is_reshaped: bool  # Something came or went.
    tool_state: list[Path]


class Mirror:
    """`shares_packages` makes them hard links. It is for programs that never write to one."""

    def __init__(self, folder: Path, original: Path, shares_packages: bool) -> None:
        linked, own = folder, folder.with_suffix(".own")
        self.folder, self._outdated = (linked, own) if shares_packages else (own, linked)
        self.top = self.folder / "tree" / (original.name or "root")
        self._original, self._shares_packages = original, shares_packages

    def sync(self, wanted: Contents) -> Synced:
        delete(self._outdated)
        self.top.mkdir(parents=True, exist_ok=True)
        walk = Walk(self.top, is_tool_state, Hashes(self.folder / "hashes"))
        present = walk.contents().entries
        entries = dict(wanted.entries)
        withheld = {path: entries.pop(path) for path in wanted.secrets}
        changed = clear_differences(self.top, present, entries)
        for path in sorted(changed & entries.keys()):
            try:
                entries[path] = self._place(wanted, path)
            except FileNotFoundError:
                del entries[path]
        tool_state = [self.top / path for path in walk.left_out if path != ".git"]
        is_reshaped = any(path not in present or path not in entries for path in changed)
        return Synced(replace(wanted, entries=entries | withheld), changed, is_reshaped, tool_state)

    def environment(self) -> dict[str, str]:
        return prepared_environment(self._original, self.top)

    def _place(self, wanted: Contents, path: str) -> Entry:
        entry, target = wanted.entries[path], f"{self.top}/{path}"
        if entry[0] != "file":
            place(entry, f"{wanted.top}/{path}", target, self._shares_packages)
            return entry
        # It gets the present time, since compilers take an old file for an unchanged one.
        if path in wanted.laid:
            Path(target).write_bytes(wanted.laid[path])
        else:
            shutil.copyfile(wanted.top / path, target)
        os.chmod(target, 0o755 if entry[2] else 0o644)
        return ("file", version_on_disk(target), entry[2])


@contextmanager
def lent(secrets: Collection[str], original: Path, copy: Path) -> Iterator[None]:
    """Only while a program needs them. Through a link, it could write to the user's own."""
    try:
        for path in secrets:
            with suppress(FileNotFoundError):
                delete(copy / path)
                shutil.copyfile(original / path, copy / path)
        yield
    finally:
        for path in secrets:
            delete(copy / path)


def clear_differences(top: Path, present: dict[str, Entry], wanted: dict[str, Entry]) -> set[str]:
    """The paths that differ. None is left under `top`, so no write can go through a link."""
    changed = {path for path, entry in wanted.items() if present.get(path) != entry}
    changed |= present.keys() - wanted.keys()
    for path in sorted(changed & present.keys(), reverse=True):
        delete(top / path)
    return changed


def place(entry: Entry, source: str, target: str, shares_packages: bool) -> None:
    if entry == FOLDER:
        os.mkdir(target)
    elif entry[0] == "link":
        os.symlink(str(entry[1]), target)
    else:
        if entry[0] == "package" and shares_packages:
            with suppress(OSError):  # Another file system, or another user's file.
                return os.link(source, target)
        shutil.copy2(source, target)
    return None


def prepared_environment(original: Path, copy: Path) -> dict[str, str]:
    """Gives the copy a repository of its own, and returns the variables to run programs with.

    Configs ask git for a version, and Tailwind obeys ignore files up to the nearest repository.
    Its one commit is always the same, so that a page that shows it is too.
    """
    if not (copy / ".git/refs/tags/v0.0.0").exists():
        delete(copy / ".git")
        git(copy, "init", "-q", "--template=", "--initial-branch=main", env=_FIXED_COMMIT)
        git(copy, "commit", "-q", "--allow-empty", "-m", "Copy", env=_FIXED_COMMIT)
        git(copy, "tag", "-a", "-m", "Copy", "v0.0.0", env=_FIXED_COMMIT)
    site = copy.parent.with_name("python")
    if (site / "copy").resolve() != copy:
        delete(site)
        make_site(site, original, copy)
    return copy_environment(original, copy, site)
