"""Whole-word search of a corpus."""

import re

from bench.sandbox import Sandbox
from bench.spec import Point


def whole_word(box: Sandbox, word: str) -> dict[Point, str]:
    """Each place where the word stands, with its line."""
    found = box.run("git", "grep", "-nwzF", "-e", word, "--", f"*{box.corpus.suffix}").out
    rows = (row.split("\0", 2) for row in found.split("\n") if row)
    return {
        Point(path, int(line), match.start()): text
        for path, line, text in rows
        for match in re.finditer(rf"\b{word}\b", text)
    }
