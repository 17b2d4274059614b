"""Finds the files that declare a name, by their syntax alone."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from coherence.code.languages import language_of
from coherence.model.limits import SOURCE
from coherence.workspace.bounded import bytes_within
from coherence.workspace.git import git, is_repository, split_paths


def declaring_files(
    root: Path,
    files: Iterable[str],
    name: str,
    text_of: Callable[[str], bytes | None] | None = None,
) -> dict[str, str]:
    """`name` is a symbol, a member or `Class.member`, with or without its module before it.

    Each file comes with the name less the module. `text_of` gives the texts that are at hand.
    """
    word, found = name.rpartition(".")[2], {}
    sources = {path: language for path in files if (language := language_of(path))}
    if text_of:
        sought = word.encode()
        without = [path for path in sources if sought not in (text_of(path) or sought)]
    else:
        without = _tracked_without(root, word, sources)
    for path in sorted(sources.keys() - without):
        language = sources[path]
        with suppress(OSError, ValueError, SyntaxError):
            raw = bytes_within(SOURCE, root / path)
            if word.encode() in raw and language.may_declare(text := language.decode(raw), word):
                for declared in language.declarations(language.parse(path, text), word):
                    full = f".{_module(path)}.{declared.name}"
                    if not declared.is_local and full.endswith(f".{name}"):
                        found[path] = min(name, declared.name, key=len)
    return found


def _module(path: str) -> str:
    return path.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")


def _tracked_without(root: Path, word: str, paths: Collection[str]) -> list[str]:
    """Git reads a large project several times faster than Python does."""
    if not paths or not is_repository(root):
        return []
    patterns = {f"*.{path.rpartition('.')[2]}" for path in paths}
    options = "-L", "-z", "-F", "--no-color", "--no-full-name"
    return split_paths(git(root, "grep", *options, "-e", word, "--", *patterns, ok=(0, 1)))
