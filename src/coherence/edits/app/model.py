"""An application's parts. Paths start at the project's root."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from coherence.workspace.ui_settings import Framework

Role = Literal["page", "layout", "component", "preview", "stylesheet", "generated", "other"]


class Route(Struct, frozen=True):
    pattern: str  # As the framework spells it: `/blog/[slug]`, `/blog/:slug`.
    url: str | None  # None: it is dynamic and has no example.
    file: str  # Its page. Empty if only the config names the route.
    layouts: tuple[str, ...] = ()


class Prop(Struct, frozen=True):
    name: str
    type: str
    required: bool


class Component(Struct, frozen=True):
    name: str
    file: str
    line: int
    id: str | None
    kind: Literal["primitive", "shared", "block"]
    parts: tuple[str, ...] = ()
    props: tuple[Prop, ...] = ()
    variants: dict[str, tuple[str, ...]] = {}
    used_by: tuple[str, ...] = ()  # Files.
    routes: tuple[str, ...] = ()
    preview: str | None = None
    is_default: bool = False  # It is exported only as its file's default.


class Token(Struct, frozen=True):
    name: str  # With its dashes.
    value: str
    dark: str | None
    file: str
    line: int
    components: tuple[str, ...] = ()


class App(Struct, frozen=True):
    folder: str  # Empty at the root.
    framework: Framework
    routes: tuple[Route, ...]  # Without those of the generated design-system section.
    components: tuple[Component, ...]
    tokens: tuple[Token, ...]
    imports: dict[str, tuple[str, ...]]  # The project's files that each file imports.
    roles: dict[str, Role]  # Files that are left out are "other".
    # The routes that each file can show on: through imports, layouts or a framework's convention.
    reach: dict[str, tuple[str, ...]]
    problems: tuple[str, ...] = ()  # What could not be read, so that routes may be missing.
    theme: dict[str, str] = {}  # The project's part of Tailwind's theme, named as in version 4.
    # By pattern, the text that mounts a route. Only where nothing but the router can read it.
    declarations: dict[str, str] = {}

    def routes_reached(self, paths: Iterable[str]) -> set[str]:
        return {pattern for path in paths for pattern in self.reach.get(path, ())}
