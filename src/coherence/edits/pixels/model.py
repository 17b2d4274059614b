"""What a visit to a page gives."""

from typing import Literal

from msgspec import Struct

Viewport = Literal["desktop", "mobile"]


class Visit(Struct, frozen=True):
    route: str  # Its pattern.
    url: str  # A path, with any query.


class PageFault(Struct, frozen=True):
    kind: Literal["console", "page", "hydration"]
    message: str  # Equal from build to build: no port, chunk hash or position.


class Shot(Struct, frozen=True):
    route: str
    viewport: Viewport
    png: bytes  # Empty if there is a `failure`.
    status: int = 200
    landed_on: str = ""  # The path at which it ended, if it was redirected.
    asks_for_login: bool = False  # It was sent to, or turned into, a login page.
    faults: tuple[PageFault, ...] = ()
    text: str = ""  # What it shows, with its title, link targets and labels.
    is_static: bool = False  # Served as built, and it fetched no data.
    failure: str = ""  # Why there is no picture.
    caveat: str = ""  # Why the picture may not show the whole, finished page.
    held_back: tuple[str, ...] = ()  # The hosts to which its requests were not sent.


class Difference(Struct, frozen=True):
    pixels: int  # How many have a channel that moved by more than 1.
    ratio: float  # 1 if the sizes differ.
