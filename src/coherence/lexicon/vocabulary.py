"""A project's lexicon, text and records together, as a command needs them."""

from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from coherence.journal.index import Index
from coherence.lexicon import baseline
from coherence.lexicon.check import Scan, scan
from coherence.lexicon.finder import Finder
from coherence.lexicon.load import load_lexicon
from coherence.lexicon.model import Lexicon
from coherence.workspace.config import load_config
from coherence.workspace.listing import Exclusions, list_files


class Vocabulary:
    def __init__(self, root: Path) -> None:
        self.root, self.config = root, load_config(root)[0]
        self.lexicon = load_lexicon(root, self.config)

    @cached_property
    def files(self) -> list[str]:
        return list_files(self.root, Exclusions(self.root, self.config.ignore))

    @cached_property
    def journal(self) -> Index:
        index = Index(self.root)
        index.refresh()
        return index

    @cached_property
    def baselines(self) -> list[baseline.Tolerated]:
        return baseline.standing(self.journal.answers(baseline.NAMES.topic))

    def within(self, paths: Collection[str]) -> Iterable[str]:
        """The files at or below the paths. With none, all."""
        if not paths or "." in paths:
            return self.files
        folders = tuple(f"{path}/" for path in paths)
        return (file for file in self.files if file in paths or file.startswith(folders))

    def scan(self, paths: Collection[str] = (), lexicon: Lexicon | None = None) -> Scan:
        """By the project's own lexicon, unless another is being tried."""
        finder = Finder(self.root, lexicon or self.lexicon, self.config.python_environment)
        return scan(finder, self.within(paths), with_records=not paths and not lexicon)
