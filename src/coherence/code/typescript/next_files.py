"""What Next.js makes of a file's path."""

import re
from typing import NamedTuple

GATES = tuple(f"{src}{name}" for name in ("proxy", "middleware") for src in ("src/", ""))
_ROUTED = re.compile(r"(?:src/)?(app|pages)/(.*)\.(?:tsx?|jsx?|mjs|mdx)")
_UNSEEN = re.compile(r"\([^/]*\)(?:/|$)|@[^/]*/?")  # A route group, a slot.


class NextFile(NamedTuple):
    router: str  # "app" or "pages".
    folder: str  # Below the router's.
    name: str  # Without its suffix.

    @property
    def is_intercepting(self) -> bool:
        return self.router == "app" and "(." in self.folder

    @property
    def is_handler(self) -> bool:
        if self.router == "app":
            return self.name == "route"
        return f"{self.folder}/".startswith("api/")

    @property
    def is_page(self) -> bool:
        if self.router == "app":
            return self.name == "page"
        return not self.name.startswith("_") and not self.is_handler

    @property
    def served_at(self) -> str:
        is_index = self.router == "app" or self.name == "index"
        return self.folder if is_index else f"{self.folder}/{self.name}".lstrip("/")


def next_file(path: str) -> NextFile | None:
    """`path` starts at the application's folder. None outside the routers' public folders."""
    routed = _ROUTED.fullmatch(path)
    if not routed or path.endswith(".d.ts"):
        return None
    folder, _, name = routed[2].rpartition("/")
    is_private = routed[1] == "app" and "/_" in f"/{folder}"
    return None if is_private else NextFile(routed[1], folder, name)


def url_folders(folder: str) -> str:
    return _UNSEEN.sub("", folder)
