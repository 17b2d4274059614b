"""What is kept of one file. It depends on the text alone, so it can be cached."""

from msgspec import Struct

from coherence.edits.app.model import Prop

LOOSE = ""  # The definition that holds what runs whenever the file is loaded.
EVERYTHING = "*"  # In place of an exported name.
GENERATED = "@coherence-generated"


class Use(Struct, frozen=True, gc=False, array_like=True):
    """A top-level name of the file, or with `module`, an export that is loaded on the spot."""

    name: str
    offset: int
    member: str = ""
    module: str = ""


class Definition(Struct, frozen=True, array_like=True):
    start: int
    end: int
    uses: tuple[Use, ...]
    words: tuple[str, ...]  # Utility classes and `--properties` that may stand for a token.


class Declared(Struct, frozen=True, array_like=True):
    """An exported component."""

    name: str
    definition: str
    line: int
    id: str | None
    is_default: bool
    props: tuple[Prop, ...]
    variants: dict[str, tuple[str, ...]]


class Property(Struct, frozen=True, gc=False, array_like=True):
    """A custom property, or an entry of Tailwind 3's theme under the name it has in Tailwind 4."""

    name: str
    value: str
    line: int
    place: str  # "root", "dark", "theme", "config", or empty under any other selector.


class Source(Struct, frozen=True, array_like=True):
    is_generated: bool = False
    definitions: dict[str, Definition] = {}
    imports: dict[str, tuple[str, str]] = {}  # Bound name -> module, and the name there.
    exports: dict[str, str] = {}  # Exported name -> a key of `definitions` or `imports`.
    stars: tuple[str, ...] = ()  # Modules of `export * from`.
    components: tuple[Declared, ...] = ()
    properties: tuple[Property, ...] = ()
    route_tables: tuple[int, ...] = ()  # Offsets of `<Routes>`, `createBrowserRouter` and such.

    @property
    def modules(self) -> list[str]:
        loaded = (use.module for each in self.definitions.values() for use in each.uses)
        named = (module for module, _ in self.imports.values())
        return list(dict.fromkeys(filter(None, (*named, *self.stars, *loaded))))
