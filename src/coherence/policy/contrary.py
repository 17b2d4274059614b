"""What the same instructions tell an agent to do. No entry may deny that."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from coherence.hosts.permissions import denying
from coherence.model.events import Action, FileEdit, Read, Shell, Write
from coherence.policy import doubts
from coherence.policy.commands import FORCE_PUSH
from coherence.policy.grammar import Ban, Clauses
from coherence.policy.sentences import Document

_AGAINST = re.compile(
    r"(?i)\b(never|not|no|dont|avoid|instead of|rather than|over|forbidden|banned|prohibited|bad"
    r"|wrong|incorrect|dangerous|destructive|blocked)\b|n'ts?\b|[❌✗🚫⛔]"
)
_TELLS = re.compile(
    r"(?i)\b(?:(?P<run>use|run|with|via|using|execute|then|prefer)|(?P<read>read|see|consult|check)"
    r"|edit|update|modify|create|(?:add|write|put)(?: \w+){0,3} (?:to|in))(?: the| only)? ⟦(\d+)⟧"
    r"|: ⟦(\d+)⟧"
)


class Advice(NamedTuple):
    place: str  # A file and line.
    action: Action
    text: str


class Counsel:
    def __init__(self, top: Path, documents: dict[str, Document]) -> None:
        self._top = str(top)
        self._advice = [
            each
            for file, document in documents.items()
            for each in _advice(file, (top / file).parent, document)
        ]
        self._releases = [
            (f"{file}:{sentence.line}", sentence.text)
            for file, document in documents.items()
            for sentence in document.sentences
            if doubts.is_dropped(sentence.text) or _allows(sentence.text)
        ]

    def against(self, ban: Ban, entries: Sequence[str]) -> str | None:
        """The place that asks for what the entries would deny, or that lifts the ban."""
        subject = re.escape(ban.subject.rstrip("/*"))
        if ban.subject == FORCE_PUSH:
            subject = "force[ -]?push(es|ing)?"
        named = re.compile(rf"(?<![\w./]){subject}(?![\w]|\.\w|-with)", re.IGNORECASE)
        lifted = (place for place, text in self._releases if named.search(text))
        words = {word for entry in entries for word in re.findall(r"\w+", entry)[1:2]}
        asked = (
            each.place
            for each in self._advice
            if isinstance(each.action, Shell) == (ban.tool == "Bash")
            and any(word in each.text for word in words)  # Spares parsing most of them.
            and denying(entries, each.action, self._top, self._top)
        )
        return next(lifted, None) or next(asked, None)


def _allows(text: str) -> bool:
    masked = Clauses(text).masked
    grants = r"(?i)\b(is|are) (fine|ok|okay|allowed|permitted|acceptable)\b|\b(may|can) (use|run)\b"
    return bool(re.search(grants, masked)) and not _AGAINST.search(masked)


def _advice(file: str, folder: Path, document: Document) -> Iterator[Advice]:
    for place, code in document.blocks:
        is_warning = any(map(_AGAINST.search, (place.text, *place.headings[-1:])))
        for number, line in enumerate(code.splitlines(), place.line + 1):
            if line.lstrip().startswith(("#", "//")):
                is_warning = bool(_AGAINST.search(line))
            elif "`" in line:  # Prose within a block.
                continue
            elif line.strip() and not is_warning and not _AGAINST.search(line.partition("#")[2]):
                yield Advice(f"{file}:{number}", Shell(line.strip().removeprefix("$ ")), line)
    for sentence in document.sentences:
        clauses = Clauses(sentence.text)
        is_in_warning = any(map(_AGAINST.search, (*sentence.leads[-1:], *sentence.headings[-1:])))
        # "FORBIDDEN: `npm ci`" has its colon too, unlike "Install: `npm ci`".
        is_plain = not (is_in_warning or _AGAINST.search(clauses.masked))
        for told in _TELLS.finditer(clauses.masked):
            start = re.split(r"[;,(\u2014]| - ", clauses.masked[: told.start()])[-1]
            if not is_plain and (
                told[4] or _AGAINST.search(start) or (is_in_warning and not start)
            ):
                continue
            text = clauses.spans[int(told[3] or told[4])]
            path = str(folder / text)
            action: Action = Write((FileEdit(path, str),))
            if told["run"] or told[4]:
                action = Shell(text)
            elif told["read"]:
                action = Read(path)
            yield Advice(f"{file}:{sentence.line}", action, text)
