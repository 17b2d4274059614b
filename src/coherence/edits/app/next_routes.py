"""The routes of a Next.js application, and the files that its conventions put on each."""

import posixpath
import re
from collections import defaultdict

from coherence.code.python.roots import folders_above
from coherence.code.typescript.next_files import GATES, NextFile, next_file, url_folders
from coherence.edits.app.graph import whole
from coherence.edits.app.model import Route
from coherence.edits.app.routing import Routing
from coherence.edits.app.sources import Sources

_FRAMES = ("layout", "template")
_FAILURES = ("error", "global-error", "not-found", "global-not-found", "forbidden", "unauthorized")
_AROUND = (*_FRAMES, *_FAILURES, "loading", "default")
_AROUND_PAGES = ("_app", "_document", "_error", "404", "500")
_BASE_PATH = re.compile(r"""\bbasePath\s*:\s*["'`](/[^"'`$]*)["'`]""")
_OPTIONAL = re.compile(r"/\[\[\.\.\.[^]]+\]\]$")


def next_routing(sources: Sources) -> Routing:
    base = _BASE_PATH.search(sources.config_text("next.config"))
    routing = Routing(prefix=base[1] if base else "")
    routing.unseen += sources.named(*GATES, "mdx-components", "src/mdx-components")
    pages: dict[str, NextFile] = {}
    around: dict[str, list[str]] = defaultdict(list)  # By folder.
    for path, file in _routed_files(sources).items():
        is_app = file.router == "app"
        if file.is_handler:
            routing.unseen.append(path)
        elif file.name in (_AROUND if is_app else _AROUND_PAGES):
            routing.roles[path] = "layout"
            around[posixpath.dirname(path)].append(path)
        elif file.is_page:
            routing.roles[path] = "page"
            pages[path] = file
        elif file.name in ("opengraph-image", "twitter-image", "icon", "apple-icon"):
            routing.roles[path] = "other"
    # A slot's page is the route's own only if there is no other.
    for path in sorted(pages, key=lambda path: "/@" in path):
        if not pages[path].is_intercepting:
            _add(routing, path, _pattern(pages[path]), around)
    _fill_slots(routing, pages, around)
    return routing


def _routed_files(sources: Sources) -> dict[str, NextFile]:
    start = f"{sources.folder}/" if sources.folder else ""
    inner = {path: path.removeprefix(start) for path in sources.files if path.startswith(start)}
    files = {path: file for path in sorted(inner) if (file := next_file(inner[path]))}
    # Next ignores src/app beside app. A Python package of that name holds no such file.
    on_top = {file.router for path, file in files.items() if not inner[path].startswith("src/")}
    return {
        path: file
        for path, file in files.items()
        if not (inner[path].startswith("src/") and file.router in on_top)
        and not sources[path].is_generated
    }


def _pattern(file: NextFile) -> str:
    return "/" + url_folders(file.served_at).strip("/").replace("%5F", "_")


def _framing(path: str, around: dict[str, list[str]]) -> list[str]:
    return [each for folder in reversed(folders_above(path)) for each in around.get(folder, ())]


def _add(routing: Routing, path: str, pattern: str, around: dict[str, list[str]]) -> None:
    framing = _framing(path, around)
    layouts = (f for f in framing if posixpath.basename(f).split(".")[0] in (*_FRAMES, "_app"))
    plain = _OPTIONAL.sub("", pattern)
    url = None if "[" in plain else routing.prefix + plain.rstrip("/") or "/"
    routing.routes.setdefault(pattern, Route(pattern, url, path, tuple(layouts)))
    routing.shown.setdefault(pattern, set()).update(map(whole, (path, *framing)))


def _fill_slots(routing: Routing, pages: dict[str, NextFile], around: dict[str, list[str]]) -> None:
    """A slot's fallbacks and catch-alls show on every route under the slot's owner.

    So does an intercepting page, though only after a click.
    """
    fallbacks = [path for listed in around.values() for path in listed if "/@" in path]
    floating = [
        path
        for path, file in pages.items()
        if file.is_intercepting or ("/@" in path and "[..." in path)
    ]
    for path in (*fallbacks, *floating):
        owner = re.split(r"/@|/\(\.", path, maxsplit=1)[0]
        for pattern, route in routing.routes.items():
            if route.file.startswith(f"{owner}/"):
                routing.shown[pattern].add(whole(path))
