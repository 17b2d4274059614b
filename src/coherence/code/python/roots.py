"""The folders from which a project's Python modules are imported."""

import posixpath
import sys
from collections import defaultdict
from collections.abc import Collection

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
# Every member of a workspace has these, and none imports another's.
_UNSHARED = frozenset({"tests", "test", "conftest", "setup", "docs", "noxfile", "__init__"})


def folders_above(path: str) -> list[str]:
    """Innermost first, ending with "" for the root."""
    found = []
    while path:
        path = path.rpartition("/")[0]
        found.append(path)
    return found


class SourceRoots:
    def __init__(self, files: Collection[str], homes: Collection[str] = ()) -> None:
        self.packages: set[str] = set()
        members = {"", *homes}
        modules: dict[str, set[str]] = defaultdict(set)
        for path in files:
            folder, _, name = path.rpartition("/")
            if name in MANIFESTS:
                members.add(folder)
            if name.endswith((".py", ".pyi")):
                modules[folder].add(stem := name.partition(".")[0])
                if stem == "__init__":
                    self.packages.add(folder)
        folders = {above for folder in modules for above in folders_above(folder + "/_")}
        for package in self.packages - {""}:
            modules[posixpath.dirname(package)].add(posixpath.basename(package))
        sources = {f for f in folders - self.packages if posixpath.basename(f) == "src"}
        inferred = {
            parent
            for parent in {posixpath.dirname(package) for package in self.packages}
            if not any(f in self.packages or f in sources for f in folders_above(parent + "/_"))
            and not modules[parent] & sys.stdlib_module_names
        }
        declared = (members & folders) - (self.packages - {""}) | sources
        self.ordered = [*sorted(declared, key=_depth), *sorted(inferred - declared, key=_depth)]
        self.outranked = self._find_outranked(modules)
        # Folders in which one more module changes none of this.
        self.inner = folders - {*self.ordered, *map(posixpath.dirname, self.packages)}

    def member_of(self, path: str) -> str:
        """The member whose own roots must come first for this file; "" where none must."""
        return next((f for f in folders_above(path) if f in self.outranked), "")

    def for_member(self, member: str) -> list[str]:
        own = [root for root in self.ordered if member and member_with(root) == member]
        if member and not own:  # A folder of scripts.
            own = [member, *self.for_member(self.member_of(f"{member}/_"))]
        return [*own, *(root for root in self.ordered if root not in own)]

    def dotted(self, path: str) -> str:
        """The name by which a module or folder is imported, given without its suffix."""
        above = [folder for folder in folders_above(path) if folder in self.ordered]
        return path.removeprefix(above[0] + "/" if above else "").replace("/", ".")

    def _find_outranked(self, modules: dict[str, set[str]]) -> set[str]:
        """Members that define a top-level name which an earlier root also defines."""
        taken: set[str] = set()
        outranked = set()
        for root in self.ordered:
            if taken & (names := modules[root] - _UNSHARED):
                outranked.add(member_with(root))
            taken |= names
        return outranked


def member_with(root: str) -> str:
    return posixpath.dirname(root) if posixpath.basename(root) == "src" else root


def _depth(folder: str) -> tuple[int, str]:
    return len(folders_above(folder)), folder
