"""One version of one source file, and what has been read from it so far."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache

from coherence.code.document import Document, Lines
from coherence.code.language import Language
from coherence.code.model import Declaration, Mention
from coherence.model.spelling import close_to

_IDENTIFIER = re.compile(r"[^\W\d][\w$]*")


class Source:
    def __init__(self, path: str, text: bytes, language: Language) -> None:
        self.path, self.text, self.language = path, text, language
        # These two depend on the layout, and are set by those who know it.
        self.imports: frozenset[str] | None = None
        self.names_module: dict[object, bool] = {}
        self._mentions: dict[str, list[Mention]] = {}
        self._declarations: dict[str, list[Declaration]] = {}
        self._alike: dict[str, set[str]] = {}

    @property
    def document(self) -> Document:
        return _parsed(self)

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    def line(self, number: int) -> str:
        start, end = self.lines.offset(number - 1), self.lines.offset(number)
        return self.text[start : min(end, start + 500)].decode(errors="replace").strip()

    def mentions(self, word: str) -> list[Mention]:
        if word not in self._mentions:
            self._mentions[word] = self.language.mentions(self.document, word)
        return self._mentions[word]

    def declarations(self, word: str) -> list[Declaration]:
        if word not in self._declarations:
            is_worth_parsing = self.language.may_declare(self.text, word)
            found = self.language.declarations(self.document, word) if is_worth_parsing else []
            self._declarations[word] = found
        return self._declarations[word]

    def declarations_of(self, name: str) -> list[Declaration]:
        """Every declaration of one dotted name: overloads, branches and later assignments."""
        return [found for found in self.declarations(name.rpartition(".")[2]) if found.name == name]

    def names_like(self, name: str) -> set[str]:
        """The declared names that a person may have meant by this dotted one."""
        if name not in self._alike:
            spelled = set(_IDENTIFIER.findall(self.text.decode(errors="replace")))
            words = close_to(name.rpartition(".")[2], spelled, most=8)
            found = (declared for word in words for declared in self.declarations(word))
            self._alike[name] = {declared.name for declared in found if not declared.is_local}
        return self._alike[name]

    @cached_property
    def offers_to_wildcard(self) -> Callable[[str], bool]:
        return self.language.wildcard_test(self.path, self.text)


# A tree takes some twenty times its text's memory, so only a few are kept.
@lru_cache(maxsize=8)
def _parsed(source: Source) -> Document:
    document = source.language.parse(source.path, source.text)
    document.lines = source.lines
    return document
