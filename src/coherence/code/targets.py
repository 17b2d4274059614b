"""The things whose references can be found, and what is found."""

from typing import NamedTuple

from msgspec import Struct


class Target(Struct, frozen=True):
    path: str  # A source file, or a package's folder.
    name: str = ""  # Dotted within the file; empty for a module or package.
    is_package: bool = False
    is_member: bool = False
    is_field: bool = False  # An attribute that holds a value, not a method.
    is_local: bool = False
    # Parts of a module or package that may be used without that counting as a use of it.
    openings: "tuple[Target, ...]" = ()

    @property
    def word(self) -> str:
        return self.name.rpartition(".")[2]

    def holds_file(self, path: str) -> bool:
        return path == self.path or (self.is_package and path.startswith(self.path + "/"))

    def holds(self, path: str, owner: str) -> bool:
        """Whether a place, given by its enclosing declaration, lies within this thing."""
        within_name = not self.name or f"{owner}.".startswith(f"{self.name}.")
        return within_name and self.holds_file(path)


class Reference(Struct, frozen=True, order=True):
    path: str
    line: int
    owner: str
    symbol: str
    form: str  # "import", "re-export" or "".
    top_level: bool
    confirmed: bool  # Otherwise only possible.
    receiver: str
    text: str  # The line.
    uses: int = 1  # How many confirmed mentions on the line it stands for.


class Export(NamedTuple):
    """A name under which a module holds the target."""

    path: str
    name: str


class Offer(Struct, frozen=True):
    """What to look for in one file."""

    direct: bool = False  # The target's own name.
    aliases: frozenset[str] = frozenset()  # Names that modules it imports give the target.
    wildcards: frozenset[Export] = frozenset()  # What a wildcard import there could bring.


class Findings(Struct):
    """What one file holds of one target."""

    offer: Offer | None  # None once the file has changed.
    references: list[Reference]
    names: set[Export]  # Its module-level names for the target.
    exports: set[Export]  # Those that other modules can import.
    # Other modules' names that its mentions resolved to, and whether each was the target's.
    relied_on: dict[Export, bool]
