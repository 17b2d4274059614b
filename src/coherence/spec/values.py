"""The small grammars inside a spec's values, as people type them."""

import re
import unicodedata
from pathlib import PurePosixPath

from coherence.spec.model import Thing

SPEC_SUFFIX = ".spec.md"
SOURCE_SUFFIXES = (".py", ".pyi", ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
ARROW = re.compile("->|→")

_IN_FILE = re.compile(r"(.+?) in (.+)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"(?<!\S)<[a-z][^<>]*>(?![^\s)|])")


def has_placeholder(value: str) -> bool:
    return _PLACEHOLDER.search(value) is not None


def squeezed(text: str) -> str:
    return " ".join(text.split())


def bare(value: str) -> str:
    """Without backticks, quotation marks and closing punctuation."""
    text = value.replace("`", "").strip().rstrip(",; ")
    if not f" {text}".endswith(("..", " .")):  # There the dot is a folder.
        text = text.removesuffix(".")
    return text.strip("\"'“”\u2018\u2019 ")


def comma_list(value: str) -> list[str]:
    items = (bare(item.strip().removeprefix("and ")) for item in value.split(","))
    return list(dict.fromkeys(item for item in items if item))


def project_path(text: str) -> str | None:
    """The clean form of a relative path; None for one that could leave the project."""
    path = PurePosixPath(text.replace("\\", "/"))
    return None if path.is_absolute() or ".." in path.parts or "\0" in text else str(path)


def read_thing(value: str) -> Thing:
    text = bare(value)
    in_file = _IN_FILE.fullmatch(text)
    name = unicodedata.normalize("NFC", in_file[1] if in_file else text).removesuffix("()")
    if in_file:
        path = project_path(in_file[2])
        if path and _is_path(in_file[2]) and _is_symbol(name):
            return Thing(text, "symbol", name, path)
    elif _is_name(name) or _is_class_member(name):
        return Thing(text, "symbol", name)
    elif _is_path(text) and (path := project_path(text)):
        if text.endswith(("/", "\\")):
            return Thing(text, "package", path=path)
        if "/" in text or "\\" in text or text.endswith(SOURCE_SUFFIXES):
            return Thing(text, "module", path=path)
    return Thing(text, "prose")


def _is_symbol(text: str) -> bool:
    return text.count(".") <= 1 and all(map(_is_name, text.split(".")))


def _is_class_member(text: str) -> bool:
    """With no file beside it, only the capital tells `Store.rows` from the module `app.store`."""
    return (
        _is_symbol(text) and text.lstrip("_")[:1].isupper() and not text.endswith(SOURCE_SUFFIXES)
    )


def _is_name(text: str) -> bool:
    return text.removeprefix("#").replace("$", "_").isidentifier()


def _is_path(text: str) -> bool:
    """Words with spaces are a sentence, unless they end as only a path does."""
    return " " not in text or text.endswith((*SOURCE_SUFFIXES, "/"))
