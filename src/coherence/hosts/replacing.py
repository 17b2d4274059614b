"""What the hosts' tools for writing a file and for replacing text have in common."""

import re
from collections.abc import Callable
from functools import partial

from coherence.model.events import FileEdit, Write

Change = Callable[[str], str | None]


def whole_file(path: str, content: str) -> Write:
    return Write((FileEdit(path, lambda _: content, replaces=True),))


def changed_file(path: str, change: Change) -> Write:
    return Write((FileEdit(path, partial(_keeping_line_endings, change)),))


def _keeping_line_endings(change: Change, present: str) -> str | None:
    """Hosts match with line endings set aside, then restore the file's usual one."""
    text = change(present.replace("\r\n", "\n"))
    mostly_crlf = 2 * present.count("\r\n") > present.count("\n")
    return text.replace("\n", "\r\n") if text and mostly_crlf else text


def loose_lines(old: str) -> re.Pattern[str]:
    """Matches the same whole lines, whatever space is around each. Group 1 is the first's."""
    lines = (re.escape(line.strip()) for line in old.split("\n"))
    return re.compile(r"^([ \t]*+)" + r"[ \t]*+\n[ \t]*+".join(lines) + r"[ \t]*+$", re.MULTILINE)
