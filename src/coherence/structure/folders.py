"""Which folders are components: packages and those with a spec, unfolded as far as is asked."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from coherence.code.languages import language_of
from coherence.structure.model import View

ROOT = "."
_FEW, _READABLE, _MOST = 8, 24, 60  # Components.
_LARGE = 20  # Files.
_ROUTINE = frozenset({"migrations", "locale", "locales"})  # Many files, and no reason to look in.


def above(path: str) -> Iterator[str]:
    """Innermost first, ending with the root."""
    while path != ROOT:
        path = path.rpartition("/")[0] or ROOT
        yield path


class Folders:
    """The folders that hold source files."""

    def __init__(self, files: Collection[str], specified: Collection[str] = ()) -> None:
        self.files, self._specified = files, set(specified)
        self._own = Counter((next(above(path)), language_of(path)) for path in files)
        self._holders = {folder for folder, _ in self._own}
        self._sizes: dict[str, Counter[object]] = defaultdict(Counter)
        self._below: dict[str, set[str]] = defaultdict(set)
        for (folder, language), count in self._own.items():
            weight = count if _ROUTINE.isdisjoint(folder.split("/")) else 0
            for each in (folder, *above(folder)):
                self._sizes[each][language] += weight
                if each != ROOT:
                    self._below[next(above(each))].add(each)
        # A spec only ever adds to the map, or adopting one rule would hide the rest.
        self._default = self._packages() | self._specified

    def shown(self, view: View) -> "Components":
        folders = {ROOT, *self._default, *filter(self._sizes.__contains__, view.folded)}
        for folder in filter(self._sizes.__contains__, view.opened):
            folders |= {folder, *self.children(folder)}
        folders = {folder for folder in folders if view.folded.isdisjoint(above(folder))}
        return Components(self, folders, self._specified)

    def children(self, folder: str) -> list[str]:
        """A `src` folder, and one that only holds another, are not worth a step of their own."""
        found = []
        for child in self._below.get(folder, ()):
            if folder != ROOT and child == f"{folder}/src":
                found += self.children(child)
                continue
            while self._is_corridor(child):
                (child,) = self._below[child]
            found.append(child)
        return sorted(found)

    def _is_corridor(self, folder: str) -> bool:
        below = self._below.get(folder, set())
        is_plain = folder not in self._holders and folder not in self._specified
        return is_plain and len(below) == 1 and below != {f"{folder}/src"}

    def _packages(self) -> set[str]:
        """Opens the large ones for as long as the map stays readable."""
        waiting = self.children(ROOT)
        found = set(waiting)
        while waiting:
            folder = max(waiting, key=lambda each: (self._share(each), each))
            waiting.remove(folder)
            children, share = self.children(folder), self._share(folder)
            total, is_large = len(found) + len(children), self._sizes[folder].total() >= _LARGE
            is_most = share > 0.5 and (is_large or len(found) < _FEW) and total <= _MOST
            if is_most or (is_large and share >= 0.15 and total <= _READABLE):
                found.update(children)
                waiting += children
        return found

    def _share(self, folder: str) -> float:
        """Of its main language's files, so that a large front end hides no back end."""
        ((language, count),) = self._sizes[folder].most_common(1)
        return count / max(self._sizes[ROOT][language], 1)


class Components:
    """One view's components, and the one that each path belongs to."""

    def __init__(self, tree: Folders, folders: set[str], specified: set[str]) -> None:
        self._tree, self._folders = tree, folders
        self._holders: dict[str, str] = {}
        self.owners = {path: self.of_file(path) for path in tree.files}
        self.sizes = Counter(self.owners.values())
        self.folders = sorted({*self.sizes, *map(self.of_folder, specified)})
        self._specified = specified

    def of_file(self, path: str) -> str:
        return self.of_folder(path.rpartition("/")[0] or ROOT)

    def of_folder(self, folder: str) -> str:
        if folder not in self._holders:
            self._holders[folder] = next(f for f in (folder, *above(folder)) if f in self._folders)
        return self._holders[folder]

    def parent(self, folder: str) -> str | None:
        return None if folder == ROOT else self.of_file(folder)

    def inside(self, folder: str) -> int:
        hidden = {f for f in self._specified if self.of_folder(f) == folder} - {folder}
        return len(hidden | (set(self._tree.children(folder)) - self._folders))
