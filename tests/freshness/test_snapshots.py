import os
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coherence.freshness.lines import Shown, blended, rebased
from coherence.workspace.snapshots import ABSENT, LARGEST, Snapshots, version_of

texts = st.lists(st.sampled_from("abcde"), max_size=12)


@pytest.mark.parametrize(
    ("name", "content", "is_copied"),
    [
        ("a.bin", b"\0\xff", True),
        (".env.example", b"PIN=\n", True),
        ("web/.env.local", b"PIN=1234\n", False),
        ("big.txt", b"x" * (LARGEST + 1), False),
    ],
    ids=lambda value: str(value)[:14],
)
def test_every_file_has_a_version_but_not_every_one_a_copy(project, name, content, is_copied):
    snapshots = Snapshots(project.write({name: content}).root)

    version = snapshots.take(project.root / name)

    assert version == version_of(content)
    assert snapshots.read(version) == (content if is_copied else None)
    assert snapshots.take(project.root / "missing") == ABSENT


def test_pruning_goes_by_age_then_size_and_spares_what_is_in_use(project, home):
    snapshots = Snapshots(project.root)
    days = {"spared": 90, "old": 40, "crowded out": 3, "recent": 1}
    versions = {name: snapshots.keep("a", name.encode().ljust(2**16)) for name in days}
    for name, version in versions.items():
        (file,) = (home / ".state").rglob(version)
        os.utime(file, (time.time() - days[name] * 86400,) * 2)

    def left():
        return [name for name, version in versions.items() if snapshots.read(version)]

    snapshots.prune({versions["spared"]})
    assert left() == ["spared", "crowded out", "recent"]
    snapshots.prune({versions["spared"]}, room=int(2.5 * 2**16))
    assert left() == ["spared", "recent"]


def test_a_torn_copy_is_never_given_out(project, home):
    snapshots = Snapshots(project.root)
    version = snapshots.keep("a", b"whole")
    next((home / ".state").rglob(version)).write_bytes(b"who")

    assert snapshots.read(version) is None
    assert snapshots.read(snapshots.keep("a", b"whole")) == b"whole"


@given(texts, texts)
def test_all_of_a_change_gives_the_new_text_and_none_the_old(old, new):
    assert blended(old, new, Shown(range(len(new)), range(len(old)))) == new
    assert blended(old, new, Shown((), ())) == old
    assert rebased(old, old, new) == new
    assert rebased(old, new, new) == old
