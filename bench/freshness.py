"""Times the hooks while 16 sessions have each read all of 500 tracked files."""

import shutil
import sys

from bench import table
from bench.corpora import git
from bench.host import Host
from bench.sandbox import COHERENCE, Sandbox, require
from bench.scenarios import Scenarios

FILES, SESSIONS, WORKTREES = 500, 16, 3
_READ_ALL = """
import sys
from coherence.library import Workspace

workspace = Workspace()
for name in sys.argv[1:]:
    for path in (workspace.root / "docs/plans").iterdir():
        workspace.session(name).read(path)
"""
_ROWS = (
    ("Hook around a read", "read", "peer read", 8),
    ("Hook at a shell command's start", "before shell", "peer shell", 8),
    ("Hook before an edit", "before edit", "peer edit", None),
    ("Hook after an edit", "edit", "peer edit", 4),
    ("Hook after a shell command that wrote nothing", "shell", "peer edit", 2.5),
    ("Hook after one that wrote a file", "shell write", "peer edit", 2.5),
)


def freshness(box: Sandbox, rounds: int, seed: int) -> str:
    (folder := box.root / "docs/plans").mkdir(parents=True, exist_ok=True)
    for number in range(FILES):
        (folder / f"{number}.md").write_text(f"A step of plan {number}.\n" * 200)
    git(box.root, "add", "docs/plans")
    git(box.root, "commit", "-qm", "Add plans")
    sessions = [f"session-{number}" for number in range(SESSIONS)]
    box.set_up(sys.executable, "-c", _READ_ALL, *sessions)
    alone = _hooks(box, sessions[0], rounds, seed)
    for number in range(WORKTREES):
        git(box.root, "worktree", "add", "-q", "--detach", box.folder / f"worktree-{number}")
    for session in sessions:
        Host(box, session).stop()  # Finds the new worktrees.
    beside = _hooks(box, sessions[1], rounds, seed)
    (folder / "7.md").write_text("Another plan.\n")
    told = [Host(box, session).judge("ls").out for session in sessions]
    require(all("docs/plans/7.md was changed" in text for text in told), "a session was not told")
    require(f"{FILES}" in box.run(COHERENCE, "track", "docs/plans").out, "not all are tracked")
    return f"{alone}\n\nWith {WORKTREES} more worktrees:\n\n{beside}"


def _hooks(box: Sandbox, session: str, rounds: int, seed: int) -> str:
    scenarios = Scenarios(box, max(1, rounds // 3), seed)
    scenarios.hooks(session)
    shutil.rmtree(box.folder / "plans")  # The peer's repository.
    rows = [table.Row(work, ours, theirs, "agent-coherence", n) for work, ours, theirs, n in _ROWS]
    return table.compared(rows, scenarios.samples)
