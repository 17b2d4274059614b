"""The part of a tree that lies in one folder."""

from collections.abc import Iterable

from coherence.workspace.tree import Tree


class Subtree(Tree):
    """It neither scans nor watches: whoever refreshes the outer tree passes the changes on."""

    def __init__(self, outer: Tree, folder: str, ignore: Iterable[str]) -> None:
        super().__init__(outer.root / folder, ignore)
        self._outer, self._prefix = outer, f"{folder}/"
        self._waiting: set[str] = set()
        self.take_in(outer.followed)

    def take_in(self, outer_paths: Iterable[str]) -> None:
        prefix = self._prefix
        inner = (path.removeprefix(prefix) for path in outer_paths if path.startswith(prefix))
        self._waiting.update(path for path in inner if not self._exclusions.covers(path))

    def refresh(self, thorough: bool = False) -> set[str]:
        touched, self._waiting = self._waiting, set()
        present = {path for path in touched if self._prefix + path in self._outer.followed}
        self.files = (self.files - touched) | present if touched else self.files
        return self._restat(touched) | present
