"""What a command prints, where its text says so."""

import os
import re
from collections.abc import Sequence

from coherence.shell.escapes import unescape
from coherence.shell.model import Command, Word, joined

_NEWLINE = Word("\n")
_ECHO_OPTION = re.compile(r"-[neE]+")


def printed_by(command: Command, stdin: Word | None) -> Word | None:
    program, arguments = command.program, command.words[1:]
    if program == "echo":
        return _echo(arguments)
    if program == "printf" and arguments:
        return _printf(arguments[0], arguments[1:])
    if program == "tee" or (program == "cat" and command.argv[1:] in ((), ("-",))):
        return stdin
    if program == "pwd" and command.cwd:
        return Word(command.cwd + "\n")
    if len(arguments) != 1 or arguments[0].unknown or arguments[0].is_glob:
        return None
    path = arguments[0].text.rstrip("/")
    if program == "dirname" and path:
        return Word((os.path.dirname(path) or ".") + "\n")
    if program == "basename" and path:
        return Word(os.path.basename(path) + "\n")
    return None


def _echo(arguments: Sequence[Word]) -> Word:
    options = ""
    for _ in range(3):
        if arguments and _ECHO_OPTION.fullmatch(arguments[0].text):
            options, arguments = options + arguments[0].text, arguments[1:]
    word = joined(arguments, " ")
    if "e" in options and not word.unknown:
        word = Word(unescape(word.text))
    return word if "n" in options else joined((word, _NEWLINE))


def _printf(template: Word, arguments: Sequence[Word]) -> Word | None:
    literals = unescape(template.text).split("%s")
    slots = len(literals) - 1
    if template.unknown or template.text.startswith("-") or any("%" in t for t in literals):
        return None
    if len(arguments) * len(template.text) > 100_000:
        return None
    pieces = []
    for start in range(0, max(len(arguments), 1) if slots else 1, slots or 1):
        for offset, literal in enumerate(literals[:-1]):
            pieces += [Word(literal), *arguments[start + offset : start + offset + 1]]
        pieces.append(Word(literals[-1]))
    return joined(pieces)
