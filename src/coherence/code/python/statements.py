"""Finds Python's import statements by skipping strings and comments, far faster than a parse."""

import re
import unicodedata
from collections.abc import Iterator

from coherence.code.import_model import Written

_GAP = rb"(?:[ \t\f]|\\\n)"
_NAMES = rb"(?:[\w.,* \t\f\x80-\xff]++|\\\n)*+"
# Passes over everything up to the next `from` or `import` that is code.
_NEXT_KEYWORD = re.compile(
    rb"""(?:[^#"'\w\x80-\xff]++
    |(?!(?:from|import)(?![\w\x80-\xff]))[\w\x80-\xff]++
    |\#[^\n]*+
    |\"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\"|\\?\Z)
    |'''(?:[^'\\]++|\\.|'(?!''))*+(?:'''|\\?\Z)
    |"(?:[^"\\\n]++|\\.)*+"?
    |'(?:[^'\\\n]++|\\.)*+'?
    )*+""",
    re.VERBOSE | re.DOTALL,
)
_STATEMENT = re.compile(
    rb"from((?:[\w.\x80-\xff]|%s)+?)(?<![\w\x80-\xff])import\b%s*+(\((?:[^)#]++|#[^\n]*+)*+|%s)"
    rb"|import(%s)" % (_GAP, _GAP, _NAMES, _NAMES)
)
_ITEM = re.compile(r"#.*|(\*|\w+(?:[ \t]*\.[ \t]*\w+)*)(?:[\s\\]+as[\s\\]+(\w+))?|(\n)")
_LAST_IMPORT = re.compile(rb".*import\b", re.DOTALL)
_BOM = b"\xef\xbb\xbf"


def statements(text: bytes) -> Iterator[Written]:
    if b"\r" in text:  # Offsets are kept, and a backslash stays next to its line's end.
        text = text.replace(b"\\\r\n", b" \\\n").replace(b"\r\n", b" \n").replace(b"\r", b"\n")
    last = _LAST_IMPORT.match(text)
    at, counted, line = len(_BOM) if text.startswith(_BOM) else 0, 0, 1
    while last and (skipped := _NEXT_KEYWORD.match(text, at, last.end())):
        if (start := skipped.end()) >= last.end():
            return
        at = start + len(b"from")  # `yield from` and `raise ... from` begin no statement.
        if statement := _STATEMENT.match(text, start):
            line += text.count(b"\n", counted, start)
            at, counted = statement.end(), start
            yield from _items(statement, line)


def binding(written: Written) -> tuple[str, str]:
    """The name that an import gives the file, and the dotted name that it stands for."""
    module = written.module
    if written.name:
        return written.bound, module + "." * (not module.endswith(".")) + written.name
    top = module.partition(".")[0]
    return (written.bound, module) if written.bound else (top, top)


def _items(statement: re.Match[bytes], line: int) -> Iterator[Written]:
    source, start = statement[1], statement.start()
    listed = 2 if source else 3
    name_line = line + statement.string.count(b"\n", start, statement.start(listed))
    module = "".join(_decoded(source).replace("\\", "").split()) if source else ""
    for name, alias, line_end in _ITEM.findall(_decoded(statement[listed])):
        name_line += bool(line_end)
        if name and module:
            yield Written(module, name, line, name_line, start, alias or name)
        elif name := "".join(name.split()):
            yield Written(name, "", line, name_line, start, alias)


def _decoded(raw: bytes) -> str:
    text = raw.decode(errors="replace")
    return text if text.isascii() else unicodedata.normalize("NFKC", text)
