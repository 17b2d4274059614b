"""What a project is written in, how it is tested and which agents work on it."""

import posixpath
import shutil
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from coherence.code.languages import language_of
from coherence.hosts.host import Host
from coherence.hosts.registry import HOSTS
from coherence.oracles.setups import Suite, Whereabouts
from coherence.workspace.config import Config

# Code that may hold a bypass which no check sees.
_UNREAD = frozenset(
    {".vue", ".svelte", ".astro", ".ipynb", ".go", ".rs", ".java", ".kt", ".rb", ".php", ".cs"}
)


class Tests(Struct, frozen=True):
    runner: str
    folder: str
    files: int


class Survey(Struct, frozen=True):
    languages: dict[str, int]  # How many files each has, the most first.
    unread: dict[str, int]  # The same, by suffix.
    tests: tuple[Tests, ...]
    hosts: dict[str, str]  # What shows that each is in use.


def survey(root: Path, top: Path, config: Config, files: Collection[str]) -> Survey:
    """Runs none of the project's programs, and no agent."""
    languages = Counter(language.name for path in files if (language := language_of(path)))
    suffixes = (posixpath.splitext(path)[1] for path in files)
    unread = Counter(suffix for suffix in suffixes if suffix in _UNREAD)
    suite = Suite(root, config, files)
    setups = suite.setups_for(Whereabouts("", {}, tuple(suite.texts)))
    return Survey(
        languages=dict(languages.most_common()),
        unread=dict(unread.most_common()),
        tests=tuple(Tests(s.runner, s.cwd or ".", len(run)) for s, run in setups.items() if run),
        hosts={name: sign for name, host in HOSTS.items() if (sign := _sign_of(host, root, top))},
    )


def _sign_of(host: Host, root: Path, top: Path) -> str:
    names = host.signs or (f"{posixpath.dirname(host.settings)}/", f"{host.name.upper()}.md")
    found = (name for name in names for folder in (top, root) if (folder / name).exists())
    return next(found, f"`{host.name}` on PATH" if shutil.which(host.name) else "")
