"""Who is running a `coherence` command."""

import re
import sys
import time
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from coherence.hosts.environment import actor_in_environment, session_in_environment
from coherence.workspace.state import read_state

# A host sends no closing event for a call that was refused or interrupted.
_CALL_LIFETIME = 600


class _OpenCall(NamedTuple):
    actor: str
    name: str
    session: str
    runs_coherence: bool
    words: str
    is_here: bool


def identify_caller(root: Path, session: str | None, agent: str | None) -> tuple[str, str]:
    """The session and agent given, else those of whoever is calling."""
    if session:
        return session, agent or "main"
    found_session, found_agent = _caller(root)
    return found_session, agent or found_agent


def word_marks(command: str) -> set[str]:
    """Recognises a command's words, however they were quoted, without keeping them."""
    return {f"{zlib.crc32(word.encode()):x}" for word in re.findall(r"\w+", command)}


def _caller(root: Path) -> tuple[str, str]:
    named = actor_in_environment()
    if not named and sys.stdin.isatty():
        return "person", "person"
    columns = "actor, name, session, runs_coherence, words, root = ?"
    query = f"SELECT {columns} FROM calls WHERE at > ?"
    rows = read_state(root, query, str(root), time.time() - _CALL_LIFETIME)
    calls = [_OpenCall(*row) for row in rows]
    own, session = word_marks(" ".join(sys.argv[1:])), session_in_environment()
    running = _actors(call for call in calls if call.runs_coherence and call.is_here)
    # In any worktree, since a command may change to another than the one that its hook saw.
    spelling = _actors(call for call in calls if own <= set(call.words.split()))
    if named:
        # An agent that this one started inherits the variable, but has a call of its own.
        seen = _actors(call for call in calls if call.actor == named[0])
        choices = [seen & running, spelling & running, seen, {named}]
    elif family := _actors(call for call in calls if call.session == session):
        # Through a script, no call spells it. It is then the session's only if that is alone.
        alone = family if {actor for actor, _ in family} == {session} else set()
        choices = [family & spelling, family & running, alone]
    else:
        choices = [spelling & running, spelling, running]
    # With two candidates, a guess would put one agent's words in another's mouth.
    return next((found.pop() for found in choices if len(found) == 1), ("unknown", "unknown"))


def _actors(calls: Iterable[_OpenCall]) -> set[tuple[str, str]]:
    return {(call.actor, call.name) for call in calls}
