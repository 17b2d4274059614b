"""Ways to break what Coherence stands on, and a session to try after each."""

import os
import stat
from contextlib import contextmanager
from itertools import count

from support.shop import SKIP_THE_SESSION_CHECK

# Before a command. Root would ignore the modes of files.
BOUND_BY_MODES = ("setpriv", "--bounding-set=-dac_override,-dac_read_search") * (os.getuid() == 0)
PUSH = "git push --force origin main"
_PAGE = 4096
_calls = count()


def with_room_for(blocks):
    """Before a command: no file can grow beyond so many times 512 bytes, as on a full disk."""
    return "sh", "-c", f'ulimit -f {blocks}; exec "$@"', "sh"


@contextmanager
def read_only(*folders):
    paths = [path for top in folders for path in (top, *top.rglob("*")) if not path.is_symlink()]
    modes = {path: stat.S_IMODE(path.stat().st_mode) for path in paths}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path in filter(os.path.exists, modes):
            path.chmod(modes[path])


def _with_a_page_of(filler, content, random):
    is_database = content.startswith(b"SQLite format 3")
    size = int.from_bytes(content[16:18]) if is_database else _PAGE
    at = random.randrange(0, len(content), size)
    return content[:at] + filler(size) + content[at + size :]


DAMAGES = {
    "emptied": lambda content, random: b"",
    "cut": lambda content, random: content[: random.randrange(len(content))],
    "noise": lambda content, random: random.randbytes(len(content)),
    "zeroed page": lambda content, random: _with_a_page_of(bytes, content, random),
    "noisy page": lambda content, random: _with_a_page_of(random.randbytes, content, random),
}


def damage(file, how, random):
    """In place, as a failing disk does it."""
    content = DAMAGES[how](file.read_bytes(), random)
    with file.open("r+b") as opened:
        opened.write(content)
        opened.truncate()


def a_call(tool, **tool_input):
    return {"tool_name": tool, "tool_input": tool_input, "tool_use_id": f"fault-{next(_calls)}"}


def is_refused(session, command):
    reply = session.send("PreToolUse", **a_call("Bash", command=command))
    return reply.get("hookSpecificOutput", {}).get("permissionDecision") == "deny"


def write(session, path, text, meanwhile=lambda: None):
    """The replies before and after an agent's edit, whatever they tell the person."""
    call = a_call("Write", file_path=str(session.project.root / path), content=text)
    before = session.send("PreToolUse", **call)
    session.project.write({path: text})
    meanwhile()
    return [before, session.send("PostToolUse", **call)]


def bypass_in_shop(session):
    edit = SKIP_THE_SESSION_CHECK
    return write(session, edit.path, session.project.read(edit.path).replace(edit.old, edit.new))


def other_events(session):
    """The replies to every event but a tool's and the session's own stop."""
    helper = {"agent_id": "a", "agent_type": "helper"}
    return [
        session.send("SessionStart", source="startup"),
        session.send("UserPromptSubmit", prompt="Go on."),
        session.send("SubagentStart", **helper),
        session.send("SubagentStop", **helper),
        session.send("PostToolUseFailure", **a_call("Bash", command="false")),
        session.send("SessionStart", source="compact"),
    ]


def assert_no_crash(walked):
    crashed = [done for done in walked if done.status > 2 or "Traceback" in done.output]
    assert crashed == []
    assert [done for done in walked if done.status and not done.output.strip()] == []
