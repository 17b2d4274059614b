"""All that can be sent. Each value is a number, or a word from a list that is fixed here."""

import re
import sys
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, field

from coherence.hosts.registry import HOSTS
from coherence.model.timing import Timing, summarize
from coherence.spec.values import SOURCE_SUFFIXES, SPEC_SUFFIX
from coherence.workspace.config import load_config
from coherence.workspace.listing import Exclusions, list_files

# A defect's class is in the project's own words, which could name anything.
CLASSES = (
    *("boundary", "concurrency", "configuration", "crash", "data-loss", "dependency"),
    *("documentation", "encoding", "error-handling", "logic", "off-by-one", "performance"),
    *("race", "regression", "resource-leak", "security", "test", "type", "ui", "validation"),
)
CATCHERS = ("review", "ci", "probe", "adopter", "self", "test")
_BUCKETS = (1, 10, 100, 1_000, 10_000, 100_000)


class HookCost(Struct, frozen=True):
    host: str
    platform: str
    version: str
    languages: list[str]
    files: str
    components: str
    hooks: dict[str, Timing]


class DefectKind(Struct, frozen=True):
    """Empty where the record does not say."""

    class_: str = field(name="class")
    origin: str
    catcher: str


class Shape(NamedTuple):
    languages: list[str]
    files: str
    components: str


def shape_of(root: Path) -> Shape:
    files = list_files(root, Exclusions(root, load_config(root)[0].ignore))
    suffixes = {f".{file.rpartition('.')[2]}" for file in files}.intersection(SOURCE_SUFFIXES)
    languages = {
        "python" if "py" in each else "typescript" if "ts" in each else "javascript"
        for each in suffixes
    }
    specs = sum(file.endswith(SPEC_SUFFIX) for file in files)
    return Shape(sorted(languages), bucket(len(files)), bucket(specs))


def hook_cost(host: str, calls: Iterable[tuple[str, float]], shape: Shape) -> HookCost | None:
    known = HOSTS[host].events if host in HOSTS else ()
    if not (hooks := summarize(call for call in calls if call[0] in known)):
        return None
    platform = sys.platform if sys.platform in ("linux", "darwin") else "other"
    return HookCost(host, platform, version("coherence-kit"), *shape, hooks)


def defect_kind(class_: str | None, introduced: str | None, caught: str | None) -> DefectKind:
    word, origin = re.sub(r"[\s_]+", "-", (class_ or "").strip().lower()), introduced or ""
    if origin not in ("", "pre-existing", "unknown"):
        origin = "pull-request" if origin.startswith("PR") else "commit"
    return DefectKind(
        word if word in ("", *CLASSES) else "other",
        origin,
        caught if caught and caught in CATCHERS else "",
    )


def bucket(count: int) -> str:
    least = max((each for each in _BUCKETS if each <= count), default=0)
    return f"{least}+" if least == _BUCKETS[-1] else f"{least}-{least * 10 - 1}" if least else "0"
