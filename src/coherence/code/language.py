"""What a language must tell us. A new language is one package that satisfies these."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Protocol

from msgspec import Struct
from tree_sitter import Node

from coherence.code.document import Document
from coherence.code.import_model import ImportReader
from coherence.code.lsp import Launch
from coherence.code.model import Declaration, Fake, Mention
from coherence.code.naming import Role
from coherence.code.outline import Outline
from coherence.code.rewrite import Rewrite


class Setting(Struct, frozen=True):
    """The project around a language's files."""

    root: Path
    files: Collection[str]
    spellings: Callable[[str], list[str]]  # A path, and the names that symlinks give it.
    imports: Callable[[str], frozenset[str]]  # The keys that a file imports.
    python_environment: str | None
    homes: Collection[str] = ()  # Folders that are projects of their own.


class Layout(Protocol):
    """How one project's modules find each other.

    Imports and files meet in *keys*: slash-separated names without a suffix. A file may
    import another only if their keys overlap. Only the server says whether it does.
    """

    def scope(self, path: str) -> str:
        """Files with one scope share a server."""

    def launch(self, scope: str) -> Launch: ...

    def fingerprint(self) -> object:
        """Unequal when names may resolve differently."""

    def depends_on(self, path: str) -> bool:
        """Whether adding or removing this source file calls for a new layout."""

    def keys_of(self, path: str) -> frozenset[str]:
        """The keys by which a module or package can be imported."""

    def keys_named(self, importer: str, specifier: str) -> Iterable[str]: ...

    def source_for(self, path: str) -> str:
        """The source that a stub or a built file stands for."""

    def plain(self, document: Document, mentions: Collection[Mention]) -> Rewrite: ...

    def fake(self, path: str, thing: str, declaration: Declaration | None, tag: str) -> Fake:
        """References to a declaration in `thing`, or to that module, for the file at `path`."""


class Language(Protocol):
    name: str
    wildcard_spellings: tuple[str, ...]
    common_members: frozenset[str]  # Names that the language's own types use.
    refusal_codes: frozenset[int]  # The compiler's errors for naming something hidden.

    def is_source(self, path: str) -> bool: ...

    def is_support(self, path: str) -> bool:
        """Whether a file is not source, yet steers what source means."""

    def decode(self, raw: bytes) -> bytes:
        """UTF-8, with the offsets that the server counts. Raises ValueError or SyntaxError."""

    def spellings(self, text: bytes) -> dict[bytes, str]:
        """Identifiers that are written unlike the names they stand for."""

    def parse(self, path: str, text: bytes) -> Document: ...

    def parse_around(self, path: str, text: bytes, offsets: Collection[int]) -> Document:
        """Enough of the file to tell each place's `role`."""

    def mentions(self, document: Document, word: str) -> list[Mention]: ...

    def declarations(self, document: Document, word: str) -> list[Declaration]: ...

    def role(self, document: Document, offset: int) -> Role: ...

    def imported_names(self, document: Document) -> dict[str, str]: ...

    def outline(self, document: Document, shallow: bool = False) -> Outline:
        """A `shallow` one is quicker, and complete only in its top-level definitions."""

    def may_declare(self, text: bytes, word: str) -> bool: ...

    def specifiers(self, text: bytes) -> Iterable[str]:
        """Every module that the text may import, found without parsing."""

    def is_global(self, text: bytes) -> bool:
        """Whether other files can see this one's declarations without importing it."""

    def sealed_body(self, document: Document, start: int, end: int) -> int | None:
        """The start of a function whose body holds the span and cannot affect other files."""

    def bound_by(self, document: Document, statement: Node) -> set[str] | None:
        """The names that a top-level statement defines; None if it may do more than that."""

    def module_word(self, path: str) -> str:
        """The word whose mentions include the imports of a module or package."""

    def names_module(self, text: bytes, path: str) -> bool:
        """Whether the text may reach a module without importing it."""

    def indirect_spellings(self, path: str, name: str) -> tuple[str, ...]:
        """Text that may reach a declaration without spelling its name as a word."""

    def wildcard_test(self, path: str, text: bytes) -> Callable[[str], bool]:
        """Says of a name whether a wildcard import of this file takes it."""

    def layout(self, setting: Setting) -> Layout: ...

    def import_reader(self, setting: Setting) -> ImportReader: ...
