"""Follows the commands of each page, and compares the output that it shows."""

import os

import pytest
from support.manual import scenes
from support.manual.forks import forks
from support.manual.pages import PAGES, examples
from support.manual.reader import Reader, matches
from support.project import BIN
from support.shop import copy_shop
from support.wiring import system_tools

QUICK = ["config", "guard", "lexicon", "mcp", "memory", "policy", "records", "specs", "work"]


def name_of(page):
    return page.removeprefix("docs/").removesuffix(".md").lower().replace("-", "_")


@pytest.fixture(scope="module")
def fork():
    with forks() as run:
        yield run


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=() if name_of(page) in QUICK else pytest.mark.full)
        for page in PAGES
        if any(examples(page))
    ],
)
def test_a_reader_can_follow(page, tmp_path, fork, monkeypatch):
    monkeypatch.setenv("WHOLE_PATH", os.environ["PATH"])
    monkeypatch.setenv("PATH", f"{BIN}:{system_tools()}")  # Without the machine's agents.
    reader = Reader(page, copy_shop(tmp_path / "shop"), fork)

    if scene := getattr(scenes, name_of(page), None):
        scene(reader)
    reader.finish()


@pytest.mark.parametrize(
    ("shown", "is_same"),
    [
        ("a\nd-00000000 at 2020-01-01 10:00\nz", True),
        ("a\n  ...\nz", True),
        ("a\nz", False),
        ("a\nw-00000000 at 2020-01-01 10:00\nz", False),
        ("b\n...", False),
    ],
)
def test_only_ids_and_times_may_differ(shown, is_same):
    assert bool(matches(shown, "a\nd-1a2b3c4d at 2027-01-04 13:20\nz\n")) == is_same
