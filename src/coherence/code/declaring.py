"""Finds the files that declare a name, by their syntax alone."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from coherence.code.languages import language_of


def declaring_files(root: Path, files: Iterable[str], name: str) -> list[str]:
    """`name` is a symbol, a member, or `Class.member`."""
    word, found = name.rpartition(".")[2], []
    for path in sorted(files):
        if language := language_of(path):
            with suppress(OSError, ValueError, SyntaxError):
                raw = (root / path).read_bytes()
                if word.encode() in raw and language.may_declare(
                    text := language.decode(raw), word
                ):
                    declared = language.declarations(language.parse(path, text), word)
                    if any(name in (word, d.name) and not d.is_local for d in declared):
                        found.append(path)
    return found
