import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.records import line, worktree

from coherence.journal.index import Filter, Index
from coherence.journal.records import Acknowledgement, Decision, Escalation, Retraction
from coherence.journal.stamp import now
from coherence.journal.writer import Writer

SHARD = ".coherence/journal/s.jsonl"


@pytest.fixture(params=[False, True], ids=["scanning", "watching"])
def index(request, project):
    index = Index(project.commit().root, watch=request.param)
    index.refresh()
    yield index
    index.close()


def decide(project, chose, session="peer", **fields):
    return Writer(project.root, session, "main").write(Decision, chose=chose, because="b", **fields)


def chosen(index):
    index.refresh()
    return [record.chose for record in index.standing(Decision)]


class Listener:
    def __init__(self, index):
        self.index, self.position = index, index.position()

    def hears(self):
        self.index.refresh()
        records, total, self.position = self.index.arrived_after(self.position, not_by="me")
        assert total == len(records)
        return [record.chose for record in records]


def test_it_follows_appends_rewrites_and_removals(project, index):
    one, two, six = (line("decision", f"d-{n}", chose=n) for n in ("one", "two", "six"))
    steps = [
        (one, ["one"]),
        (one + two, ["one", "two"]),
        (six + two + two, ["six", "two"]),
        (one[:30], []),
        (one.strip(), ["one"]),
        (one + six, ["one", "six"]),
        (None, []),
    ]
    for content, expected in steps:
        project.write({SHARD: content})
        assert chosen(index) == expected
        assert len(index.damage()) == (content == one[:30])
        assert [r.chose for r in index.search("one")] == [c for c in expected if c == "one"]
    shutil.rmtree(project.root / ".coherence")
    project.write({SHARD: two})
    assert chosen(index) == ["two"]
    project.write({SHARD: two + one})
    assert chosen(index) == ["one", "two"]


def test_files_as_other_programs_save_them_are_read(project, index):
    one, two = (line("decision", f"d-{n}", chose=n, mood="new") for n in ("one", "two"))
    saved = f"\ufeff{one}\n{line('future', 'z-1')}".replace("\n", " \r\n")
    wrapped = "\x1e" + two.replace(", ", ",\n")
    project.write(
        {
            SHARD: saved.encode(),
            ".coherence/journal/t.0a1b2c3d.jsonseq": wrapped.encode(),
            ".coherence/journal/notes.txt": "not records",
        }
    )

    assert (chosen(index), index.damage()) == (["one", "two"], [])


def test_damage_is_located_across_appends(project, index):
    good = line("decision", "d-1", chose="one")
    project.write({SHARD: good + "\n<<<<<<< HEAD\n"})
    index.refresh()
    project.write({SHARD: good + "\n<<<<<<< HEAD\n" + good + line("decision", "d-2") + "[]\n"})

    assert chosen(index) == ["one"]
    assert [(p.file, p.line) for p in index.damage()] == [(SHARD, 3), (SHARD, 5), (SHARD, 6)]


def test_two_records_that_share_an_id_are_both_kept(project, index):
    later = line("decision", "d-1", at="2026-02-01T00:00:00.000Z", chose="later")
    project.write({SHARD: later + line("decision", "d-1", chose="earlier")})

    assert (chosen(index), index.get("d-1").chose) == (["earlier", "later"], "later")


def test_latest_is_newest_first_and_passes_over_the_retracted(project, index):
    made = [decide(project, str(n), session="ab"[n % 2]) for n in range(6)]
    Writer(project.root, "c", "main").write(Retraction, of=made[4].id, because="b")
    index.refresh()

    assert [r.chose for r in index.latest(Decision, 3)] == ["5", "3", "2"]
    assert [r.chose for r in index.latest(Decision, 9, session="a")] == ["2", "0"]
    assert [r.kind for r in index.records(Filter(), 2)] == ["decision", "retraction"]


def test_only_unanswered_escalations_are_open(project, index):
    lines = [
        *(line("escalation", f"e-{n}", what="w", cites=[]) for n in range(4)),
        line("acknowledgement", "ak-1", of="e-1"),
        line("retraction", "rt-1", of="e-2"),
        line("acknowledgement", "ak-3", of="e-3"),
        line("retraction", "rt-3", of="ak-3"),
    ]
    project.write({SHARD: "".join(lines)})
    index.refresh()

    assert [each.id for each in index.open_escalations()] == ["e-0", "e-3"]


@pytest.mark.parametrize(
    ("pattern", "path", "bears"),
    [
        ("app/store.py", "app/store.py", True),
        ("./app/store.py:12", "app/store.py", True),
        ("app/", "app/deep/store.py", True),
        (".", "app/store.py", True),
        ("app/**/*.py", "app/store.py", True),
        ("app/*", "app/deep/store.py", True),
        ("app/*.{py,ts}", "app/a.ts", True),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("app", "apple/store.py", False),
        ("app/*.py", "app/deep/store.py", False),
        ("app/store.py", "app", False),
        ("a_p", "app", False),
    ],
)
def test_a_record_bears_on_what_is_at_or_below_its_paths(project, pattern, path, bears):
    project.write({SHARD: line("defect", "df-1", what="w", evidence="e", files=[pattern])})

    assert bool(Index(project.root).about(path)) == bears


def test_other_worktrees_reach_the_feed_and_escalations_but_not_listings(project, index):
    decide(project, "shared")
    index.refresh()
    listener, other = Listener(index), worktree(project.commit())
    assert listener.hears() == []

    theirs = decide(other, "theirs")
    decide(other, "mine", session="me")
    assert listener.hears() == ["theirs"]
    assert (chosen(index), index.get(theirs.id)) == (["shared"], None)
    project.git("merge", "-q", other.commit().git("rev-parse", "HEAD").strip())
    assert (listener.hears(), chosen(index)) == ([], ["shared", "theirs", "mine"])

    asked = Writer(other.root, "peer", "main").write(Escalation, what="w", because="b")
    index.refresh()
    assert index.open_escalations() == [asked]
    Writer(project.root, "kim", "person").write(Acknowledgement, of=asked.id, because="b")
    assert Index(other.root).open_escalations() == []


def test_the_feed_ignores_clocks_and_never_repeats(project, index):
    project.git("checkout", "-qb", "old")
    project.write({".coherence/journal/old.jsonl": line("decision", "d-0", chose="pulled")})
    project.commit().git("checkout", "-q", "main")
    listener = Listener(index)

    ahead = line("decision", "d-1", at="2099-01-01T00:00:00.000Z", chose="ahead")
    project.write({SHARD: ahead})
    assert listener.hears() == ["ahead"]
    project.write({SHARD: ahead + line("decision", "d-2", chose="behind")})
    decide(project, "now")
    assert listener.hears() == ["behind", "now"]
    project.commit()
    for branch, news in [("old", ["pulled"]), ("main", []), ("old", [])]:
        project.git("checkout", "-q", branch)
        assert listener.hears() == news


def test_over_its_limit_the_feed_counts_and_keeps_open_escalations_and_the_newest(project, index):
    position = index.position()
    lines = [line("escalation", id, what="w") for id in ("e-1", "e-2")]
    lines += [line("acknowledgement", "ak-1", of="e-2")]
    lines += [line("decision", f"d-{n}", at=now(), chose=str(n)) for n in range(7)]
    project.write({SHARD: "".join(lines)})
    index.refresh()

    arrivals = index.arrived_after(position, limit=3)

    assert ([r.id for r in arrivals.records], arrivals.total) == (["e-1", "d-5", "d-6"], 10)
    assert index.arrived_after(arrivals.position).total == 0


@pytest.mark.parametrize("harm", ["deleted", "emptied", "garbage", "halved", "zeroed"])
def test_harm_to_the_cache_changes_no_answer(project, index, home, harm):
    listener = Listener(index)
    decide(project, "before")
    assert listener.hears() == ["before"]
    (file,) = (home / ".cache/coherence/records").iterdir()
    content = file.read_bytes()
    half = content[: len(content) // 2]
    harmed = {
        "emptied": b"",
        "garbage": b"x" * 99,
        "halved": half,
        "zeroed": content[:16384] + bytes(len(content)),
    }
    if harm == "deleted":
        shutil.rmtree(file.parent)
    else:
        file.write_bytes(harmed[harm])

    decide(project, "after")

    assert (listener.hears(), listener.hears()) == (["after"], [])
    assert chosen(index) == ["before", "after"]
    assert [record.chose for record in index.search("before")] == ["before"]


def test_threads_share_an_index(project, index):
    def work(n):
        record = Writer(project.root, f"s{n}", "a", index=index).write(
            Decision, chose="c", because="b"
        )
        index.refresh()
        return index.get(record.id) == record

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(24)))


def test_search_finds_the_best_match_under_many_later_ones(project):
    lines = [line("decision", "d-best", chose="cents, cents")]
    lines += [line("decision", f"d-{n}", chose="cents and a good deal else") for n in range(2_000)]
    project.write({SHARD: "".join(lines)})

    assert Index(project.root).search("cents", 1)[0].id == "d-best"


def test_an_index_that_starts_from_the_main_checkouts_answers_for_its_own_worktree(project, index):
    decide(project, "shared")
    other = worktree(project.commit())
    decide(project, "only in main")
    asked = Writer(project.root, "peer", "main").write(Escalation, what="w", because="b")
    other.write({SHARD: line("decision", "d-1", chose="only there")})
    index.refresh()
    assert len(index.search("only")) == 1

    theirs = Index(other.root)
    listener = Listener(theirs)

    assert chosen(theirs) == ["only there", "shared"]
    assert [record.chose for record in theirs.search("only")] == ["only there"]
    assert theirs.open_escalations() == [asked]
    decide(project, "later")
    assert listener.hears() == ["later"]
