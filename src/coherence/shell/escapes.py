"""Backslash escapes, as `$'...'`, `printf` and `echo -e` read them."""

import re

_ESCAPE = re.compile(r"\\(x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U000[\da-fA-F]{5}|[0-7]{1,3}|.)")
_UNFIT = re.compile("[\0\ud800-\udfff]")
_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


def unescape(text: str) -> str:
    return fit_for_paths(_ESCAPE.sub(_character, text))


def fit_for_paths(text: str) -> str:
    """The file system's functions raise on a NUL or a lone surrogate."""
    return _UNFIT.sub("\ufffd", text)


def _character(match: re.Match[str]) -> str:
    code = match[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if len(code) > 1 else _LETTERS.get(code, match[0])
