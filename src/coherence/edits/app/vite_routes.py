"""The routes of a Vite application: React Router's, from index.html down."""

import re
from collections.abc import Iterable, Iterator

from coherence.edits.app.framework import dependencies
from coherence.edits.app.graph import Graph, Place, whole
from coherence.edits.app.model import Route
from coherence.edits.app.roles import SCRIPTS, inside
from coherence.edits.app.route_tables import Branch, RouteTables
from coherence.edits.app.routing import Routing
from coherence.edits.app.source import EVERYTHING, Use
from coherence.edits.app.sources import text_of
from coherence.edits.app.syntax import ELEMENTS, arguments, descendants, tag
from coherence.edits.app.values import Value

_BASE = re.compile(r"""\bbase\s*:\s*["'`](/[^"'`$]*)["'`]""")
_ROUTER = re.compile(rb"<(?:Browser|Hash)?Router\b")
_REDIRECT = re.compile(r"<(?:Navigate|Redirect)\b[^<]*/>")
_OTHER_ROUTERS = ("@tanstack/react-router", "vue-router", "@solidjs/router", "svelte-routing")
_UNMATCHED = "no-such-page"  # Any address that no other route takes shows a `*` route.
Table = tuple[str, int]


def vite_routing(graph: Graph) -> Routing:
    return _Reader(graph).routing


class _Reader:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._sources = graph, graph.sources
        self._tables = RouteTables(graph)
        self.routing = Routing(problems=self._tables.problems)
        page = inside(self._sources.folder, "index.html")
        entries = [page] if page in self._sources.files else []
        entries = entries or self._sources.named("src/main", "src/index")
        starts = set(map(whole, entries))
        everything = graph.reached(starts)
        self._branches = {
            table: self._tables.branches(self._tables.table_at(*table))
            for table in self._tables_in(everything)
        }
        self.routing.prefix = self._prefix({place.file for place in everything})
        for branch in _all(b for branches in self._branches.values() for b in branches):
            for span in branch.spans:
                graph.claim(span)
        self._descend(starts, "", (), frozenset())
        if not self.routing.routes:
            self._add_only_page(starts, page)
        self._give_urls()
        for file, _ in self._branches:
            self.routing.roles.setdefault(file, "layout")
        for place in graph.reached(starts):  # What leads to the router frames every page.
            if place.name == "App" and not place.is_export:
                self.routing.roles.setdefault(place.file, "layout")

    def _tables_in(self, places: Iterable[Place]) -> list[Table]:
        found = set()
        for place in places:
            source = self._sources[place.file]
            if not place.is_export and not source.is_generated:
                for offset in source.route_tables:
                    around = [n for n, d in source.definitions.items() if d.start <= offset < d.end]
                    if around[:1] == [place.name]:
                        found.add((place.file, offset))
        return sorted(found)

    def _descend(
        self, starts: set[Place], base: str, layouts: tuple[str, ...], seen: frozenset[Table]
    ) -> None:
        """Adds the routes of each table that the code from `starts` on comes to."""
        tables = [t for t in self._tables_in(self._graph.reached(starts)) if t not in seen]
        for table in tables:
            for branch in self._branches.get(table, ()):
                self._add(branch, starts, base, base, layouts, seen.union(tables))

    def _add(
        self,
        branch: Branch,
        outer: set[Place],
        mount: str,
        base: str,
        layouts: tuple[str, ...],
        seen: frozenset[Table],
    ) -> None:
        graph, routing, path = self._graph, self.routing, branch.path or ""
        uses = ((span.file, use) for span in branch.spans for use in graph.uses_in(span))
        starts = outer | {place for file, use in uses for place in graph.targets(file, use)}
        is_whole = path.startswith("/") and f"{path}/".startswith(f"{mount}/")
        pattern = _joined("" if is_whole else mount if path.startswith("/") else base, path)
        file = self._page_file(branch)
        is_redirect = branch.shows is not None and _REDIRECT.fullmatch(branch.shows.text)
        if self._sources[file].is_generated:
            return
        below, count = pattern.removesuffix("*").rstrip("/"), len(routing.routes)
        framed = (*layouts, file) if branch.shows and file != branch.spans[0].file else layouts
        for child in branch.children:
            self._add(child, starts, mount, below, framed, seen)
        self._descend(starts, below, framed, seen)
        is_frame = bool(branch.children) or len(routing.routes) > count
        has_index = any(each.path == "" for each in _all(branch.children))
        if is_frame:
            routing.roles.setdefault(file, "layout")
            if has_index or not branch.shows or not branch.children or pattern in routing.routes:
                return
        if branch.path is not None and not is_redirect:
            routing.routes.setdefault(pattern, Route(pattern, None, file, layouts))
            routing.shown.setdefault(pattern, set()).update(starts)
            if self._is_inline(branch):
                routing.declarations[pattern] = branch.text
            if file != branch.spans[0].file:
                routing.roles.setdefault(file, "page")

    def _is_inline(self, branch: Branch) -> bool:
        """A list that is kept elsewhere may feed a menu too."""
        own, *origins = branch.spans
        tables = (self._tables.table_at(*table) for table in self._branches if table[0] == own.file)
        return not origins and any(table.span.holds(own.start) for table in tables)

    def _page_file(self, branch: Branch) -> str:
        """That of the innermost component which is the project's own."""
        shows = branch.shows
        if shows is None:
            return branch.spans[0].file
        uses = self._graph.uses_in(shows.span)
        elements = (n for n in descendants(shows.node, ("jsx_attribute",)) if n.type in ELEMENTS)
        tags = {name.start_byte for name in map(tag, elements) if name}
        ranked = sorted(uses, key=lambda use: (not use.module, use.offset not in tags, -use.offset))
        files = (self._file_behind(shows.span.file, use) for use in ranked)
        return next((file for file in files if file and file != shows.span.file), shows.span.file)

    def _file_behind(self, file: str, use: Use) -> str | None:
        for target in self._graph.targets(file, use):
            origin = self._graph.origin(target)
            if origin is None:
                is_module = target.name == EVERYTHING and target.file.endswith(SCRIPTS)
                return target.file if is_module else None
            source = self._sources[origin.file]
            if not any(each.definition == origin.name for each in source.components):
                uses = source.definitions[origin.name].uses  # As in `lazy(() => import(...))`.
                loaded = (self._file_behind(origin.file, each) for each in uses if each.module)
                return next(filter(None, loaded), origin.file)
            return origin.file
        return None

    def _add_only_page(self, starts: set[Place], page: str) -> None:
        sources, routing = self._sources, self.routing
        file = next(iter(sources.named("src/App", "src/app", "App")), page)
        routing.routes["/"], routing.shown["/"] = Route("/", None, file), starts
        routing.roles[file] = "page"
        for router in sorted(dependencies(sources.root, sources.folder) & {*_OTHER_ROUTERS}):
            routing.problems.append(
                f"The routes of {router} are not read. List them in `ui.routes`."
            )

    def _give_urls(self) -> None:
        routes, prefix = self.routing.routes, self.routing.prefix
        for pattern, route in routes.items():
            plain = re.sub(r"/:[^/]+\?|\?", "", pattern) or "/"
            if plain.endswith("*"):
                start = _joined("", plain[:-1])
                plain = _joined(start, _UNMATCHED) if start in routes or start == "/" else start
            url = None if ":" in plain else prefix + plain
            routes[pattern] = Route(pattern, url, route.file, route.layouts)

    def _prefix(self, files: set[str]) -> str:
        base = _BASE.search(self._sources.config_text("vite.config"))
        served = base[1].rstrip("/") if base else ""
        values, is_hashed, basename = self._tables.values, False, None
        options: list[Value] = []
        for table in (self._tables.table_at(*table) for table in self._branches):
            is_hashed |= table.text.startswith("createHashRouter")
            options += filter(
                None, (values.resolve(table.at(n)) for n in arguments(table.node)[1:])
            )
        for file in sorted(files):
            imported = {name for _, name in self._sources[file].imports.values()}
            is_hashed |= "HashRouter" in imported
            if imported & {"HashRouter", "BrowserRouter"} and b"basename" in text_of(
                self._sources.root, file
            ):
                starts = (at[0].start_byte for at in values.document(file).matches(_ROUTER))
                options += (self._tables.table_at(file, start) for start in starts)
        for each in options:
            basename = basename or values.string(values.keys(each).get("basename"))
        named = _joined("", basename or "").rstrip("/")
        return f"{served}/#{named}" if is_hashed else named or served


def _all(branches: Iterable[Branch]) -> Iterator[Branch]:
    for branch in branches:
        yield branch
        yield from _all(branch.children)


def _joined(*pieces: str) -> str:
    return "/" + "/".join(part for piece in pieces for part in piece.split("/") if part)
