"""An application's source file, parsed, to which text can be added."""

import codecs
import posixpath
from collections.abc import Iterable
from pathlib import Path

from coherence.code.document import Document
from coherence.code.typescript.language import TypeScript

_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class Source:
    def __init__(self, root: Path, path: str) -> None:
        self._stored = (root / path).read_bytes()
        language = TypeScript()
        self.document: Document = language.parse(path, language.decode(self._stored))
        self.line_break = "\r\n" if b"\r\n" in self.document.text else "\n"

    def with_insertions(self, insertions: Iterable[tuple[int, str]]) -> bytes:
        return self.with_changes((offset, offset, text) for offset, text in insertions)

    def with_changes(self, changes: Iterable[tuple[int, int, str]]) -> bytes:
        """Offsets are the document's. The result is saved as the file was."""
        text = self.document.text
        for start, end, new in sorted(changes, reverse=True):
            text = text[:start] + new.encode() + text[end:]
        if encoding := _UTF16.get(self._stored[:2]):
            return self._stored[:2] + text.decode().encode(encoding)
        return codecs.BOM_UTF8 * self._stored.startswith(codecs.BOM_UTF8) + text


def specifier(importer: str, path: str) -> str:
    """How one file imports another."""
    relative = posixpath.relpath(f"/{path}", posixpath.dirname(f"/{importer}"))
    stem, suffix = posixpath.splitext(relative)
    relative = stem if suffix in (".ts", ".tsx", ".js", ".jsx") else relative
    return relative if relative.startswith("../") else f"./{relative}"
