"""What reading a file yields, in terms that every language shares."""

from enum import Enum, auto

from msgspec import Struct

TOP_LEVEL = "module top level"
# Words that stand for a kind of mention, since no one spelling marks it.
WILDCARD = "*"  # `from m import *` and `export * from`.
ANY_MODULE = "/"  # Every module specifier.
DEFAULT = "default"  # A default import, whatever it is called.


class Kind(Enum):
    NAME = auto()  # rows
    MEMBER = auto()  # store.rows, getattr(store, "rows"), const { rows } = store
    IMPORT = auto()  # from store import rows
    MODULE = auto()  # The module part of an import.
    WILDCARD = auto()


class Binding(Struct, frozen=True):
    """A new name that a mention gives to what it mentions."""

    name: str
    offset: int
    scope: tuple[int, int] | None  # The bytes where it is visible; None for the whole module.
    exported: bool


class Mention(Struct, frozen=True, kw_only=True):
    word: str
    kind: Kind
    offset: int  # Where to ask the language server.
    line: int  # 1-based.
    owner: str  # The dotted name of the enclosing declaration, variables included.
    symbol: str  # The enclosing function or class, as shown to people.
    form: str = ""  # "import", "re-export" or "export".
    top_level: bool = False
    binds: tuple[Binding, ...] = ()
    specifier: str = ""  # The module that an import names.
    receiver: str = ""  # The last name before the dot.
    chain: tuple[int, ...] = ()  # The members that follow: `b` and `c` of `a.b.c`.
    masked: bool = False  # The server can only answer for a plain rewrite of the file.
    cast: bool = False  # Taken from a value whose type is overridden.
    faint: bool = False  # Probably just text: no answer clears it.
    certain: bool = True  # False: even a matching answer leaves it only possible.


class Declaration(Struct, frozen=True):
    name: str  # Dotted from the module down.
    offsets: tuple[int, ...]  # Where a server's answer may point.
    line: int
    is_member: bool = False
    is_local: bool = False  # Inside a function's body.
    hidden: bool = False  # The language keeps other modules from naming it.
    is_default: bool = False
    assigned_later: bool = False  # An assignment that uses the thing as well as declaring it.
    is_field: bool = False
    bases: tuple[int, ...] = ()  # Where a class names its base classes.


class Fake(Struct, frozen=True):
    """Lines that reference a protected thing, for proving that a check can fail."""

    setup: str
    use: str
    reexport: str = ""
