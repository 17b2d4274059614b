"""Reads a repository's instructions, and proposes the entries that would enforce them."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from coherence.hosts.instructions import files_of_claude
from coherence.model.limits import MARKDOWN
from coherence.model.problems import InputError
from coherence.model.quoting import one_line
from coherence.policy import commands, paths
from coherence.policy.contrary import Counsel
from coherence.policy.doubts import doubt
from coherence.policy.grammar import Ban, Clauses
from coherence.policy.sentences import Document, Sentence, read_document
from coherence.workspace.bounded import bytes_within
from coherence.workspace.listing import Exclusions, list_files

_NAMES = ("claude.md", "agents.md")
_PERSONAL = "CLAUDE.local.md"
_LONGEST_RULE = 600  # Characters.
_SOUNDS_LIKE_A_RULE = re.compile(
    r"(?i)\b(never|always|must|do not|don't|avoid|prefer|forbidden|banned|prohibited|not allowed"
    r"|instead of|should not|shouldn't)\b|^\W*(use|no|only)\b"
)
_NEW_FILE = re.compile(r"(?i)\b(add|create|write|make)\b( \w+){0,2} (new|another)\b")


class Rule(Struct, frozen=True):
    file: str  # From the top of the worktree.
    line: int
    sentence: str
    deny: tuple[str, ...] = ()
    why: str = ""  # For one that remains prose, where more can be said than that.


def read_rules(top: Path, personal: bool = False) -> tuple[list[str], list[Rule]]:
    """The files of instructions, and their rules. `personal` adds those of CLAUDE.local.md."""
    files = list_files(top, Exclusions(top, ()))
    folders = _instruction_files(top, files, personal)
    documents = {file: read_document(_text(top, file), _is_named(file)) for file in folders}
    reader = _Reader(top, files, documents)
    return list(folders), [
        rule
        for file, document in documents.items()
        for sentence in document.sentences
        if (rule := reader.rule(file, folders[file], sentence))
    ]


def _instruction_files(top: Path, files: list[str], personal: bool) -> dict[str, str]:
    """Each file, once however it is linked, and the folder that it speaks for."""
    own = [name for name in sorted(os.listdir(top)) if _is_named(name)]
    loaded = (path for path in files_of_claude(top, "main") if path.is_relative_to(top))
    listed = {*files, *own, ".claude/CLAUDE.md"}
    imported = (path.relative_to(top).as_posix() for path in loaded)
    # What git ignores is one person's, and must not reach the team's settings.
    shared = [name for name in imported if personal or (name in listed and name != _PERSONAL)]
    named = filter(_is_named, files)
    found: dict[Path, tuple[str, str]] = {}
    for file, folder in (
        *((file, "") for file in (*own, *shared)),
        *((file, posixpath.dirname(file)) for file in sorted(named)),
    ):
        if (top / file).is_file() and (real := (top / file).resolve()).is_relative_to(top):
            found.setdefault(real, (file, folder))
    return dict(found.values())


def _is_named(file: str) -> bool:
    return posixpath.basename(file).lower() in _NAMES


def _text(top: Path, file: str) -> str:
    content = bytes_within(MARKDOWN, top / file)
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return content.decode("utf-16", "replace")
    if b"\0" in content:
        raise InputError(f"{one_line(file)} is not UTF-8 text. Save it as UTF-8.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")


class _Reader:
    def __init__(self, top: Path, files: list[str], documents: dict[str, Document]) -> None:
        self._top, self._files, self._counsel = top, files, Counsel(top, documents)

    def rule(self, file: str, folder: str, sentence: Sentence) -> Rule | None:
        clauses = Clauses(sentence.text)
        placed = []
        if not sentence.is_cell and len(sentence.text) <= _LONGEST_RULE:
            introduction = Clauses((sentence.leads or sentence.headings or ("",))[-1]).parts
            is_item = not sentence.before or sentence.before.endswith(":")
            placed = list(clauses.bans(introduction[-1] if introduction and is_item else ""))
        if not placed and not _SOUNDS_LIKE_A_RULE.search(clauses.masked):
            return None
        why = doubt(sentence, clauses, {place for place, _ in placed})
        entries: list[str] = []
        for ban in () if why else dict.fromkeys(ban for _, ban in placed):
            found = list(self._entries(ban, folder, sentence))
            if found and (objection := self._objection(ban, found, folder, sentence)):
                why = objection
            else:
                entries += found
        return Rule(file, sentence.line, sentence.text, tuple(dict.fromkeys(entries)), why)

    def _entries(self, ban: Ban, folder: str, sentence: Sentence) -> Iterator[str]:
        if ban.tool != "Bash":
            patterns = paths.patterns_of(ban.subject, self._top, folder, self._files)
        elif ban.subject == commands.FORCE_PUSH and "with-lease" in _with_sequel(sentence):
            patterns = commands.patterns_of("git push --force")
        else:
            patterns = commands.patterns_of(ban.subject)
        return (f"{ban.tool}({pattern})" for pattern in patterns)

    def _objection(self, ban: Ban, entries: list[str], folder: str, sentence: Sentence) -> str:
        if ban.tool == "Bash" and folder:
            return f"a command cannot be denied for {folder}/ alone"
        text = _with_sequel(sentence)
        is_by_tool = any(map(commands.command_in, Clauses(text).spans))
        is_folder = ban.tool == "Edit" and entries[0].endswith("*)")
        if is_folder and _NEW_FILE.search(text) and not is_by_tool:
            return "an entry would deny new files too"
        place = self._counsel.against(ban, entries)
        return f"{place} says otherwise" if place else ""


def _with_sequel(sentence: Sentence) -> str:
    return " ".join((sentence.text, *sentence.after))
