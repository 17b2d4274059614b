"""Finds a test in a file's text, without running anything. Cheap enough for a hook."""

import hashlib
import re
from collections.abc import Iterable
from typing import NamedTuple

from coherence.code.document import Document
from coherence.code.languages import language_of
from coherence.oracles import python_tests, script_tests
from coherence.oracles.syntax import tokens
from coherence.oracles.titles import function_of, names


class Definition(NamedTuple):
    line: int
    # skip, xfail or todo, also when conditional or set by a class, module or describe, and when
    # another test has `.only`. Empty for a test that simply runs.
    mark: str
    # Of its text and the helpers, fixtures and data that it uses in its own file. Layout, quotes,
    # comments, imports, the file's path and the test's own title do not count.
    fingerprint: str


def find_definition(via: str, path: str, content: bytes) -> Definition | None:
    """None if the file has no such test or group. A title computed at run time is not seen."""
    is_python = path.endswith(".py")
    via = via.partition("[")[0] if is_python else via
    last_word = re.findall("[A-Za-z0-9_]+", function_of(via) if is_python else via)[-1:]
    if not all(word.encode() in content.replace(b"\0", b"") for word in last_word):
        return None
    document = _parse(path, content)
    if document is None:
        return None
    read = python_tests.written_tests if is_python else script_tests.written_tests
    found = read(document, lambda titles: names(via, titles, path))
    if not found:
        return None
    text = tokens(document, (part for test in found for part in test.parts))
    return Definition(found[0].line, max(test.mark for test in found), digest(text))


def file_fingerprint(path: str, content: bytes) -> str:
    """For a test that cannot be told apart from the rest of its file."""
    document = _parse(path, content)
    words = content.decode(errors="replace").removeprefix("\ufeff").split()
    return digest(tokens(document, [document.root]) if document else words)


def digest(pieces: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(pieces).encode(errors="replace")).hexdigest()[:16]


def _parse(path: str, content: bytes) -> Document | None:
    language = language_of(path)
    try:
        return language.parse(path, language.decode(content)) if language else None
    except (SyntaxError, UnicodeError):  # It is not in the encoding that it declares.
        return None
