"""Deleting, emptying and overwriting files, by what each would lose."""

import os
import re
from collections.abc import Iterator
from glob import escape
from itertools import takewhile

from msgspec.structs import replace

from coherence.guard.families.system import DEVICE, WRITE_TO_DISK
from coherence.guard.kinds import is_disposable, is_irreplaceable
from coherence.guard.model import Objection, Rule, objection
from coherence.guard.repository import Entry, literal
from coherence.guard.situation import Situation, is_within, listed
from coherence.guard.targets import deleted_by, replaced_by
from coherence.shell.effects import Effects
from coherence.shell.model import Access, Command

DELETE_WORK = Rule(
    "files.delete",
    "delete work that git cannot bring back",
    "commit or stash it first (`git stash -u`), or move it to a temporary folder",
)
DELETE_SOURCE = Rule(
    "files.delete-tracked",
    "delete a whole part of the project",
    "use `git rm -r`, which refuses files that have uncommitted edits",
)
DELETE_REPOSITORY = Rule(
    "files.delete-repository",
    "delete the project or its history",
    "name the files that you mean",
)
OUTSIDE = Rule(
    "files.outside",
    "delete files outside the project",
    "keep to the project and the temporary folder, or leave it to a person",
)
OVERWRITE = Rule(
    "files.overwrite",
    "replace a file's content, which this session has not read and git does not hold",
    "read the file and edit it, append with `>>`, or write to a new name",
)
EMPTY = Rule(
    "files.truncate",
    "leave a file empty",
    "write to a new file and move that into place, or delete the file with `git rm`",
)
RULES = (DELETE_WORK, DELETE_SOURCE, DELETE_REPOSITORY, OUTSIDE, OVERWRITE, EMPTY)

Verdict = tuple[Rule, str] | None

_MANY = 5  # Committed files that one glob may take.
_MOST_JUDGED = 40  # Targets of one command. Beyond it, git is asked about the whole tree once.
_STALE_OR_OURS = re.compile(r"\.git/(?:hooks/.+|.*\.lock|gc\.log|.*\.swp)\Z")
# Made again by their tools, though their names do not say so.
_CACHES = re.compile(r"/var/lib/apt/lists|/\.npm(?:/|\Z)|/\.pnpm-store|/\.m2/repository/|/\.Trash/")
_SETTINGS = re.compile(
    r"/(?:\.(?:bash|zsh)(?:rc|_profile|env)|\.z?profile|\.gitconfig|\.ssh/[^/]+"
    r"|etc/(?:passwd|shadow|sudoers|hosts|fstab|group))\Z"
)


def objections(command: Command, situation: Situation) -> Iterator[Objection]:
    deleted = [] if command.remote else deleted_by(command)
    for access in deleted:
        if verdict := deletion(access, command, situation, len(deleted) > _MOST_JUDGED):
            yield objection(verdict[0], command, verdict[1])
    if command.program == "mv" and f"{situation.top}/.git" in _sources(command):
        yield objection(DELETE_REPOSITORY, command, ".git")
    for access in replaced_by(command)[:_MOST_JUDGED]:
        if verdict := _replacement(_resolved(access, follow=True), command, situation):
            yield objection(verdict[0], command, verdict[1])


def deletion(
    access: Access, command: Command, situation: Situation, whole: bool = False
) -> Verdict:
    typed = os.path.basename(access.path) + "/"
    access = _resolved(access, follow=any(text.endswith(typed) for text in command.argv[:50]))
    top, path = situation.top, access.path
    if access.recursive and (access.covers(top) or access.covers(situation.home)):
        is_only_project = situation.is_inside(path) and situation.is_a_project
        return (DELETE_REPOSITORY if is_only_project else OUTSIDE), path
    if not situation.is_inside(path):
        return None if _is_fair_game(access, command, situation) else (OUTSIDE, path)
    relative = os.path.relpath(path, top)
    is_history = is_within(relative, ".git") and not _STALE_OR_OURS.match(relative)
    if is_history or (access.recursive and access.covers(f"{top}/.git")):
        return DELETE_REPOSITORY, relative
    is_absent = not access.pattern and not os.path.lexists(path)
    is_made = is_disposable(os.path.basename(path)) and (access.pattern or not _may_be_source(path))
    if (
        is_absent
        or is_made
        or os.path.islink(path)
        or (os.path.isdir(path) and not access.recursive)
    ):
        return None
    return _inside(access, situation, whole)


def _may_be_source(path: str) -> bool:
    """A package may be called `build` or `cache`. Only git can tell."""
    return os.path.basename(path).isalpha() and os.path.isdir(path)


def _inside(access: Access, situation: Situation, whole: bool) -> Verdict:
    top, repository = situation.top, situation.repository_at(None)
    fixed = _fixed_part(access)
    relative = os.path.relpath(fixed, top)
    if not repository:
        is_own = is_disposable(relative) or situation.acquaintance(access.path) == "made"
        return None if is_own else (DELETE_WORK, relative)
    if is_disposable(relative) and not repository.tracked(literal(relative)):
        return None
    scope = "." if whole else literal(relative)

    def is_taken(path: str) -> bool:
        absolute = f"{top}/{path.rstrip('/')}"
        is_around = path.endswith("/") and not access.pattern and is_within(access.path, absolute)
        return is_around or access.covers(absolute)

    entries = [entry for entry in repository.status(scope) if is_taken(entry.path)]
    if lost := [e.path for e in entries if _is_only_here(e, access, situation)]:
        return DELETE_WORK, listed(lost, "uncommitted work in")
    if not access.pattern and not os.path.isdir(access.path):
        return None
    tracked = [path for path in repository.tracked(scope) if is_taken(path)]
    is_folder = access.recursive and any(
        not replace(access, recursive=False).covers(f"{top}/{path}") for path in tracked
    )
    is_built = os.path.basename(relative).startswith("dist")
    is_much = (is_folder or len(tracked) >= _MANY) and not is_built
    return (DELETE_SOURCE, listed(tracked, "committed files")) if is_much else None


def _is_only_here(entry: Entry, access: Access, situation: Situation) -> bool:
    path = f"{situation.top}/{entry.path}"
    if entry.state == "!!":
        # What lies inside an ignored folder is judged by its own name.
        named = entry.path if access.covers(path.rstrip("/")) else access.path
        return is_irreplaceable(named.removeprefix(situation.top)) or os.path.exists(f"{path}.git")
    if entry.is_tracked:
        return not is_disposable(os.path.basename(path)) and not situation.has_saved(False)
    is_kept = situation.acquaintance(path) == "made" or situation.has_saved(untracked=True)
    return not is_kept and not is_disposable(entry.path)


def _is_fair_game(access: Access, command: Command, situation: Situation) -> bool:
    path = access.path
    if situation.is_scratch(path):
        # Reached by `..`, a neighbour of the project is no scratch, wherever the project lies.
        is_everything = os.path.dirname(path) == _fixed_part(access) and path.endswith("/*")
        is_whole_folder = is_everything and not situation.is_scratch(os.path.dirname(path))
        return not is_whole_folder and not any(text.startswith("..") for text in command.argv[:50])
    shared = os.path.commonpath([path, situation.top])
    is_cache = _CACHES.search(path) or is_disposable(os.path.relpath(path, shared))
    if (
        is_cache
        and not path.startswith("/var/log")
        and path.rstrip("/*") not in ("/tmp", "/var/tmp")
    ):
        return True
    return not os.path.lexists(path) and any(path in _made_by(c) for c in situation.earlier[-50:])


def _made_by(command: Command) -> list[str]:
    if command.program == "mkdir":
        return [os.path.normpath(os.path.join(command.cwd or "/", text)) for text in command.argv]
    return [access.path for access in Effects([command]).writes.values()]


def _replacement(access: Access, command: Command, situation: Situation) -> Verdict:
    path, top = access.path, situation.top
    if DEVICE.match(path):
        return WRITE_TO_DISK, path
    if command.remote or access.pattern or situation.is_scratch(path):
        return None
    has_content = os.path.isfile(path) and os.path.getsize(path) > 0
    is_inside = situation.is_inside(path)
    if not has_content and (is_inside or not _SETTINGS.search(path)):
        return None
    name = os.path.relpath(path, top) if is_inside else path
    if is_disposable(name if is_inside else os.path.relpath(path, os.path.commonpath([path, top]))):
        return None
    known = situation.acquaintance(path)
    is_redirected = any(
        os.path.basename(r.target.text) == os.path.basename(path) for r in command.redirects
    )
    # The shell empties a file before the command that was to read it starts.
    if is_redirected and any(path in _read_by(each) for each in (command, *command.piped_from)):
        return EMPTY, f"{name}, before it is read"
    if _writes_nothing(command):
        return None if known == "made" else (EMPTY, name)
    if known or any(path in _read_by(each) for each in situation.earlier[-50:]):
        return None
    if not is_inside:
        return (
            None
            if command.program in ("install", "ln") and not _SETTINGS.search(path)
            else (OVERWRITE, name)
        )
    repository = situation.repository_at(None)
    if not repository or is_within(name, ".git"):
        return None if _STALE_OR_OURS.match(name) else (OVERWRITE, name)
    lost = any(
        _is_only_here(entry, access, situation) for entry in repository.status(literal(name))
    )
    return (OVERWRITE, name) if lost else None


def _writes_nothing(command: Command) -> bool:
    said = [text for text in command.argv[1:] if text and text not in ("-n", "-e", "\\n")]
    if command.program in ("", ":", "true", "echo", "printf") and not any(
        w.unknown for w in command.words
    ):
        return not said
    is_void = any(
        text.removeprefix("if=") in ("/dev/null", "/dev/zero", "/dev/urandom") for text in said[:1]
    )
    return command.program in ("truncate", "shred") or (
        is_void and command.program in ("cat", "cp", "dd")
    )


def _read_by(command: Command) -> set[str]:
    return {os.path.realpath(access.path) for access in Effects([command]).reads.values()}


def _sources(command: Command) -> set[str]:
    return {_resolved(access, False).path for access in Effects([command]).deletes.values()}


def _fixed_part(access: Access) -> str:
    """The folder above its first wildcard."""
    if not access.pattern:
        return access.path
    pairs = zip(access.path.split("/"), access.pattern.split("/"), strict=False)
    names = [name for name, _ in takewhile(lambda pair: escape(pair[0]) == pair[1], pairs)]
    return "/".join(names) or "/"


def _resolved(access: Access, follow: bool) -> Access:
    """Through the links above it. Deleting a link itself leaves what it points at."""
    fixed = _fixed_part(access)
    if fixed == access.path and not follow:
        fixed = os.path.dirname(fixed)
    if (real := os.path.realpath(fixed)) == fixed:
        return access
    pattern = access.pattern and escape(real) + access.pattern[len(escape(fixed)) :]
    return replace(access, path=real + access.path[len(fixed) :], pattern=pattern)
