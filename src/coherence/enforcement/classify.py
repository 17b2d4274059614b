"""Says what each reference to a protected thing is. The first rule that matches wins."""

import re
from enum import StrEnum

from msgspec import Struct

from coherence.code.targets import Reference, Target
from coherence.workspace.registry import is_within

_TEST_FILE = re.compile(
    r"(?:^|/)(?:(?:test_[^/]*|[^/]*_test|tests|conftest)\.py|[^/]*\.(?:test|spec)\.[^/]*)$"
)
# Next.js takes URLs from folders, and `/api/hooks/test` is a common one. `_` makes one private.
_SERVED = re.compile(r"/app/(?:[^_/][^/]*/)*(?:route|page)\.[jt]sx?$")


class Standing(StrEnum):
    BYPASS = "bypass"
    INSIDE = "inside"
    TEST = "test"
    EXEMPT = "exempt"
    RELIANCE = "chokepoint-reference"


class Rule(Struct, frozen=True):
    """A chokepoint invariant, with its names resolved."""

    protected: Target
    doors: tuple[Target, ...]
    exempt: tuple[str, ...]
    test_folders: frozenset[str]

    def standing(self, reference: Reference) -> Standing:
        path = reference.path
        if reference.form == "re-export":
            return Standing.BYPASS
        is_plain_import = reference.form == "import" and reference.top_level
        if is_plain_import and any(door.holds_file(path) for door in self.doors):
            return Standing.INSIDE
        return self.standing_at(path, reference.owner)

    def standing_at(self, path: str, owner: str = "") -> Standing:
        if any(thing.holds(path, owner) for thing in (*self.doors, self.protected)):
            return Standing.INSIDE
        if is_test_path(path, self.test_folders):
            return Standing.TEST
        if not path.startswith("../") and any(is_within(path, folder) for folder in self.exempt):
            return Standing.EXEMPT
        return Standing.BYPASS


def is_test_path(path: str, test_folders: frozenset[str]) -> bool:
    place = _SERVED.sub("/app/", f"/{path}")
    return any(f"/{folder}/" in place for folder in test_folders) or bool(_TEST_FILE.search(path))
