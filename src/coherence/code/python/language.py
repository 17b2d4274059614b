"""Python as a `Language`."""

import io
import posixpath
import re
import tokenize
import unicodedata
from collections.abc import Callable, Collection, Iterator

import tree_sitter_python

from coherence.code.document import Document, find_word, grammar
from coherence.code.language import Setting
from coherence.code.outline import Outline
from coherence.code.python import declarations, dynamic, excerpt, mentions, naming
from coherence.code.python.import_reader import PythonImports
from coherence.code.python.layout import SUPPORT, PythonLayout, module_path

_NON_ASCII_NAME = re.compile(r"\b\w*[^\W\x00-\x7f]\w*")
# Starts with a literal, which `re` finds many times faster than a line start.
_IMPORT = re.compile(rb"import(?:[ \t\\]*\(([^)]*)|[ \t*\\]((?:\\\r?\n|[^\n;#])*)|_)")
_FROM = re.compile(rb"from[ \t]*([.\w \t\x80-\xff]+?)(?:[ \t]|\\\r?\n)*\Z")
_NAME = re.compile(r"#.*|\bas\s+\w+|([\w.]+)")
_QUOTED_MODULE = re.compile(rb"""["']([\w.]+)["']""")
_LOADS = (b"import_module", b"__import__", b"sys.modules", b"import_string")


class Python:
    name = "python"
    wildcard_spellings: tuple[str, ...] = ("import *", "import*")
    common_members = frozenset(
        name for kind in (dict, list, set, str, io.TextIOWrapper) for name in dir(kind)
    )
    refusal_codes: frozenset[int] = frozenset()

    mentions = staticmethod(mentions.mentions)
    role = staticmethod(naming.role)
    imported_names = staticmethod(naming.imported_names)
    may_declare = staticmethod(declarations.may_declare)
    sealed_body = staticmethod(declarations.sealed_body)
    bound_by = staticmethod(declarations.bound_by)
    declarations = staticmethod(declarations.declarations)
    layout = staticmethod(PythonLayout)

    def import_reader(self, setting: Setting) -> PythonImports:
        return PythonImports(self, setting)

    def outline(self, document: Document, shallow: bool = False) -> Outline:
        from coherence.code.python.outline import outline  # No hook needs it.

        return outline(document, shallow)

    def is_source(self, path: str) -> bool:
        return path.endswith((".py", ".pyi"))

    def is_support(self, path: str) -> bool:
        return path.rpartition("/")[2] in SUPPORT

    def decode(self, raw: bytes) -> bytes:
        if raw.isascii():
            return raw
        encoding, _ = tokenize.detect_encoding(io.BytesIO(raw).readline)
        # ty counts a BOM among the first line's columns, so it stays.
        return raw.decode(encoding.removesuffix("-sig")).encode()

    def spellings(self, text: bytes) -> dict[bytes, str]:
        if text.isascii() or unicodedata.is_normalized(
            "NFKC", decoded := text.decode(errors="replace")
        ):
            return {}
        odd = (line for line in decoded.split("\n") if not unicodedata.is_normalized("NFKC", line))
        found = _NON_ASCII_NAME.findall("\n".join(odd))
        names = {raw: unicodedata.normalize("NFKC", raw) for raw in found}
        return {raw.encode(): name for raw, name in names.items() if raw != name}

    def parse(self, path: str, text: bytes) -> Document:
        return Document(path, text, grammar(tree_sitter_python.language), self.spellings(text))

    def parse_around(self, path: str, text: bytes, offsets: Collection[int]) -> Document:
        python = grammar(tree_sitter_python.language)
        part = Document(path, text, python, {}, only=excerpt.around(text, offsets))
        return self.parse(path, text) if part.root.has_error else part

    def specifiers(self, text: bytes) -> Iterator[str]:
        for match in _IMPORT.finditer(text):
            listed = (match[1] or match[2] or b"").decode(errors="replace")
            names = filter(None, _NAME.findall(listed))
            start = match.start()
            source = _FROM.search(text, text.rfind(b"\n", 0, max(start - 12, 0)) + 1, start)
            if source:
                module = "".join(source[1].decode(errors="replace").split())
                yield module
                stem = module if module.endswith(".") else module + "."
                yield from (stem + name for name in names)
            else:
                for name in names:  # `import a.b` also binds `a`.
                    yield from (name[: end.start()] for end in re.finditer(r"\.|$", name))
        if any(load in text for load in _LOADS):
            yield from (name.decode() for name in _QUOTED_MODULE.findall(text))

    def is_global(self, text: bytes) -> bool:
        return False

    def module_word(self, path: str) -> str:
        return posixpath.basename(module_path(path))

    def names_module(self, text: bytes, path: str) -> bool:
        word = re.escape(self.module_word(path).encode())
        return re.search(rb"""\.%s\b|["']%s[.:]\w""" % (word, word), text) is not None

    def indirect_spellings(self, path: str, name: str) -> tuple[str, ...]:
        *owners, word = name.split(".")
        if owners:
            return (f"_{owners[-1].lstrip('_')}{word}",) if word.startswith("__") else ()
        module = self.module_word(path)
        return f"getattr({module},", f"setattr({module},", f"vars({module})", f"{module}.__dict__"

    def wildcard_test(self, path: str, text: bytes) -> Callable[[str], bool]:
        places = list(find_word(text, b"__all__"))
        listed = dynamic.listed_in_all(self.parse_around(path, text, places)) if places else None
        return lambda name: not name.startswith("_") if listed is None else name in listed
