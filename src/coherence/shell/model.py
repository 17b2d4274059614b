"""What a line comes to once its quotes, variables and wrappers are worked out."""

import glob
import os
from collections.abc import Mapping, Sequence

from msgspec import Struct

from coherence.shell.globs import matches


class Word(Struct, frozen=True):
    text: str  # Without its quotes. An unknown expansion stays as typed.
    quoted: bool = False  # In any part.
    pattern: str | None = None  # If it is a glob: the text, with what was quoted escaped.
    unknown: bool = False
    # Of an unknown word: its text if all that is unknown is empty. None if it cannot be: ${A:?}.
    if_empty: str | None = None
    origins: "tuple[Command, ...]" = ()  # Those whose output it holds, even through a variable.

    @property
    def is_glob(self) -> bool:
        return self.pattern is not None

    def after(self, length: int) -> "Word":
        """The value in `--name=value` or `NAME=value`."""
        if_empty = self.if_empty and self.if_empty[length:]
        return Word(self.text[length:], self.quoted, None, self.unknown, if_empty, self.origins)


def joined(words: Sequence[Word], separator: str = "") -> Word:
    if len(words) == 1:
        return words[0]
    pattern = if_empty = None
    if any(word.pattern for word in words):
        pattern = separator.join(word.pattern or glob.escape(word.text) for word in words)
    unknown = [word for word in words if word.unknown]
    if unknown and all(word.if_empty is not None for word in unknown):
        if_empty = separator.join((w.if_empty or "") if w.unknown else w.text for w in words)
    origins = tuple(dict.fromkeys(origin for word in words for origin in word.origins))
    text, quoted = separator.join([w.text for w in words]), any(w.quoted for w in words)
    return Word(text, quoted, pattern, bool(unknown), if_empty, origins)


def absolute(word: Word, cwd: str | None) -> str | None:
    if word.unknown or not word.text:
        return None
    if word.text[0] == "/":
        return os.path.normpath("/" + word.text.lstrip("/"))
    return os.path.normpath(f"{cwd.rstrip('/')}/{word.text}") if cwd else None


class Redirect(Struct, frozen=True):
    operator: str  # `<`, `>`, `>>`, `<>`, `&>`, `&>>`, `<&`, `>&`, or `<<` for any inline text.
    target: Word  # A path; a descriptor after `<&` and `>&`; the text after `<<`.
    descriptor: int
    cwd: str | None  # Where it was opened, which a `cd` inside a group does not change.


class Command(Struct, frozen=True, eq=False):
    words: tuple[Word, ...]  # Empty for a lone `> file`.
    program: str  # The first word's base name. Empty if that is unknown.
    cwd: str | None
    wrappers: "tuple[Command, ...]" = ()  # Outermost first. Each is also a command of the script.
    piped_from: "tuple[Command, ...]" = ()  # The pipeline's previous stage.
    stdin: str | None = None  # From a heredoc, a herestring or a piped `echo`.
    redirects: tuple[Redirect, ...] = ()  # With those of its groups and wrappers.
    assignments: Mapping[str, Word] = {}  # Set for it alone: `A=1 make`, `env A=1 make`.
    shown: bool = True  # Its output is not piped, captured or sent to a file.
    remote: bool = False  # Run by `ssh` or in a container, so its paths are not ours.

    @property
    def argv(self) -> tuple[str, ...]:
        return tuple(word.text for word in self.words)

    def __repr__(self) -> str:
        return f"Command({self.argv}, cwd={self.cwd!r})"


class Access(Struct, frozen=True):
    """A path that a command reads, writes or deletes."""

    path: str  # Absolute. Links are not followed.
    pattern: str | None  # If it is a glob.
    # A read that shows all of the file to whoever ran the line; a write that replaces all of it.
    whole: bool
    recursive: bool  # If it is a folder, what is in it too.
    command: Command

    def covers(self, path: str) -> bool:
        # A glob that matches nothing is passed on as it is: `app/[id]/page.tsx`.
        if path == self.path or (self.recursive and path.startswith(self.path.rstrip("/") + "/")):
            return True
        return self.pattern is not None and matches(self.pattern, path, self.recursive)
