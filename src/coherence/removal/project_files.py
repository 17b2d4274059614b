"""What lies in the project: files that git ignores, and on request the team's own."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from coherence.lexicon.load import has_concepts, lexicon_path
from coherence.practices.model import PRACTICE_SUFFIX
from coherence.removal.plan import Plan
from coherence.spec.values import SPEC_SUFFIX
from coherence.workspace.config import load_config
from coherence.workspace.deleting import delete
from coherence.workspace.git import git, is_repository, split_paths
from coherence.workspace.listing import Exclusions, list_files
from coherence.workspace.root import CONFIG_NAME, RECORDS_FOLDER

# By name, because other programs keep things in `.coherence` too.
_LOCAL = {"local": "the handover note", "lexicon": "lexicon proposals", "aider": "Aider's notes"}
_RECORDS = ("journal", "runs", "work", "hooks", "edits")
_FOR_GIT = (".gitignore", ".gitattributes")


def in_project(plan: Plan, root: Path, purge: bool) -> None:
    folder = root / RECORDS_FOLDER
    if not folder.is_symlink():
        for name, what in _LOCAL.items():
            if (folder / name).exists() and (purge or not _is_tracked(folder / name, root)):
                plan.delete(folder / name, what)
    if purge:
        _purge(plan, root)
    elif folder.exists() or (root / CONFIG_NAME).exists():
        plan.kept.append("The config, specs, practices, lexicon and records. --purge deletes them.")


def _purge(plan: Plan, root: Path) -> None:
    config, problems = load_config(root)
    if problems:  # Its `ignore` may be what says that a *.spec.md is another tool's.
        plan.problems.append(f"Nothing of {root} is purged. Mend this first:\n{problems[0]}")
        return
    folder = root / RECORDS_FOLDER
    is_project = folder.exists() or (root / CONFIG_NAME).exists() or not _is_top(root)
    if is_project and not config.projects:
        files = sorted(list_files(root, Exclusions(root, config.ignore)))
        nested = tuple(f.removesuffix(CONFIG_NAME) for f in files if f.endswith(f"/{CONFIG_NAME}"))
        for file in (file for file in files if not file.startswith(nested)):
            if file.endswith((SPEC_SUFFIX, PRACTICE_SUFFIX)):
                plan.delete(root / file, "a spec" if file.endswith(SPEC_SUFFIX) else "practices")
            elif file == lexicon_path(config) and has_concepts(root / file):
                plan.delete(root / file, "the lexicon")
    if folder.is_symlink():
        plan.delete(folder, "the link to the records")
    elif folder.is_dir():
        plan.add(folder, "the records, committed or not", partial(_delete_records, folder))
    plan.delete(root / CONFIG_NAME, "the config")


def _is_top(root: Path) -> bool:
    return (root / ".git").exists() or not is_repository(root)


def _delete_records(folder: Path) -> None:
    for name in _RECORDS:
        delete(folder / name)
    # What is left of others may be a secret that only this .gitignore hides.
    if {path.name for path in folder.glob("*")} <= set(_FOR_GIT):
        for name in _FOR_GIT:
            delete(folder / name)
        with suppress(FileNotFoundError):
            folder.rmdir()


def _is_tracked(path: Path, root: Path) -> bool:
    name = str(path.relative_to(root))
    return is_repository(root) and bool(split_paths(git(root, "ls-files", "-z", "--", name)))
