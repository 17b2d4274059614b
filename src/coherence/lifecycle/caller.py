"""Who is running a `coherence` command."""

import re
import sys
import time
import zlib
from pathlib import Path

from coherence.hosts.environment import actor_in_environment
from coherence.workspace.state import read_state

# A host sends no closing event for a call that was refused or interrupted.
_CALL_LIFETIME = 600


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
    query = "SELECT actor, name, runs_coherence, words, root = ? FROM calls WHERE at > ?"
    everywhere = read_state(root, query, str(root), time.time() - _CALL_LIFETIME)
    calls = [call[:4] for call in everywhere if call[4]]
    own = word_marks(" ".join(sys.argv[1:]))
    running = {(actor, name) for actor, name, runs_coherence, _ in calls if runs_coherence}
    spelling = {(actor, name) for actor, name, _, words in calls if own <= set(words.split())}
    # A command may change to another worktree than the one that its hook saw.
    afar = {(actor, name) for actor, name, _, words, _ in everywhere if own <= set(words.split())}
    if named:
        # An agent that this one started inherits the variable, but has a call of its own.
        seen = {(actor, name) for actor, name, *_ in everywhere if actor == named[0]}
        choices = [seen & running, spelling & running, seen, {named}]
    else:
        choices = [spelling & running, afar, running]
    # With two candidates, a guess would put one agent's words in another's mouth.
    return next((found.pop() for found in choices if len(found) == 1), ("unknown", "unknown"))
