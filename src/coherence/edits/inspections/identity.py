"""Keeps the developer's own name, email and home folder out of the UI. It never prints them."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from coherence.edits.app.roles import SCRIPTS, STYLES
from coherence.edits.inspections.additions import Changed, Spot, added, spot_at
from coherence.edits.inspections.literals import pieces
from coherence.model.problems import Problem
from coherence.workspace.git import git, split_paths

# Names of accounts rather than of people, and words that any page may hold.
_COMMON = """admin administrator agent app bot build builder ci claude codex default demo deploy dev
developer example git github guest home local me name node none owner root runner system test tester
ubuntu unknown user you your will may mark bill page max grant art"""


class _Mark(NamedTuple):
    kind: str
    pattern: re.Pattern[str]
    is_one_word: bool = False  # Code may hold it by chance.


def leaked(root: Path, changed: Changed) -> list[Problem]:
    fix = "Use a made-up value, or one that the user gave for this page."
    return [
        Problem(spot.file, spot.line, f"This holds your {spot.text}.", fix)
        for spot in added(changed, partial(_find, _marks(root)))
    ]


def in_text(root: Path, text: str) -> Counter[str]:
    return Counter(mark.kind for mark in _marks(root) for _ in mark.pattern.finditer(text))


def remover(root: Path) -> Callable[[str], str]:
    """For text that Coherence itself puts on a page. It also drops the project's own place."""
    marks = _marks(root)

    def without(text: str) -> str:
        text = re.sub(rf"(?<![\w./-]){re.escape(str(root))}/", "", text)
        for mark in marks:
            text = mark.pattern.sub("…", text)
        return text

    return without


def _find(marks: list[_Mark], path: str, text: str) -> Iterator[Spot]:
    for kind, pattern, is_one_word in marks:
        if not (is_one_word and path.endswith((*SCRIPTS, *STYLES))):
            yield from (spot_at(path, text, m.start(), kind) for m in pattern.finditer(text))
        elif pattern.search(text):
            for piece in pieces(path, text):
                if piece.kind in ("prose", "string") or piece.key == "content":
                    yield from (
                        piece.spot(path, m.start(), kind) for m in pattern.finditer(piece.text)
                    )


def _marks(root: Path) -> list[_Mark]:
    listed = git(root, "config", "-z", "--get-regexp", r"^user\.(name|email)$", ok=(0, 1))
    settings = dict(entry.partition("\n")[::2] for entry in split_paths(listed))
    marks = []
    if "@" in (email := settings.get("user.email", "").strip()):
        pattern = rf"(?<![\w.+-]){re.escape(email)}(?![\w-]|\.\w)"
        marks.append(_Mark("git email", re.compile(pattern, re.IGNORECASE)))
    words = settings.get("user.name", "").split()
    if len(words) > 1:
        pattern = r"(?:\s|&nbsp;)+".join(map(re.escape, words))
        marks.append(_Mark("git name", re.compile(rf"(?<!\w){pattern}(?!\w)", re.IGNORECASE)))
    elif words and len(words[0]) > 1 and words[0].lower() not in _COMMON.split():
        pattern = rf"(?<![\w./#-]){re.escape(words[0])}(?![\w@/-]|\.\w)"
        marks.append(_Mark("git name", re.compile(pattern), is_one_word=True))
    home = os.path.expanduser("~").rstrip("/")
    # A home such as /app is also a route.
    if home.count("/") > 1 or home == "/root":
        ending = r"/[\w.]" if home == "/root" else r"(?![\w-]|\.\w)"
        pattern = rf"(?:(?<![\w.@~)\]}}-])|(?<=/@fs)){re.escape(home)}{ending}"
        marks.append(_Mark("home path", re.compile(pattern)))
    return marks
