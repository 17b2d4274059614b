"""TypeScript and JavaScript as a `Language`."""

import codecs
import re
from collections.abc import Callable, Collection, Iterator

import tree_sitter_typescript

from coherence.code.document import WORD_BYTES, Document, grammar
from coherence.code.language import Setting
from coherence.code.model import ANY_MODULE, DEFAULT
from coherence.code.outline import Outline
from coherence.code.typescript import declarations, mentions, naming
from coherence.code.typescript.grammar_gaps import respelled
from coherence.code.typescript.import_reader import TypeScriptImports
from coherence.code.typescript.layout import TypeScriptLayout
from coherence.code.typescript.projects import CONFIG, SUFFIXES

_DECLARATION_FILES = (".d.ts", ".d.mts", ".d.cts")
_ESCAPE = re.compile(r"\\u(?:([0-9a-fA-F]{4})|\{([0-9a-fA-F]{1,5})\})")
# Each of these starts with a literal, which `re` finds many times faster than an alternation.
_FROM_ESCAPE = re.compile(rb"\\u(?:[\w$]|\\u|\{[0-9a-fA-F]{1,5}\})+")
_SPECIFIERS = [
    re.compile(keyword + rb"""[\s(]*(?:/\*.*?\*/\s*)?["'`]([^"'`\n]+)""")
    for keyword in (b"from", b"import", b"require")
]
_INDIRECT = [
    re.compile(each) for each in (rb"createRequire", rb"require\(\s*\w", rb"import\(\s*\w")
]
_NAME_BYTES = bytes(WORD_BYTES) + b"$"
_PATH_STRING = re.compile(rb"""["'`]([.@#~][^"'`\s]+)["'`]""")
_COMMON = """add apply at bind call catch clear close concat delete emit entries every fill filter
find finally flat forEach get has includes indexOf join keys length map match name next on pop push
reduce replace set shift size slice some sort splice split test then toString trim value values"""


class TypeScript:
    name = "typescript"
    wildcard_spellings: tuple[str, ...] = ("export *", "export*", "export type *")
    common_members = frozenset(_COMMON.split())
    # Not exported (four wordings), private, and a private identifier.
    refusal_codes = frozenset({2305, 2459, 2614, 2724, 2341, 18013, 18016})

    mentions = staticmethod(mentions.mentions)
    role = staticmethod(naming.role)
    imported_names = staticmethod(naming.imported_names)
    may_declare = staticmethod(declarations.may_declare)
    sealed_body = staticmethod(declarations.sealed_body)
    is_global = staticmethod(declarations.is_global)
    bound_by = staticmethod(declarations.bound_by)
    declarations = staticmethod(declarations.declarations)
    layout = staticmethod(TypeScriptLayout)

    def import_reader(self, setting: Setting) -> TypeScriptImports:
        return TypeScriptImports(self, setting)

    def outline(self, document: Document, shallow: bool = False) -> Outline:
        from coherence.code.typescript.outline import outline  # No hook needs it.

        return outline(document, shallow)

    def is_source(self, path: str) -> bool:
        return path.endswith(SUFFIXES) and not path.endswith(_DECLARATION_FILES)

    def is_support(self, path: str) -> bool:
        is_config = path.endswith(".json") and "sconfig" in path and bool(CONFIG.search(path))
        return is_config or path.endswith((*_DECLARATION_FILES, "package.json"))

    def decode(self, raw: bytes) -> bytes:
        if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return raw.decode("utf-16").encode()
        return raw.removeprefix(codecs.BOM_UTF8)

    def spellings(self, text: bytes) -> dict[bytes, str]:
        escaped = set()
        for match in _FROM_ESCAPE.finditer(text):
            before = text[max(match.start() - 200, 0) : match.start()]
            escaped.add(before[len(before.rstrip(_NAME_BYTES)) :] + match[0])
        names = {
            raw: _ESCAPE.sub(lambda m: chr(int(m[1] or m[2], 16)), raw.decode()) for raw in escaped
        }
        return {raw: name for raw, name in names.items() if name.replace("$", "_").isidentifier()}

    def parse(self, path: str, text: bytes) -> Document:
        # Only plain TypeScript has `<T>value`, which excludes JSX.
        has_jsx = not path.endswith((".ts", ".mts", ".cts"))
        load = (
            tree_sitter_typescript.language_tsx
            if has_jsx
            else tree_sitter_typescript.language_typescript
        )
        return Document(path, text, grammar(load), self.spellings(text), respelled(text))

    def parse_around(self, path: str, text: bytes, offsets: Collection[int]) -> Document:
        return self.parse(path, text)

    def specifiers(self, text: bytes) -> Iterator[str]:
        found = [found for pattern in _SPECIFIERS for found in pattern.findall(text)]
        if any(pattern.search(text) for pattern in _INDIRECT):
            found += _PATH_STRING.findall(text)
        return (specifier.decode(errors="replace") for specifier in set(found))

    def module_word(self, path: str) -> str:
        return ANY_MODULE

    def names_module(self, text: bytes, path: str) -> bool:
        return False

    def indirect_spellings(self, path: str, name: str) -> tuple[str, ...]:
        return ()

    def wildcard_test(self, path: str, text: bytes) -> Callable[[str], bool]:
        return lambda name: name != DEFAULT
