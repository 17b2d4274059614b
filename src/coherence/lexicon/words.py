"""How names are compared: by their words, without case, accents or separators."""

import hashlib
import re
import unicodedata

Words = tuple[str, ...]

_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\x00-\x7f]+")
_MARKS = re.compile("[\u0300-\u036f\ufeff]+")
_IRREGULAR = {
    "child": "children",
    "criterion": "criteria",
    "index": "indices",
    "leaf": "leaves",
    "matrix": "matrices",
    "person": "people",
    "schema": "schemata",
    "shelf": "shelves",
    "vertex": "vertices",
}


def unaccented(text: str) -> str:
    """Keeps every line where it was."""
    return text if text.isascii() else _MARKS.sub("", unicodedata.normalize("NFKD", text))


def words_of(name: str) -> Words:
    """`HTTPClient`, `http_client` and "HTTP client" have the same."""
    return tuple(word.lower() for word in _WORD.findall(unaccented(name)))


def plurals(word: str) -> Words:
    if word.endswith("sis"):
        regular = [word[:-2] + "es"]
    elif word.endswith(("s", "x", "z", "ch", "sh")):
        regular = [word + "es"]
    elif word.endswith("y") and word[-2:-1] not in "aeiou":
        regular = [word[:-1] + "ies"]
    else:
        regular = [word + "s", word + "es"] if word.endswith("o") else [word + "s"]
    return (*regular, _IRREGULAR[word]) if word in _IRREGULAR else tuple(regular)


def forms_of(name: str) -> set[Words]:
    """The name and its plurals."""
    words = words_of(name)
    return {words, *((*words[:-1], plural) for plural in plurals(words[-1]))} if words else set()


def spoken(name: str) -> str:
    return " ".join(words_of(name))


def digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]
