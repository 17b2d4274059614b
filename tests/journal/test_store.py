import hashlib
import json
import subprocess
import sys

import msgspec
import pytest

from coherence.journal.escalations import escalations, record_escalation
from coherence.journal.folder import prepare_records_folder
from coherence.journal.records import read_journal
from coherence.journal.runs import Entry, Instrument, Run, Verdict
from coherence.journal.stamp import stamp
from coherence.journal.store import append_run, latest_entries, read_history

KEY = (".", "door", "chokepoint")


def run(at, verdict=Verdict.PASS, session="s"):
    entry = Entry(
        component=".",
        name="door",
        form="chokepoint",
        verdict=verdict,
        refutation="automatic",
        bypasses=(),
        test_references=0,
        files=(),
        latency=1,
        reason="",
    )
    return Run(
        at=f"2026-01-0{at}T00:00:00.000Z",
        session=session,
        agent="main",
        commit=None,
        dirty=False,
        instrument=Instrument("python", "cold"),
        latency=1,
        invariants=(entry,),
    )


def record(kind, id, **fields):
    stamped = {"at": "2026-01-01T00:00:00.000Z", "session": "s", "agent": "a", "commit": None}
    return json.dumps({"kind": kind, "id": id, **stamped, "dirty": False, "because": "b", **fields})


def escalate(project, what):
    return record_escalation(project.root, stamp(project.root, "s", "main"), what, "why")


def test_the_latest_entry_is_by_time_not_by_file(project):
    newer = run(2, Verdict.FAIL, session="a")
    append_run(project.root, newer)
    append_run(project.root, run(1, session="b"))

    assert latest_entries(project.root) == {KEY: newer.invariants[0]}
    assert read_history(project.root).latest()[KEY].at == newer.at


def test_posthog_records_are_read_unchanged(project):
    theirs = msgspec.to_builtins(run(2, Verdict.FAIL)) | {"load": {"cores": 8}, "full": True}
    entry = theirs["invariants"][0] | {"sitesRef": {"hash": "ab"}, "grade": "broken"}
    theirs["invariants"] = [entry, {"form": "a plugin's"}]
    refutation = {"kind": "refutation", "at": "2026-01-03T00:00:00.000Z", "verdict": "fail"}
    old = msgspec.json.encode(run(1)) + b"\r\n"
    project.write(
        {
            ".coherence/runs/old.jsonl": b"\xef\xbb\xbf" + old + old,
            ".coherence/runs/new.0a1b2c3d.jsonseq": (
                f"\x1e{json.dumps(theirs, indent=1)}\n\x1e{json.dumps(refutation)}\n"
            ).encode(),
        }
    )

    history = read_history(project.root)

    assert history.damage == ()
    assert [recorded.entry.grade for recorded in history.entries] == [None, "broken"]


@pytest.mark.parametrize("torn", [b'{"at":"2026', b'{"at":"\xc3', b"<<<<<<< HEAD", b'{"at":"x"}'])
def test_a_torn_line_is_located_and_swallows_nothing(project, torn):
    append_run(project.root, run(1))
    (shard,) = (project.root / ".coherence/runs").iterdir()
    shard.write_bytes(shard.read_bytes() + torn)

    append_run(project.root, run(2, Verdict.FAIL))

    history = read_history(project.root)
    assert [recorded.entry.verdict for recorded in history.entries] == ["pass", "fail"]
    assert [(p.file, p.line) for p in history.damage] == [(f".coherence/runs/{shard.name}", 2)]


def test_concurrent_writers_lose_nothing(project):
    writer = (
        "import sys, pathlib\n"
        "from coherence.journal.escalations import record_escalation\n"
        "from coherence.journal.stamp import Stamp\n"
        "for n in range(25):\n"
        "    stamp = Stamp('2026', 'shared', sys.argv[1], None, False)\n"
        "    record_escalation(pathlib.Path.cwd(), stamp, f'{sys.argv[1]} {n}', 'x' * 20000)\n"
    )
    writers = [
        subprocess.Popen([sys.executable, "-c", writer, str(n)], cwd=project.root) for n in range(8)
    ]

    assert [process.wait() for process in writers] == [0] * 8
    journal = read_journal(project.root)
    assert (len(journal.records), journal.damage) == (200, ())


def test_two_branches_of_one_session_merge(project):
    escalate(project, "base")
    project.commit().git("checkout", "-qb", "side")
    escalate(project, "side")
    project.commit().git("checkout", "-q", "main")
    escalate(project, "main")

    project.commit().git("merge", "-q", "--no-edit", "side")

    assert [each.what for each in escalations(project.root)] == ["base", "side", "main"]


def test_only_unanswered_escalations_are_open(project):
    lines = [
        *(record("escalation", f"e-{n}", what="w", cites=[]) for n in range(4)),
        record("acknowledgement", "ak-1", of="e-1"),
        record("retraction", "rt-1", of="e-2"),
        record("acknowledgement", "ak-3", of="e-3"),
        record("retraction", "rt-3", of="ak-3"),
        record("a kind of the future", "z-1"),
    ]
    project.write({".coherence/journal/s.jsonl": "\n".join(lines)})

    assert [each.id for each in escalations(project.root)] == ["e-0", "e-3"]
    assert read_journal(project.root).damage == ()


def test_escalate_records_from_a_subfolder(project):
    project.write({"app/a.py": ""}).commit()

    done = project.cli("escalate", "Need\nrows", "--because", "b", "--session", "s1", cwd="app")

    (found,) = escalations(project.root)
    digest = hashlib.sha256(f"s1\n{found.at}\nNeed\nrows".encode()).hexdigest()
    assert found.id == f"e-{digest[:8]}"
    assert found.id in done.stdout
    assert found.commit == project.git("rev-parse", "--short", "HEAD").strip()


@pytest.mark.parametrize(
    "arguments", [("w", "--session", "../s"), (" ",), (b"\xff",)], ids=["session", "empty", "bytes"]
)
def test_escalate_refuses_bad_input(project, arguments):
    done = project.cli("escalate", *arguments, "--because", "b")

    assert done.returncode == 2
    assert not (project.root / ".coherence").exists()


def test_records_do_not_make_a_tree_dirty(project):
    escalate(project.commit(), "first")
    assert not stamp(project.root, "s", "main").dirty

    assert stamp(project.write({"a.py": ""}).root, "s", "main").dirty


@pytest.mark.parametrize(
    ("existing", "also_committed"),
    [
        (None, set()),
        (b"*\n", set()),
        (b"*", set()),
        (b"# ours\r\n*\r\n!notes.md\r\n", {"notes.md"}),
    ],
)
def test_records_are_committed_and_secrets_are_not(project, existing, also_committed):
    project.write({".coherence/hook.secret": "s", ".coherence/notes.md": ""})
    if existing:
        project.write({".coherence/.gitignore": existing})

    escalate(project, "what")

    (shard,) = (project.root / ".coherence/journal").iterdir()
    committed = {
        path.removeprefix(".coherence/") for path in project.commit().git("ls-files").split()
    }
    assert committed == {".gitignore", ".gitattributes", f"journal/{shard.name}", *also_committed}


def test_a_users_own_lines_win_and_right_files_are_left_alone(project):
    project.write({".coherence/.gitignore": "/runs/\n", ".coherence/.gitattributes": "*.md text\n"})
    append_run(project.root, run(1))
    files = list((project.root / ".coherence").glob(".git*"))
    inodes = [file.stat().st_ino for file in files]

    prepare_records_folder(project.root)

    assert [file.stat().st_ino for file in files] == inodes
    assert "runs/" not in project.commit().git("ls-files")
    assert project.read(".coherence/.gitattributes").endswith("*.md text\n")
