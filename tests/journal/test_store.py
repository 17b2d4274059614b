import json

import msgspec
import pytest

from coherence.journal.folder import prepare_records_folder
from coherence.journal.records import Escalation
from coherence.journal.runs import Entry, Instrument, Run, Verdict
from coherence.journal.stamp import stamp
from coherence.journal.store import append_run, latest_entries, read_history
from coherence.journal.writer import Writer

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


def escalate(project, what):
    return Writer(project.root, "s", "main").write(Escalation, what=what, because="why")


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
    assert history.latest_entries()[KEY].grade == "broken"


@pytest.mark.parametrize("torn", [b'{"at":"2026', b'{"at":"\xc3', b"<<<<<<< HEAD", b'{"at":"x"}'])
def test_a_torn_line_is_located_and_swallows_nothing(project, torn):
    append_run(project.root, run(1))
    (shard,) = (project.root / ".coherence/runs").iterdir()
    shard.write_bytes(shard.read_bytes() + torn)

    append_run(project.root, run(2, Verdict.FAIL))

    history = read_history(project.root)
    assert history.latest_entries()[KEY].verdict == "fail"
    assert [(p.file, p.line) for p in history.damage] == [(f".coherence/runs/{shard.name}", 2)]


def test_a_long_history_is_right_after_each_kind_of_change(project, home):
    def latest():
        return read_history(project.root).latest()[KEY].at[9]

    def line(day):
        return msgspec.json.encode(run(day)) + b"\n"

    many = line(1) * 500
    project.write({".coherence/runs/a.jsonl": many})
    assert latest() == "1"
    (summary,) = (home / ".cache/coherence/records").iterdir()
    project.write({".coherence/runs/a.jsonl": many + line(3)})
    assert latest() == "3"
    project.write({".coherence/runs/b.jsonl": line(4) + b"torn"})
    assert (latest(), len(read_history(project.root).damage)) == ("4", 1)
    project.write({".coherence/runs/b.jsonl": None})
    assert (latest(), read_history(project.root).damage) == ("3", ())
    project.write({".coherence/runs/a.jsonl": line(2) + many + line(1)})
    assert latest() == "2"
    summary.write_bytes(b"garbage")
    assert latest() == "2"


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
