"""How one person likes to be worked with. Kept outside the repository, so never committed."""

from collections.abc import Iterable
from pathlib import Path

from coherence.journal.refusals import check_texts
from coherence.memory.files import read_text
from coherence.model.quoting import clean_lines
from coherence.workspace.atomic import replace_file
from coherence.workspace.folders import config_folder, repository_key
from coherence.workspace.inserting import with_lines

_NAME = "preferences.md"


def preference_file(root: Path | None) -> Path:
    """That of a repository and its worktrees, or with None, that of every project."""
    return config_folder() / (f"projects/{repository_key(root)}/{_NAME}" if root else _NAME)


def read_preferences(root: Path) -> list[str]:
    """The project's own first."""
    files = preference_file(root), preference_file(None)
    return list(dict.fromkeys(line for file in files for line in preferences_in(file)))


def preferences_in(file: Path) -> list[str]:
    return list(filter(None, map(tidy, read_text(file).splitlines())))


def add_preferences(file: Path, texts: Iterable[str]) -> None:
    check_texts({"preference": (texts := list(texts))})
    known = preferences_in(file)
    if new := [f"- {text}" for text in dict.fromkeys(map(tidy, texts)) if text not in known]:
        content = file.read_bytes() if file.exists() else b""
        replace_file(file, with_lines(content, "\n".join(new).encode()))


def forget_preference(file: Path, text: str) -> bool:
    if tidy(text) not in preferences_in(file):
        return False
    content = file.read_bytes().decode()
    mark = "\ufeff" * content.startswith("\ufeff")
    lines = content.removeprefix(mark).splitlines(keepends=True)
    replace_file(file, "".join([mark, *(x for x in lines if tidy(x) != tidy(text))]).encode())
    return True


def tidy(line: str) -> str:
    return " ".join(clean_lines(line)).strip().removeprefix("- ").removeprefix("* ")
