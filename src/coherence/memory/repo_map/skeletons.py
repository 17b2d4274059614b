"""The part of each file's outline that the map needs, small enough to keep for every file."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from msgspec import msgpack
from msgspec.structs import replace

from coherence.code.languages import language_of
from coherence.code.module_graph import ModuleGraph
from coherence.code.outline import MODULE, Outline
from coherence.code.symbols import Found, Symbols

_DECODER = msgpack.Decoder(Outline)


class HasSkeleton(Protocol):
    @property
    def skeleton(self) -> bytes: ...


def read_skeleton(graph: ModuleGraph, path: str) -> bytes:
    """Its top-level definitions, and one use of each chain. Empty if it cannot be read."""
    language = language_of(path)
    assert language is not None
    try:
        outline = language.outline(language.parse(path, graph.text_of(path)))
    except OSError:
        return b""
    imported = {each.bound.partition(".")[0] for each in outline.imports}
    uses = {
        use.chain: use
        for definition in outline.definitions.values()
        for use in definition.uses
        if (head := use.chain.partition(".")[0]) and (head in imported or "*" in imported)
    }
    # `Symbols` asks of a definition only whether it has any use.
    kept = {n: replace(d, uses=d.uses[:1]) for n, d in outline.definitions.items() if "." not in n}
    kept[MODULE] = replace(kept[MODULE], uses=tuple(uses.values()))
    return msgpack.encode(Outline(kept, outline.imports))


def unpack(skeleton: bytes) -> Outline:
    return _DECODER.decode(skeleton)


class Skeletons(Symbols):
    """Follows names without parsing, and notes which files an answer rests on."""

    def __init__(self, graph: ModuleGraph, files: Mapping[str, HasSkeleton]) -> None:
        super().__init__(graph)
        self._files = files
        self._unpacked: dict[str, Outline] = {}
        self._consulted: set[str] = set()

    def outline(self, path: str) -> Outline:
        self._consulted.add(path)
        if path not in self._unpacked:
            if path not in self._files or not self._files[path].skeleton:
                raise FileNotFoundError(path)
            self._unpacked[path] = unpack(self._files[path].skeleton)
        return self._unpacked[path]

    def asked_by(self, path: str) -> set[tuple[str, str]]:
        """Each file of the project that this one takes a name from, and that name."""
        asked = set()
        for use in self.outline(path).definitions[MODULE].uses:
            taken = self.taken(path, use.chain, use.line)
            if taken is None:  # A wildcard may bring it in.
                asked.add((path, use.chain.partition(".")[0]))
            elif taken.target:
                # The second name matters where the first is a module that is passed on.
                asked.add((taken.target, ".".join(taken.names[:2])))
        return asked

    def home_of(self, target: str, chain: str) -> tuple[Found | None, Sequence[str]]:
        """The top-level definition that a chain begins with, and the files that decide that."""
        self._consulted = {target}
        found = self.exported(target, tuple(filter(None, chain.split("."))))
        return found if found and found.name != MODULE else None, sorted(self._consulted)
