"""The tool calls that are under way, and the files that each can be held to."""

import os
import re
import shlex
import time
from collections.abc import Collection
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from coherence.lifecycle.caller import word_marks
from coherence.model.events import Event, Shell
from coherence.workspace.state import State

_RUNS_COHERENCE = re.compile(r"(?:^|[\s/;&|(])coherence\s")
_PATH_LIKE = re.compile(r"[\w./@~+*?\[\]-]+")
_DIFF_SIDE = re.compile(r"^[ab]/")
# What these write comes from git, whatever paths they name.
_GIT_BRINGS = re.compile(
    r"\bgit\s+(?:-[cC]\s+\S+\s+|--\S+\s+)*"
    r"(?:checkout|switch|restore|reset|revert|merge|pull|rebase|cherry-pick|stash|show)\b[^;&|\n]*"
)


class Call(NamedTuple):
    mark: int  # The tree's when the call began.
    at: float


def open_call(state: State, root: Path, event: Event, mark: int) -> None:
    command = event.action.command if isinstance(event.action, Shell) else ""
    runs_coherence = bool(_RUNS_COHERENCE.search(command))
    words = " ".join(word_marks(command)) if runs_coherence else ""
    row = str(root), event.actor.id, event.call, event.actor.name, runs_coherence, mark, time.time()
    with state.transaction() as db:
        db.execute("INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*row, words))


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
    command = _GIT_BRINGS.sub("", command)
    words = set(_PATH_LIKE.findall(command))
    words |= {_DIFF_SIDE.sub("", word) for word in words}
    words.update(re.findall(r"""(?<=["'])[^"'\n]+(?=["'])""", command))
    folders = [os.path.realpath(cwd)]
    for line in re.findall(r"(?:\b(?:cd|pushd)|\s-C)\s+([^;&|\n)]+)", command):
        with suppress(ValueError, IndexError):
            folders += [os.path.join(f, shlex.split(line)[0]) for f in {folders[0], folders[-1]}]
    with suppress(ValueError):
        words.update(shlex.split(command) if len(command) < 10_000 else ())
    return [path for path in paths if _is_spelled(f"{root}/{path}", words, folders)]


def _is_spelled(path: str, words: Collection[str], folders: list[str]) -> bool:
    name = os.path.basename(path)
    for word in words:
        last = word.rpartition("/")[2]
        # A bare `*` is as likely an operator or part of a pattern as a glob.
        if last == name or (word != "*" and "*" in last and fnmatchcase(name, last)):
            for folder in folders:
                spelled = os.path.realpath(os.path.join(folder, os.path.expanduser(word)))
                if spelled == path or (
                    spelled.count("/") == path.count("/") and fnmatchcase(path, spelled)
                ):
                    return True
    return False
