"""Respells valid TypeScript that the grammar cannot read, keeping every offset.

One such place can swallow the declarations after it, to the end of the file.
"""

import re

# `<A>(a: A): A` opening a line. Without a semicolon it is read as the last type's arguments.
_SIGNATURE = re.compile(rb"\n[ \t]+<(?=\s*(?:const\s+)?[\w$]+(?:\s*[,=]|\s+extends\s|\s*>\())")
_ENDS_TYPE = re.compile(rb"""[\w$\])}"'`]$|(?<!=)>$""")
_EXPECTS_MORE = re.compile(rb"\b(?:as|await|default|extends|function|new|return|satisfies|yield)$")
_LINE_COMMENT = re.compile(rb"(?:^|\s)//")
# Each pattern's group is blanked.
_SURPLUS = (
    re.compile(rb"[<,]\s*(in out|in|out) (?=(?!(?:of|in|as|extends)\b)[A-Za-z_$])"),  # <in out A>
    re.compile(rb"export (type) \*"),
    re.compile(rb"(\\(?<!\\\\)`)"),  # An escaped backtick ends a template type early.
)


def respelled(text: bytes) -> bytes:
    result = bytearray(text)
    for match in _SIGNATURE.finditer(text):
        before = _code_before(text, match.start())
        if _ENDS_TYPE.search(before) and not _EXPECTS_MORE.search(before):
            result[match.end() - 2] = ord(";")
    for pattern in _SURPLUS:
        for match in pattern.finditer(text):
            result[match.start(1) : match.end(1)] = b" " * len(match[1])
    return bytes(result)


def _code_before(text: bytes, end: int) -> bytes:
    """The last line of code, without its comment."""
    while end > 0:
        start = text.rfind(b"\n", 0, end) + 1
        line = text[start:end].rstrip()
        if line.endswith(b"*/"):
            end = text.rfind(b"/*", 0, end)
        elif code := _LINE_COMMENT.split(line)[0].strip():
            return code
        else:
            end = start - 1
    return b""
