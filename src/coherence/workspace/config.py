"""The project's settings, as `coherence.config.json` declares them."""

from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from coherence.model.problems import Problem

Level = Literal["off", "note", "enforce"]


class Features(Struct, frozen=True, rename="camel"):
    chokepoints: Level = "enforce"


class Config(Struct, frozen=True, rename="camel"):
    name: str = ""
    entry_dir: str = "."
    ignore: tuple[str, ...] = ()
    chokepoint_from: str = "anywhere"
    deny_bypass: bool = False
    python_environment: str | None = None
    features: Features = field(default_factory=Features)

    @property
    def test_folders(self) -> frozenset[str]:
        return frozenset({"__tests__", "test", "tests"})


def load_config(root: Path) -> tuple[Config, list[Problem]]:
    """The settings that could be read, and a problem for each that could not."""
    import msgspec

    path = root / "coherence.config.json"
    return (msgspec.json.decode(path.read_bytes(), type=Config) if path.exists() else Config()), []
