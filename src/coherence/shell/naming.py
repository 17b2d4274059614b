"""Every path that a line spells, whatever it does with it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from coherence.shell.git import read_git
from coherence.shell.globs import anchored, matches
from coherence.shell.model import Access, Command, Word, absolute
from coherence.shell.own_writes import own_writes

# What these write comes from git, whatever paths they name.
_GIT_BRINGS = frozenset(
    ("checkout", "switch", "restore", "reset", "revert", "merge", "pull", "rebase")
) | {"cherry-pick", "stash", "show"}
_LONGEST_PATH = 4096
_MOST_TEXT = 3_000_000  # Nested substitutions repeat their text at each level.
_PATH_LIKE = re.compile(r"[\w./@~+*?\[\]-]+")
_WITH_SPACES = re.compile(
    r"""(?<=["'])[^"'\n]++(?=["'])|(?:(?<=^\+\+\+ )|(?<=^--- )|(?<= File: ))[^\t\r\n]++""",
    re.MULTILINE,
)


class Names:
    def __init__(self, commands: Sequence[Command], changed: Iterable[Access], cwd: str) -> None:
        self._by_base_name: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self._globs: set[str] = set()
        self._folders: set[str] = set()
        self._implied = {pattern for command in commands for pattern in own_writes(command)}
        searched = 0
        for word, folder, is_text in dict.fromkeys(_spelled(commands, cwd)):
            if word.pattern and not word.unknown:
                self._globs.add(anchored(word.pattern, folder))
            if not word.unknown:
                self._add(word.text, folder)
            if is_text and searched < _MOST_TEXT and not _PATH_LIKE.fullmatch(word.text):
                searched += len(word.text)
                self._add_inline(word.text, folder)
        for access in changed:
            self._add(access.path, "/")
            # All of the working folder is too wide a claim.
            if access.recursive and not access.covers(cwd):
                self._globs.update([access.pattern + "/**"] if access.pattern else ())
                self._folders.add(access.path)
            elif access.pattern:
                self._globs.add(access.pattern)
        self._globs |= {os.path.realpath(p) for p in self._globs if len(p) < _LONGEST_PATH}
        self._folders = {os.path.realpath(folder) + "/" for folder in self._folders}

    def include(self, path: str) -> bool:
        real = os.path.realpath(path)
        spellings = self._by_base_name.get(os.path.basename(path), ())
        return (
            any(os.path.realpath(os.path.join(*spelling)) == real for spelling in spellings)
            or any(real.startswith(folder) for folder in self._folders)
            or any(matches(pattern, path) for pattern in self._globs)
            or any(fnmatchcase(os.path.basename(path), pattern) for pattern in self._implied)
        )

    def _add(self, text: str, folder: str) -> None:
        if len(text) < _LONGEST_PATH:
            self._by_base_name[text.rpartition("/")[2]].add((folder, text))

    def _add_inline(self, text: str, folder: str) -> None:
        """An inline script, a patch or `--option=value`."""
        for piece in {*_PATH_LIKE.findall(text), *_WITH_SPACES.findall(text)}:
            self._add(os.path.expanduser(piece) if piece.startswith("~/") else piece, folder)
            if piece.startswith(("a/", "b/")):
                self._add(piece[2:], folder)
            # A bare `*` is as likely an operator as a glob.
            if "*." in piece and len(self._globs) < 256:
                self._globs.add(anchored(piece, folder))


def brings_from_git(command: Command) -> bool:
    """Whether it puts other commits' files in the working tree."""
    if command.program == "gh":
        return command.argv[1:3] in (("pr", "checkout"), ("repo", "sync"))
    return command.program == "git" and read_git(command).verb in _GIT_BRINGS - {"show"}


def only_branches(command: Command) -> bool:
    """A new branch at HEAD changes no file."""
    git = read_git(command)
    words = " ".join(word.text for word in git.arguments if word.text not in ("-q", "--quiet"))
    return git.verb in ("checkout", "switch") and bool(re.fullmatch(r"-q?[bBcC] \S+", words))


def _spelled(commands: Sequence[Command], start: str) -> Iterator[tuple[Word, str, bool]]:
    """Each word, its folder, and whether to look inside it. A lost `cd` counts as none."""
    wrappers = {wrapper for command in commands for wrapper in command.wrappers[-1:]}
    for command in commands:
        if command.remote:
            continue
        words, folder = command.words, command.cwd or start
        for redirect in command.redirects:
            if redirect.operator != "<<":
                yield redirect.target, redirect.cwd or start, False
        if command in wrappers:  # What it runs is in the list too.
            continue
        if command.program == "git":
            git = read_git(command)
            words, folder = () if git.verb in _GIT_BRINGS else words, git.cwd or start
        elif "-C" in command.argv[:-1]:
            folder = absolute(words[command.argv.index("-C") + 1], folder) or folder
        for word in (*words, *command.assignments.values()):
            yield word, folder, True
        if command.stdin:
            yield Word(command.stdin), folder, True
