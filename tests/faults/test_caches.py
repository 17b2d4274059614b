"""Whatever happens to the cache, the answers are the same."""

import re
from contextlib import closing
from random import Random

import pytest
from support.faults import DAMAGES, damage
from support.project import stop_daemons
from support.shop import SKIP_THE_SESSION_CHECK, copy_shop
from support.walk import walk

from coherence.code.typescript import toolchain
from coherence.journal.index import Index
from coherence.model.problems import UnavailableError
from coherence.workspace.sealed import read_sealed, sealed

READERS = [
    "query structure --all",
    "query spine",
    "economy api/routes.py",
    "mass",
    "memory map",
    "lexicon show --check",
    "journal",
    "journal search order",
    "run --status",
]


def test_no_flipped_bit_and_no_cut_passes_for_a_value(tmp_path):
    file, whole = tmp_path / "cached", sealed({"api/routes.py": ["api/store.py"]})
    flipped = [
        (int.from_bytes(whole) ^ 1 << bit).to_bytes(len(whole)) for bit in range(8 * len(whole))
    ]
    for content in (*flipped, *(whole[:size] for size in range(len(whole)))):
        file.write_bytes(content)
        assert read_sealed(file, dict[str, list[str]]) is None

    file.write_bytes(whole)
    assert read_sealed(file, dict[str, list[str]]) == {"api/routes.py": ["api/store.py"]}


def test_a_server_that_was_cut_short_counts_as_missing(project, tmp_path, monkeypatch):
    cache = toolchain.cache_folder()
    binary = tmp_path / "coherence" / toolchain.locate(project.root).relative_to(cache)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    binary.parent.mkdir(parents=True)
    (tmp_path / "coherence/typescript" / toolchain.VERSION / "size").write_text("5")
    binary.write_text("whole")
    assert toolchain.locate(project.root) == binary

    binary.write_text("who")

    with pytest.raises(UnavailableError, match="fetches it"):
        toolchain.locate(project.root)


def test_the_index_of_records_answers_the_same_whichever_page_is_lost(tmp_path):
    shop, random = copy_shop(tmp_path / "shop"), Random(4)

    def answers():
        with closing(Index(shop.root)) as index:
            index.refresh()
            return index.search("order"), index.open_escalations()

    expected = answers()
    [file] = toolchain.cache_folder().glob("records/*.db")
    whole = file.read_bytes()
    size = int.from_bytes(whole[16:18])
    for at in range(0, len(whole), size):
        file.write_bytes(whole[:at] + random.randbytes(size) + whole[at + size :])

        assert answers() == expected and expected[0]


@pytest.mark.full
def test_every_kind_of_damage_to_every_file(tmp_path, home):
    shop, edit, random = copy_shop(tmp_path / "shop"), SKIP_THE_SESSION_CHECK, Random(3)
    shop.write({edit.path: shop.read(edit.path).replace(edit.old, edit.new) + "shopper = 1\n"})
    runs = ".coherence/runs/shop.jsonl"
    shop.write({runs: shop.read(runs) * 200})  # A short history is not cached.

    def answers():
        walked = walk(shop.root, READERS)
        stop_daemons(home)
        return [(d.command, d.status, re.sub(r"[\d.]+ m?s\b", "", d.output)) for d in walked]

    expected = answers()
    for how in ("renamed", "any"):
        files = [
            f for f in sorted((home / ".cache").rglob("*")) if f.is_file() and f.stat().st_size
        ]
        assert {file.parts[len(home.parts) + 2] for file in files} >= {"projects", "records"}
        for file in files:
            if how != "renamed":
                damage(file, random.choice(list(DAMAGES)), random)
            elif file.suffix != ".db":  # This still decodes.
                file.write_bytes(file.read_bytes().replace(b"sessions", b"sussions"))

        assert answers() == expected, how
