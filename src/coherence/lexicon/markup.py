"""Tells the names that HTML and CSS supply from those that a page or a stylesheet chooses."""

import re

_PAGE = re.compile(r"\.(?:html?(?:-\w+)?|jinja2?|j2|vue|svelte|astro|hbs|ejs|erb)\Z", re.I)
_STYLESHEET = re.compile(r"\.(?:css|scss|sass|less)\Z", re.I)
_ATTRIBUTE_VALUE = re.compile(rb"=[\"'{]")


def is_built_in(path: str, before: bytes, name: bytes, after: bytes) -> bool:
    """`before` and `after` are the rest of the name's line."""
    if _STYLESHEET.search(path):
        is_chosen = before.endswith((b".", b"#", b"$", b"@")) or name.startswith(b"--")
        is_comment = b"/*" in before or b"//" in before or before.lstrip().startswith(b"* ")
        return not is_chosen and not is_comment
    if _PAGE.search(path) and name.isalpha() and name.islower():
        is_attribute = before[-1:].isspace() and _ATTRIBUTE_VALUE.match(after) is not None
        return before.endswith((b"<", b"</")) or is_attribute
    return False


def is_running_text(path: str, before: bytes, name: bytes) -> bool:
    """A plain word of a page, outside its tags and its template's expressions."""
    is_enclosed = any(before.rfind(pair[:1]) > before.rfind(pair[1:]) for pair in (b"<>", b"{}"))
    is_a_word = name.isalpha() and name[1:].islower()
    return _PAGE.search(path) is not None and is_a_word and not is_enclosed
