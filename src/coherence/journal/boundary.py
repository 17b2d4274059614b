"""Where a work order may write: a list of paths and globs, which is checked, or free text."""

import os
import re
from pathlib import Path

from msgspec import Struct

from coherence.journal import paths

_ITEM = re.compile(r"""`[^`]+`|"[^"]+"|'[^']+'|(?:\{[^{}\s]*\}|[^\s,;])+""")
_BULLET = re.compile(r"^\s*[-*•]\s+(?=\S)", re.MULTILINE)
_FILE_NAME = re.compile(r"(?!e\.g$|i\.e$)[\w.-]*\w\.[a-z]\w*|\.[a-z][\w.-]+")
_STRAY = re.compile(r"[:<>|=&\"'`]|^[~#]|\?$")


class Boundary(Struct, frozen=True):
    text: str
    patterns: tuple[str, ...] = ()  # Root-relative. One that begins with ! is left out.

    @property
    def is_checked(self) -> bool:
        return bool(self.patterns)

    def holds(self, path: str) -> bool:
        """Whether a root-relative path is on the list. Free text holds nothing."""
        held = {p.startswith("!") for p in self.patterns if paths.covers(p.removeprefix("!"), path)}
        return held == {False}

    def excludes(self, path: str) -> bool:
        """Whether writing the path crosses the boundary. Free text excludes nothing."""
        return self.is_checked and not self.holds(path)


def read_boundary(text: str, root: Path | None = None) -> Boundary:
    """A list only if every word is a path. With `root`, a name that exists there is one."""
    items = _ITEM.findall(_BULLET.sub("", text.lstrip("\ufeff")))
    if len(items) > 2 and items[-2].lower() == "and":
        del items[-2]
    is_spaced = len(items) > 1 and not re.search(r"[,;\n]", text.strip())
    patterns = [_pattern(item, root) for item in items]
    # "tests docs" may be a list, but so is "update docs" where both are folders.
    is_prose = is_spaced and all(re.fullmatch(r"\w+", item) for item in items)
    if is_prose or not all(patterns) or all(pattern.startswith("!") for pattern in patterns):
        return Boundary(text)
    return Boundary(text, tuple(dict.fromkeys(patterns)))


def _pattern(item: str, root: Path | None) -> str:
    """Empty for a word that is not a path."""
    is_quoted = item[0] in "`\"'" and item[-1] == item[0] and len(item) > 2
    word = item[1:-1] if is_quoted else re.sub(r"(?<=[\w*/])\.$", "", item)
    sign, word = ("!", word[1:]) if word.startswith("!") else ("", word)
    word = word.replace("\\", "/").removeprefix(f"{root}/" if root else "")
    pattern = paths.clean(word)
    if not word or _STRAY.search(word) or pattern.partition("/")[0] == "..":
        return ""
    if "/" not in word and "*" in word:
        return f"{sign}**/{pattern}"  # As in .gitignore.
    return sign + pattern if _is_path(word, pattern, root) else ""


def _is_path(word: str, pattern: str, root: Path | None) -> bool:
    if root and os.path.lexists(root / pattern):
        return True
    if " " in word and "/" not in word:
        return False
    if "*" in word or word.endswith("/") or word.startswith("./"):
        return True
    if "/" not in word:
        # "Node.js" is a word, and "notes.md" a file that is yet to be written.
        return word.islower() and bool(_FILE_NAME.fullmatch(word))
    # "CI/CD", "n/a" and "frontend/backend" are words, unless they begin with a folder.
    begins_with_folder = root is not None and os.path.isdir(root / pattern.partition("/")[0])
    return begins_with_folder or bool(_FILE_NAME.fullmatch(pattern.rpartition("/")[2]))
