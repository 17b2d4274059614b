"""Drafts the bullets that declare detected entrances, and sums hundreds of them up by group."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from coherence.adoption.scaffold import title_and_file
from coherence.adoption.spec_edits import Edit
from coherence.code.languages import declared_names, language_of
from coherence.model.quoting import one_line
from coherence.spec.handlers import Sources
from coherence.spec.values import project_path
from coherence.structure.atlas import Atlas
from coherence.structure.detect.model import TRUST_LEVELS, Detected
from coherence.structure.detect.ranking import is_check, weight
from coherence.structure.folders import above

_MOST_ODD = 0.34  # Of a group. More that differ from the rest are no exceptions.


class Group(Struct, frozen=True):
    name: str
    size: int
    trust: str  # That of most of them.
    checks: tuple[str, ...]  # What runs before all of those, and is named like a check.
    others: tuple[str, ...]  # The entrances with another trust.


def undeclared(atlas: Atlas, path: str = ".") -> list[Detected]:
    """Those that are registered or handled under the path, in the order of their groups."""
    declared = {each.name for o in atlas.openings if o.declared for each in o.detected}
    return [
        entrance
        for entrance in atlas.detection.entrances
        if entrance.name not in declared
        and any(
            path in (file, *above(file)) for file in (entrance.file, entrance.handler.file) if file
        )
    ]


def groups_of(entrances: Iterable[Detected]) -> Iterator[Group]:
    for name, members in _by_group(entrances).items():
        ((trust, _),) = Counter(each.trust for each in members).most_common(1)
        usual = [{b.symbol for b in e.before if is_check(b)} for e in members if e.trust == trust]
        checks = sorted({symbol.name.rpartition(".")[2] for symbol in set.intersection(*usual)})
        others = tuple(each.name for each in members if each.trust != trust)
        yield Group(name, len(members), trust, tuple(checks), others)


def most_telling(entrances: Sequence[Detected]) -> list[Detected]:
    """By weight. Among equals, one that is open in a closed group, then each group in turn."""
    keys = {}
    for members in _by_group(entrances).values():
        counts = Counter(each.trust for each in members)
        for turn, each in enumerate(members):
            keys[each.name] = -weight(each), counts[each.trust] > _MOST_ODD * len(members), turn
    return sorted(entrances, key=lambda each: keys[each.name])


def _by_group(entrances: Iterable[Detected]) -> dict[str, list[Detected]]:
    groups = defaultdict(list)
    for entrance in entrances:
        groups[entrance.group].append(entrance)
    return groups


class Drafter:
    def __init__(self, atlas: Atlas) -> None:
        self._root, self._specs = atlas.root, atlas.specs
        self._entry = project_path(atlas.config.entry_dir) or "."
        self._files = {component.folder: component.file for component in self._specs.components}
        self._sources = Sources(atlas.root, (), declared_names)
        self._levels = [level.name for level in self._specs.trust_levels]

    def home_of(self, path: str) -> tuple[str, str]:
        """The nearest spec's folder and file. A new one is the root's."""
        folder = next((each for each in above(path) if each in self._files), ".")
        return folder, self._spec_in(folder)

    def declaring(self, entrances: Sequence[Detected], *more: str) -> list[Edit]:
        """The trust levels that they lack, then a bullet for each, with `more` lines."""
        wanted = {self._trust(entrance) for entrance in entrances}.difference(self._levels)
        levels = (level for name, level in TRUST_LEVELS.items() if name in wanted)
        texts = (f"- {v.name}{' (outside)' * v.outside}: {v.meaning}\n" for v in levels)
        edits = [Edit(self._spec_in(self._entry), "trust levels", text) for text in texts]
        return edits + [self._bullet(entrance, more) for entrance in entrances]

    def _spec_in(self, folder: str) -> str:
        return self._files.get(folder) or title_and_file(self._root, folder)[1]

    def _trust(self, entrance: Detected) -> str:
        """A project with levels of its own must say which it means."""
        is_ours = entrance.trust in self._levels or TRUST_LEVELS.keys() >= set(self._levels)
        return entrance.trust if is_ours else f"<one of {', '.join(self._levels)}>"

    def _bullet(self, entrance: Detected, more: Sequence[str]) -> Edit:
        path = entrance.handler.file or entrance.file
        folder, file = self.home_of(path)
        top = entrance.handler.name.partition(".")[0] if entrance.handler.file else ""
        handler = path.removeprefix(f"{folder}/")
        # A spec names only what is top-level, and otherwise the file.
        if language_of(path) and top in self._sources.names(path):
            handler = f"{top} in {handler}"
        lines = [f"handler: {handler}", f"trust: {self._trust(entrance)}", *more]
        head = f"- {one_line(entrance.name)}: {_sentence(entrance)}\n"
        return Edit(file, "entrances", head + "".join(f"  {one_line(x, 2000)}\n" for x in lines))


def _sentence(entrance: Detected) -> str:
    what = entrance.kind if entrance.framework not in ("console script", "package bin") else ""
    name = one_line(entrance.handler.name) if "." in entrance.handler.name else ""
    said = " ".join(filter(None, (entrance.framework, what)))
    return f"{'an' if said.startswith(('e', 'mcp')) else 'a'} {said}" + (
        name and f", served by {name}"
    )
