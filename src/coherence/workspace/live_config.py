"""The config as it is on disk now."""

from pathlib import Path

from coherence.model.problems import Problem
from coherence.workspace.config import Config, load_config
from coherence.workspace.registry import top_of
from coherence.workspace.root import CONFIG_NAME
from coherence.workspace.tree import signature


class LiveConfig:
    """Safe to share between threads."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._paths = {str(folder / CONFIG_NAME) for folder in (root, top_of(root))}
        self._kept: tuple[object, tuple[Config, list[Problem]]] | None = None

    def read(self) -> tuple[Config, list[Problem]]:
        """The same object for as long as the file is unchanged."""
        signed = list(map(signature, self._paths))
        if self._kept is None or self._kept[0] != signed:
            self._kept = signed, load_config(self._root)
        return self._kept[1]
