"""Deleting files, by what each would lose."""

import os
import re
from collections.abc import Iterator

from msgspec.structs import replace

from coherence.guard.kinds import is_disposable, is_system_cache
from coherence.guard.losses import (
    Verdict,
    fixed_part,
    is_disposable_outside,
    is_history,
    lost_work,
    resolved,
)
from coherence.guard.model import Objection, Rule, objection
from coherence.guard.repository import Entry, Repository, literal
from coherence.guard.situation import Situation, is_within, listed
from coherence.guard.targets import MOST_JUDGED, deleted_by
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
RULES = (DELETE_WORK, DELETE_SOURCE, DELETE_REPOSITORY, OUTSIDE)

_MANY = 5  # Committed files that one glob may take.
_MOST_WORDS = 50
_WHOLE_TEMPORARY_FOLDER = re.compile(r"(?:/var)?/tmp[/*]*")


def objections(command: Command, situation: Situation) -> Iterator[Objection]:
    deleted = [] if command.remote else deleted_by(command)
    for access in deleted:
        if verdict := deletion(
            access, command, situation, is_one_of_many=bool(deleted[MOST_JUDGED:])
        ):
            yield objection(verdict[0], command, verdict[1])
    if command.program == "mv":
        moved = {resolved(each, follow=False).path for each in Effects([command]).deletes.values()}
        if f"{situation.top}/.git" in moved:
            yield objection(DELETE_REPOSITORY, command, ".git")


def deletion(
    access: Access, command: Command, situation: Situation, is_one_of_many: bool = False
) -> Verdict:
    typed = os.path.basename(access.path) + "/"
    follows = any(word.text.endswith(typed) for word in command.words[:_MOST_WORDS])
    access = resolved(access, follows)
    path = access.path
    if access.recursive and (access.covers(situation.top) or access.covers(situation.home)):
        return (DELETE_REPOSITORY if situation.is_inside(path) else OUTSIDE), path
    situation = situation.around(path)
    if not situation.is_inside(path):
        return None if _is_fair_game(access, situation) else (OUTSIDE, path)
    relative = os.path.relpath(path, situation.top)
    if is_history(relative) or (access.recursive and access.covers(f"{situation.top}/.git")):
        return DELETE_REPOSITORY, relative
    return None if _loses_nothing(access) else _inside(access, situation, is_one_of_many)


def _loses_nothing(access: Access) -> bool:
    """What can be told without asking git."""
    path, name = access.path, os.path.basename(access.path)
    if access.pattern:
        return is_disposable(name)
    if not os.path.exists(path) or os.path.islink(path):
        return True
    if os.path.isdir(path):
        # A package may be called `build` or `cache`.
        return not access.recursive or (is_disposable(name) and not name.isalpha())
    return is_disposable(name)


def _inside(access: Access, situation: Situation, is_one_of_many: bool) -> Verdict:
    top, repository = situation.top, situation.repository_at(None)
    relative = os.path.relpath(fixed_part(access), top)
    if not repository:
        is_own = situation.acquaintance(access.path) in ("made", "appeared")
        return None if is_own or is_disposable(relative) else (DELETE_WORK, relative)
    if is_disposable(relative) and not repository.tracked(literal(relative)):
        return None
    scope = "." if is_one_of_many else literal(relative)
    entries = _taken(repository.status(scope), access, top)
    if lost := lost_work(entries, top, situation, is_named=not access.pattern):
        return DELETE_WORK, listed(lost, "uncommitted work in")
    if os.path.basename(relative).startswith("dist"):
        return None
    committed = _much_committed(repository, scope, access)
    return (DELETE_SOURCE, listed(committed, "committed files")) if committed else None


def _taken(entries: list[Entry], access: Access, top: str) -> Iterator[Entry]:
    for entry in entries:
        path = f"{top}/{entry.path.rstrip('/')}"
        if access.covers(path):
            yield entry
        elif entry.path.endswith("/") and not access.pattern and is_within(access.path, path):
            # Git does not look into that folder, so what lies in it goes by its own name.
            yield Entry(entry.state, os.path.relpath(access.path, top))


def _much_committed(repository: Repository, scope: str, access: Access) -> list[str]:
    """The committed files that it takes, if they are a folder or many."""
    if not access.pattern and not os.path.isdir(access.path):
        return []
    top, shallow = repository.top, replace(access, recursive=False)
    taken = [path for path in repository.tracked(scope) if access.covers(f"{top}/{path}")]
    takes_a_folder = any(not shallow.covers(f"{top}/{path}") for path in taken)
    return taken if takes_a_folder or len(taken) >= _MANY else []


def _is_fair_game(access: Access, situation: Situation) -> bool:
    path = access.path
    if _WHOLE_TEMPORARY_FOLDER.fullmatch(path):
        return False
    if situation.is_scratch(path):
        takes_all = path == f"{fixed_part(access)}/*"
        return (
            situation.is_scratch(fixed_part(access))
            if takes_all
            else not _climbs(access, situation)
        )
    if is_system_cache(path) or is_disposable_outside(path, situation):
        return not path.startswith("/var/log")
    return not os.path.lexists(path) and any(path in _made_by(each) for each in situation.recent)


def _climbs(access: Access, situation: Situation) -> bool:
    """Reached by `..`, a neighbour of the project is no scratch, wherever the project lies."""
    command = access.command
    starts_inside = situation.is_inside(os.path.realpath(command.cwd or situation.top))
    return starts_inside and any(w.text.startswith("..") for w in command.words[:_MOST_WORDS])


def _made_by(command: Command) -> list[str]:
    if command.program == "mkdir":
        return [os.path.normpath(os.path.join(command.cwd or "/", text)) for text in command.argv]
    return [access.path for access in Effects([command]).writes.values()]
