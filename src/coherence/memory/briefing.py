"""`AGENTS.md`: what a project tells every agent."""

from pathlib import Path
from typing import NamedTuple

from coherence.memory.files import read_text
from coherence.workspace.atomic import replace_file
from coherence.workspace.config import load_config
from coherence.workspace.registry import top_of
from coherence.workspace.root import ancestors, worktree_top

NAME = "AGENTS.md"


class Briefing(NamedTuple):
    file: Path
    text: str


def briefing_file(root: Path) -> Path | None:
    """The nearest, in the project or above it in its repository."""
    folders = map(Path, ancestors(str(root))) if worktree_top(str(root)) else [root]
    return next((folder / NAME for folder in folders if (folder / NAME).is_file()), None)


def read_briefing(root: Path) -> Briefing | None:
    file = briefing_file(root)
    text = file and read_text(file, top_of(root))
    return Briefing(file, text) if file and text else None


def start_briefing(root: Path) -> bool:
    """False if the project has one. It holds nothing that would mislead if left unedited."""
    if (root / NAME).exists() or (root / NAME).is_symlink():
        return False
    config, _ = load_config(root)
    lines = [
        f"# {config.name or root.name}",
        "",
        "<!-- Every agent reads this first. Say in a few lines what the project is, how to build",
        "and test it, and what a newcomer would get wrong. -->",
        "",
        "## Working here",
        "",
        "- Before you finish, run `coherence run`.",
        '- Record what you learn: `coherence memory learn "<lesson>" --about <path>`.',
        '- If you leave work unfinished: `coherence memory handover "<what is next>"`.',
    ]
    replace_file(root / NAME, "\n".join([*lines, ""]).encode())
    return True
