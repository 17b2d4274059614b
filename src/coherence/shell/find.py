"""What `find` and `fd` would match, run and delete."""

from itertools import pairwise, takewhile
from typing import NamedTuple

from coherence.shell.model import Command, Word, joined
from coherence.shell.options import Arguments, read_options

FD = ("fd", "fdfind")
_FD_RUNS = ("-x", "-X", "--exec", "--exec-batch")
_FD_VALUED = (
    "-e -t -d -E -S -j -c -o --extension --type --max-depth --min-depth --exclude --size --threads "
    "--color --owner --changed-within --changed-before --search-path --base-directory"
)
_RUNS = ("-exec", "-ok", "-execdir", "-okdir")
_WIDENS = frozenset(("-o", "-or", "!", "-not", ","))


class Find(NamedTuple):
    # With one `-name`, a glob that other tests may narrow; else unknown.
    matches: list[Word]
    roots: list[Word]
    commands: list[tuple[list[Word], bool]]  # Each, and whether it runs in the match's folder.
    deletes: bool


def read_find(command: Command) -> Find:
    words = [word for word in command.words[1:4] if word.text not in ("-H", "-L", "-P")]
    words += command.words[4:]
    roots = list(takewhile(lambda word: not word.text.startswith(("-", "(", "!")), words))
    tests: list[Word] = []
    commands = []
    rest = iter(words[len(roots) :])
    for word in rest:
        if word.text in _RUNS:
            run = list(takewhile(lambda word: word.text not in (";", "+"), rest))
            commands.append((run, word.text.endswith("dir")))
        else:
            tests.append(word)
    roots = roots or [Word(".")]
    texts = [word.text for word in tests]
    matches = [Word("{}", unknown=True, origins=(command,))]
    if texts[:-1].count("-name") == 1 and _WIDENS.isdisjoint(texts) and len(roots) < 64:
        name = tests[texts.index("-name") + 1]
        is_shallow = ("-maxdepth", "1") in pairwise(texts)
        tail = ("/" if is_shallow else "/**/") + name.text
        ending = Word(tail, False, tail, name.unknown, None, (command,))
        matches = [joined((root, ending)) for root in roots]
    return Find(matches, roots, commands, "-delete" in texts)


def read_fd(command: Command) -> tuple[Arguments, list[Word]]:
    """Its own arguments, and the command that it runs, with `{}` for a match."""
    own = list(takewhile(lambda word: word.text not in _FD_RUNS, command.words[1:]))
    rest = command.words[len(own) + 2 :]
    run = list(takewhile(lambda word: word.text != ";", rest))
    own += rest[len(run) + 1 :]
    if run and not any("{" in word.text for word in run):
        run.append(Word("{}"))
    return read_options(own, _FD_VALUED), run
