"""What a view gives the page: an answer, and what can be done there."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from coherence.journal.writer import Writer
from coherence.model.problems import InputError
from coherence.model.quoting import quoted
from coherence.scope.sources import Sources

Query = Mapping[str, str]


class Action(NamedTuple):
    """`run` gets a form's filled fields and a writer in its sender's name. It returns a receipt."""

    run: Callable[[Sources, Query, Writer], str]
    needs_confirming: bool = True  # Whether its command asks for a yes at a terminal.


class View(NamedTuple):
    key: str  # Names its address, and its module in `page/views`.
    title: str | None  # Of its tab. None: only other views ask it.
    read: Callable[[Sources, Query], object]
    # The queries that a snapshot holds beside the empty one, given that one's answer.
    further: Callable[[Any], Iterable[Query]] = lambda answer: ()
    actions: Mapping[str, Action] = {}
    is_held: bool = True  # False: a snapshot, which gets passed around, leaves it out.
    image: Callable[[Path, Query], bytes] | None = None  # A PNG, given the project's root.


def number(query: Query, name: str, default: int) -> int:
    text = query.get(name, str(default))
    if not (text.isascii() and text.isdecimal() and len(text) < 10):
        raise InputError(f"`{name}` must be a whole number, not {quoted(text)}.")
    return int(text)
