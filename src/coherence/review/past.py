"""The code as the base had it, in a throw-away copy, and what the rules find there."""

import os
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from coherence.code.codebase import is_code
from coherence.enforcement.project import Project
from coherence.enforcement.report import Result
from coherence.spec.model import Boundary, Invariant
from coherence.spec.values import SPEC_SUFFIX
from coherence.workspace.base import at_commit
from coherence.workspace.config import load_config
from coherence.workspace.copies import throwaway_copy
from coherence.workspace.deleting import delete
from coherence.workspace.git import git, in_main_checkout, split_paths
from coherence.workspace.registry import top_of
from coherence.workspace.root import CONFIG_NAME, RECORDS_FOLDER

_SETTINGS = (SPEC_SUFFIX, ".json", ".toml", ".cfg", ".ini", ".importlinter")
_INSTALLED = (".venv", "venv", "env", "node_modules")
_LINK, _SUBMODULE, _ABSENT = "120000", "160000", "000000"


def differences(top: Path, commit: str) -> dict[str, str]:
    """Each file that bears on a check and may differ from the commit, with its mode there."""
    # Unlike `git diff`, this never refreshes the index.
    listed = split_paths(git(top, "diff-index", "-z", "--ignore-submodules", commit, "--"))
    untracked = split_paths(git(top, "ls-files", "-z", "--others", "--exclude-standard"))
    modes = dict.fromkeys(untracked, _ABSENT)
    modes |= {path: raw[1:7] for raw, path in zip(listed[::2], listed[1::2], strict=True)}
    return {
        path: mode
        for path, mode in modes.items()
        if (_bears(path) or mode == _LINK or os.path.islink(top / path))
        and mode != _SUBMODULE
        and RECORDS_FOLDER not in path.split("/")
        # Today's config says what is searched on both sides.
        and os.path.basename(path) != CONFIG_NAME
    }


@contextmanager
def copy_at(top: Path, commit: str, changed: dict[str, str]) -> Iterator[Path]:
    """A copy of the working tree, so that it has what is installed, with the changes undone."""
    base = at_commit(top, commit)
    with throwaway_copy(top, _bears) as copy:
        for path in changed:
            if (file := copy.root / path).parent.resolve() == file.parent:
                delete(file)
        for path, content in base.read_all(p for p in changed if changed[p] != _ABSENT).items():
            file = _make_room(copy.root, path)
            if changed[path] == _LINK:
                file.symlink_to(os.fsdecode(content))
            else:
                file.write_bytes(content)
        _list_only(copy.root, [path for path in base.files if os.path.lexists(copy.root / path)])
        yield copy.root


def check_copy(
    copy: Path, root: Path, rules: Collection[Invariant], boundaries: tuple[Boundary, ...]
) -> dict[Invariant, Result]:
    """`root` is the project's real folder, and `boundaries` are today's."""
    top = top_of(root)
    own = copy / root.relative_to(top)
    own.mkdir(parents=True, exist_ok=True)
    named = load_config(root)[0].python_environment
    for folder, original in ((copy, top), (own, root)):
        # A linked worktree borrows these, and its copy cannot find the main checkout.
        for name in filter(None, (*_INSTALLED, named)):
            source, link = in_main_checkout(original) / name, folder / name
            if source.exists() and not os.path.lexists(link) and link.parent.resolve() == folder:
                link.symlink_to(source)
    with closing(Project(own)) as project:
        project.refresh(thorough=True)
        # A boundary means something only among the others of its own side.
        today = [rule for rule in rules if not rule.boundary or rule.boundary in boundaries]
        found = dict(zip(today, project.results_of(today, True, among=boundaries), strict=True))
        earlier = (
            project.boundaries.check(project.specs.boundaries) if len(today) < len(rules) else {}
        )
        return {
            r: earlier[r.boundary] for r in rules if r.boundary and r.boundary in earlier
        } | found


def _bears(path: str) -> bool:
    return is_code(path) or path.endswith(_SETTINGS)


def _make_room(copy: Path, path: str) -> Path:
    """A link on the way may lead to the user's own files, so it is never written through."""
    folder = copy
    for name in path.split("/")[:-1]:
        folder /= name
        if folder.is_symlink() or folder.is_file():
            folder.unlink()
        folder.mkdir(exist_ok=True)
    delete(copy / path)
    return copy / path


def _list_only(copy: Path, paths: Collection[str]) -> None:
    """Makes the copy a repository of its own, whose files are exactly these."""
    git(copy, "init", "-q", "--template=", "--object-format=sha1")
    (copy / ".git/info").mkdir(exist_ok=True)
    (copy / ".git/info/exclude").write_text("*\n")
    entries = b"".join(b"100644 %s\t%s\0" % (b"1" * 40, os.fsencode(path)) for path in paths)
    git(copy, "update-index", "-z", "--index-info", stdin=entries)
