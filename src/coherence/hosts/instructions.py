"""Which files of instructions a host gives to its model. The tests ask the real programs."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from coherence.model.limits import MARKDOWN
from coherence.workspace.bounded import text_within
from coherence.workspace.root import ancestors, worktree_top

_CLAUDES_OWN = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_CODEXS = ("AGENTS.override.md", "AGENTS.md")
_OPENCODES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")
_UNBRIEFED_SUBAGENTS = ("Explore", "Plan")
_CODE = re.compile(r"(?s)```.*?```|`[^`\n]*`|<!--.*?-->")
_IMPORT = re.compile(r"(?<![^\s*_])@([^\s\0]+\.md)")
_FOR_SOME_PATHS = re.compile(r"---\n(?:(?!---).*\n)*paths:")
_DEEPEST_IMPORT = 5


def never(file: Path, cwd: Path, agent: str) -> bool:
    return False


def no_files(cwd: Path, agent: str) -> list[Path]:
    return []


def by_codex(file: Path, cwd: Path, agent: str) -> bool:
    return file in files_of_codex(cwd, agent)


def among(files_of: Callable[[Path, str], list[Path]], file: Path, cwd: Path, agent: str) -> bool:
    """A link to it or a copy of it does as well as the file itself."""
    wanted = _spaced(file)
    return any(wanted in _spaced(loaded) for loaded in files_of(cwd, agent))


def files_of_codex(cwd: Path, agent: str) -> list[Path]:
    """One from each folder, from the top of the worktree down."""
    choices = ((folder / name for name in _CODEXS) for folder in down_to(cwd))
    return list(filter(None, (next(filter(Path.is_file, each), None) for each in choices)))


def files_of_opencode(cwd: Path, agent: str) -> list[Path]:
    """All of the first name that any folder has."""
    found = ([folder / name for folder in down_to(cwd)] for name in _OPENCODES)
    return next(filter(None, (list(filter(Path.is_file, each)) for each in found)), [])


def down_to(cwd: Path) -> list[Path]:
    """The folders from the top of the worktree."""
    return list(map(Path, reversed(ancestors(str(cwd))))) if worktree_top(str(cwd)) else [cwd]


def files_of_claude(cwd: Path, agent: str) -> list[Path]:
    """Any CLAUDE.md at or above the folder, other than the user's own, replaces every AGENTS.md."""
    if agent in _UNBRIEFED_SUBAGENTS:
        return []
    folders, users = (cwd, *cwd.parents), Path.home() / ".claude/CLAUDE.md"
    own = (folder / name for folder in folders for name in _CLAUDES_OWN)
    files = [path for path in own if path != users and _text(path)]
    files = files or list(filter(_text, (folder / "AGENTS.md" for folder in folders)))
    rules = (rule for folder in folders for rule in folder.glob(".claude/rules/**/*.md"))
    files += (rule for rule in rules if not _FOR_SOME_PATHS.match(_text(rule)))
    return list(dict.fromkeys([*files, *with_imports(files)]))  # A link under both its names.


def with_imports(files: list[Path]) -> list[Path]:
    texts: dict[Path, str] = {}
    for _ in range(_DEEPEST_IMPORT):
        real = (Path(os.path.realpath(file)) for file in files)
        new = {path: text for path in real if path not in texts and (text := _text(path))}
        texts |= new
        files = [
            path.parent / name
            for path, text in new.items()
            for name in _IMPORT.findall(_CODE.sub("", text))
        ]
    return list(texts)


def _spaced(path: Path) -> str:
    return f" {' '.join(_text(path).split())} "


def _text(path: Path) -> str:
    with suppress(OSError, ValueError):
        return text_within(MARKDOWN, path, "replace").strip() if path.is_file() else ""
    return ""
