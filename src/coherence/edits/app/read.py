"""Reads a web application from its source. It starts no program but git."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from coherence.edits.app.components import components_in
from coherence.edits.app.examples import example_urls
from coherence.edits.app.framework import framework_of
from coherence.edits.app.graph import Graph, Place, whole
from coherence.edits.app.model import App, Role, Route
from coherence.edits.app.next_routes import next_routing
from coherence.edits.app.roles import (
    SCRIPTS,
    STYLES,
    folder_of,
    inside,
    is_preview,
    is_stylesheet,
    is_ui_file,
)
from coherence.edits.app.routing import Routing
from coherence.edits.app.sources import Sources
from coherence.edits.app.tokens import Theme
from coherence.edits.app.vite_routes import vite_routing
from coherence.workspace.ui_settings import Framework, Ui

_STEERING = (
    *("package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"),
    *("tsconfig.json", "tsconfig.app.json", "jsconfig.json"),
    *(".env", ".env.local", ".env.production", ".env.production.local"),
)


def read_app(root: Path, settings: Ui, planned: Collection[str] = ()) -> App:
    """`planned` are files about to be created."""
    framework, folder = framework_of(root, settings), folder_of(settings)
    sources = Sources(root, folder, planned)
    graph = Graph(sources)
    routing = _routing(graph, framework)
    routes = _routes(routing, settings, example_urls(root, settings))
    shown: dict[Place, set[str]] = defaultdict(set)
    for pattern, starts in routing.shown.items():
        for place in graph.reached(starts):
            shown[place].add(pattern)
    own = sorted(path for path in sources.files if is_ui_file(path, settings))
    imports = _imports(sources, [*own, *routing.unseen, *(place.file for place in shown)])
    roles = _roles(sources, routing, own, imports)
    users = [path for path in imports if roles.get(path) not in ("generated", "preview")]
    unread = [route.pattern for route in routes if not route.file]
    for path in users if unread else ():
        for name in sources[path].definitions:
            shown[Place(path, name)].update(unread)
    files = [path for path in own if roles.get(path) == "component"]
    found = list(components_in(graph, files, users, shown))
    sheets = [path for path in users if is_stylesheet(path) and not _is_public(path, folder)]
    theme = Theme(graph, sheets)
    tokens = tuple(theme.tokens((component.name, places) for component, places in found))
    reach = _reach(graph, routing, routes, shown, {path: imports[path] for path in users})
    sources.save()
    return App(
        folder=folder,
        framework=framework,
        routes=tuple(routes),
        components=tuple(component for component, _ in found),
        tokens=tokens,
        imports=imports,
        roles=roles,
        reach=reach,
        problems=tuple(dict.fromkeys((*sources.problems, *routing.problems))),
        theme=theme.entries,
        declarations=routing.declarations,
    )


def _routing(graph: Graph, framework: Framework) -> Routing:
    if framework == "next":
        return next_routing(graph.sources)
    return vite_routing(graph) if framework == "vite" else Routing()


def _routes(routing: Routing, settings: Ui, examples: Mapping[str, str]) -> list[Route]:
    routes, prefix = dict(routing.routes), routing.prefix
    known = {route.url for route in routes.values()}
    for address in settings.routes or ([] if routes else ["/"]):
        if address not in routes and address not in known:
            is_dynamic = any(part.startswith((":", "[", "*")) for part in address.split("/"))
            routes[address] = Route(address, None if is_dynamic else address, "")
    for pattern, url in examples.items():
        if pattern in routes:
            is_full = f"{url}/".startswith(f"{prefix}/") or not routes[pattern].file
            routes[pattern] = replace(routes[pattern], url=url if is_full else prefix + url)
    return [routes[pattern] for pattern in sorted(routes)]


def _imports(sources: Sources, starts: Iterable[str]) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    waiting = list(starts)
    while waiting:
        if (path := waiting.pop()) not in found:
            modules = () if _is_public(path, sources.folder) else sources[path].modules
            targets = {target for module in modules for target in sources.resolve(path, module)}
            found[path] = tuple(sorted(targets - {path}))
            waiting += targets
    return dict(sorted(found.items()))


def _roles(
    sources: Sources, routing: Routing, own: list[str], files: Iterable[str]
) -> dict[str, Role]:
    roles: dict[str, Role] = {}
    inner = set(own) - set(routing.unseen)
    for path in files:
        if is_stylesheet(path) and not sources[path].is_generated:
            roles[path] = "stylesheet"
        elif _is_public(path, sources.folder):
            continue
        elif sources[path].is_generated:
            roles[path] = "generated"
        elif is_preview(path):
            roles[path] = "preview"
        elif path in routing.roles:
            roles[path] = routing.roles[path]
        elif path in inner and sources[path].components:
            roles[path] = "component"
        elif path in inner and path.endswith((".tsx", ".jsx")) and sources.is_planned(path):
            is_page = not {"pages", "routes", "views"}.isdisjoint(path.split("/"))
            roles[path] = "page" if is_page and "/components/" not in f"/{path}" else "component"
    return {path: role for path, role in roles.items() if role != "other"}


def _reach(
    graph: Graph,
    routing: Routing,
    routes: list[Route],
    shown: Mapping[Place, set[str]],
    imports: Mapping[str, tuple[str, ...]],
) -> dict[str, tuple[str, ...]]:
    folder = graph.sources.folder
    reach = {path: {route.pattern for route in routes if not route.file} for path in imports}
    for place, patterns in shown.items():
        if place.file in reach:
            reach[place.file] |= patterns
    imported = {target for targets in imports.values() for target in targets}
    configs = [path for path in imports if _is_config(path, folder)]
    behind = graph.reached(map(whole, (*configs, *routing.unseen)))
    # A component that a handler renders, for a mail or an image, is on no page through that.
    unknown = {place.file for place in behind if not graph.sources[place.file].components}
    unknown |= {*configs, *routing.unseen, *_STEERING, *(inside(folder, n) for n in _STEERING)}
    unknown |= {
        path
        for path in imports
        if _is_public(path, folder) or not (path in imported or path.endswith(SCRIPTS + STYLES))
    }
    reach |= {path: {route.pattern for route in routes} for path in unknown}
    return {path: tuple(sorted(reach[path])) for path in sorted(reach) if reach[path]}


def _is_public(path: str, folder: str) -> bool:
    return path.startswith(inside(folder, "public/"))


def _is_config(path: str, folder: str) -> bool:
    home, _, name = path.rpartition("/")
    return home == folder and ".config." in name
