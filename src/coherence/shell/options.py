"""Tells a program's options from its operands, the way getopt does."""

from collections.abc import Sequence
from typing import NamedTuple

from coherence.shell.model import Word


class Arguments(NamedTuple):
    options: list[tuple[str, Word]]  # `-rf` is two. One without a value has an empty word.
    operands: list[Word]

    def values(self, names: str) -> list[Word]:
        wanted = names.split()
        return [value for name, value in self.options if name in wanted]

    def has(self, names: str) -> bool:
        return bool(self.values(names))


def read_options(
    words: Sequence[Word], valued: str = "", attached: str = "", in_order: bool = False
) -> Arguments:
    """`valued` options take a value; `attached` ones only if it is in the same word (`-i.bak`).

    With `in_order`, the first operand ends the options.
    """
    found = Arguments([], [])
    takes_value, may_take = valued.split(), attached.split()
    rest = iter(words)
    for word in rest:
        text = word.text
        if text == "--":
            break
        if not text.startswith("-") or text == "-":
            found.operands.append(word)
            if in_order:
                break
        elif text.startswith("--") or text in takes_value:
            name, equals, _ = text.partition("=")
            is_apart = not equals and name in takes_value
            found.options.append(
                (name, next(rest, _NONE) if is_apart else word.after(len(name) + 1))
            )
        else:
            for end, letter in enumerate(text[1:64], 2):
                name = "-" + letter
                if name in takes_value or name in may_take:
                    is_apart = end == len(text) and name in takes_value
                    found.options.append((name, next(rest, _NONE) if is_apart else word.after(end)))
                    break
                found.options.append((name, _NONE))
    found.operands.extend(rest)
    return found


_NONE = Word("")
