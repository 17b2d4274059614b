"""The tool calls that are under way, and the files that each can be held to."""

import os
import time
from collections import deque
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from coherence.lifecycle.caller import word_marks
from coherence.model.events import Event, Moment, Shell
from coherence.shell.naming import brings_from_git, only_branches
from coherence.shell.script import Script, parse
from coherence.workspace.git import git, is_repository, split_paths
from coherence.workspace.state import State


class Call(NamedTuple):
    mark: int  # The tree's when the call began.
    at: float


class Beginnings:
    """Where the latest shell calls began."""

    def __init__(self) -> None:
        self._latest: deque[Event] = deque(maxlen=256)

    def placed(self, event: Event) -> Event:
        if not (isinstance(event.action, Shell) and event.call):
            return event
        if event.moment is Moment.BEFORE_TOOL:
            self._latest.appendleft(event)
            return event
        key = event.actor.id, event.call
        began = (each.cwd for each in self._latest.copy() if (each.actor.id, each.call) == key)
        return replace(event, began_in=next(began, ""))


def open_call(state: State, root: Path, event: Event, mark: int) -> None:
    command = event.action.command if isinstance(event.action, Shell) else ""
    runs_coherence = _runs_coherence(command, event.cwd)
    words = " ".join(word_marks(command)) if runs_coherence else ""
    row = str(root), event.actor.id, event.call, event.actor.name, runs_coherence, mark, time.time()
    with state.transaction() as db:
        query = "INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        db.execute(query, (*row, words, event.actor.session))


def close_call(state: State, root: Path, event: Event) -> Call | None:
    with state.transaction() as db:
        rows = db.execute(
            "DELETE FROM calls WHERE root = ? AND actor = ? AND call = ? RETURNING mark, at",
            (str(root), event.actor.id, event.call),
        ).fetchall()
    return Call(*rows[0]) if rows else None


def named_by(command: str, cwd: str, root: Path, paths: Collection[str]) -> list[str]:
    """Those of the root-relative paths that a command spells, from its folder or one it names."""
    if not paths:
        return []
    script = parse(command, os.path.realpath(cwd))
    named = [path for path in paths if script.names(os.path.normpath(f"{root}/{path}"))]
    brings = any(brings_from_git(each) and not only_branches(each) for each in script.commands)
    return _not_brought(script, root, named) if brings else named


def _not_brought(script: Script, root: Path, paths: list[str]) -> list[str]:
    """`git pull && cat a.py` spells a file, but git wrote it: it is as in the index."""
    changes = (*script.writes, *script.deletes)
    unsure = [path for path in paths if not any(c.covers(f"{root}/{path}") for c in changes)]
    if not unsure or not is_repository(root):
        return paths

    def listed(*options: str) -> set[str]:
        return set(split_paths(git(root, "ls-files", "-z", *options)))

    conflicts = {line.partition("\t")[2] for line in listed("--unmerged")}
    edited = listed("--modified", "--others", "--exclude-standard") - conflicts
    brought = {path for path in unsure if not path.startswith("../")} - edited
    return [path for path in paths if path not in brought]


def _runs_coherence(line: str, cwd: str) -> bool:
    return "coherence" in line and any(
        command.program == "coherence" and not command.remote
        for command in parse(line, cwd).commands
    )
