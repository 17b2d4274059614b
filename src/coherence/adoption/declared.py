"""What another checker's settings say, in a spec's terms. Paths are from the settings' folder."""

from msgspec import Struct


class Header(Struct, frozen=True):
    """A `depends on:` or an `exposes:` line."""

    path: str
    is_facade: bool
    items: tuple[str, ...]
    is_inverted: bool = False


class Guarded(Struct, frozen=True):
    """A chokepoint bullet."""

    name: str
    protects: str
    doors: tuple[str, ...]
    because: str


class Declared(Struct, frozen=True):
    headers: list[Header]
    guarded: list[Guarded]
    notes: list[str]  # What was not carried over, or not exactly.
    modules: dict[str, list[str]]  # The paths of each dotted name.
