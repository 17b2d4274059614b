"""A line as typed, before anything is expanded."""

from msgspec import Struct


class Text(Struct, frozen=True):
    text: str
    quoted: bool


class Parameter(Struct, frozen=True):
    """`$name` or `${name<operator><argument>}`. Arithmetic is one without a name."""

    typed: str
    quoted: bool
    name: str
    operator: str = ""
    argument: "tuple[Part, ...]" = ()


class Substitution(Struct, frozen=True):
    typed: str
    quoted: bool
    body: "list[Statement]"


class Array(Struct, frozen=True):
    elements: "list[RawWord]"


Part = Text | Parameter | Substitution | Array
RawWord = str | tuple[Part, ...]  # A string needs no expansion.


class RawRedirect(Struct):
    descriptor: str
    operator: str
    target: RawWord  # A heredoc's is filled in at the end of its line.


class Simple(Struct):
    words: list[RawWord] = []
    redirects: list[RawRedirect] = []


class Statement(Struct):
    """Keywords and operators, with `c` standing for each simple command."""

    tokens: list[str] = []
    items: dict[int, Simple] = {}  # By token. One at `done` or `)` holds that group's redirects.
