"""Records written as another program would write them, and commands that must succeed."""

import json

from support.project import Project


def line(kind, id, at="2026-01-01T00:00:00.000Z", session="s", **fields):
    stamp = {"at": at, "session": session, "agent": "a", "commit": None, "dirty": False}
    return json.dumps({"kind": kind, "id": id, **stamp, "because": "b", **fields}) + "\n"


def ask(project, *arguments, **options):
    done = project.cli(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def stored(project):
    shards = sorted(project.root.glob(".coherence/*/*.jsonl"))
    return [json.loads(text) for shard in shards for text in shard.read_text().splitlines()]


def worktree(project, name="other"):
    folder = project.root.parent / name
    project.git("worktree", "add", "-q", "-b", name, folder)
    return Project(folder, init=False)


def write_lessons(project, texts):
    """Oldest first. Far quicker than the command, for hundreds."""
    lines = (
        line("lesson", f"ls-{n:08x}", f"2026-01-01T00:00:00.{n:03}Z", text=text)
        for n, text in enumerate(texts)
    )
    return project.write({".coherence/journal/s.jsonl": "".join(lines)})
