"""Imports as they are written and as they resolve, in terms that every language shares."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, Protocol

from msgspec import Struct

from coherence.code.document import Document

# `load` is a call on a constant name; `attribute` is `app.billing` after `import app`.
Way = Literal["statement", "load", "attribute"]
# Packages there often bear the name of an installed one, which they stand in for.
_ASIDE = re.compile(r"(?:^|/)_*(?:tests?|testdata|fixtures|mocks|stubs|examples?)_*(?:/|$)")


class Written(Struct, frozen=True, gc=False, array_like=True):
    """One module, or one name of one, as a file spells it."""

    module: str
    name: str  # Empty for the module itself, and "*" for all its names.
    line: int  # Where the statement begins.
    name_line: int
    offset: int
    bound: str = ""  # The name that it gets in the file.
    way: Way = "statement"


class Import(Struct, frozen=True, gc=False):
    target: str  # A file of the project.
    name: str  # Taken from it. Empty for the module itself.
    written: Written
    certain: bool  # Otherwise the same words may mean something outside the project.

    @property
    def line(self) -> int:
        return self.written.line


class ImportReader(Protocol):
    """Reads one language's imports against one list of files, without a server."""

    def scan(self, path: str, text: bytes) -> Iterable[Written]:
        """The import statements. They depend on the text alone."""

    def scan_indirect(self, path: str, text: bytes, stated: Sequence[Written]) -> Iterable[Written]:
        """The other ways in which the text names a module."""

    def resolve(self, path: str, written: Written) -> Import | None:
        """None for what is not the project's."""

    def follow(
        self, path: str, written: Written, names: Sequence[str]
    ) -> tuple[str | None, tuple[str, ...]]:
        """The last module along a chain of names taken from a module, and the names left."""

    def point(self, text: bytes, found: Import) -> int:
        """The offset at which a server says which module a statement takes it from."""

    def weigh(self, document: Document, found: Import) -> bool | None:
        """A closer look before an accusation: True if sure, False if not, None if no import."""

    def words_changed(self, before: "ImportReader", paths: Iterable[str]) -> set[str] | None:
        """After these came or went, only imports with one of the words may differ. None: any."""


def is_aside(path: str) -> bool:
    return _ASIDE.search(path) is not None
