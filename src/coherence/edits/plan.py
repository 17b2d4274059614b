"""Which routes an edit reaches, which must not change, and which are rendered."""

from collections.abc import Collection
from itertools import chain, zip_longest

from coherence.edits.app.model import App, Route
from coherence.edits.declaring import is_local_style
from coherence.edits.design_system.section import section_url
from coherence.edits.model import Edit, Expectation, Planned

CONTROLS = 12  # Rendered beside the affected routes, which never crowd them out.


def plan(app: App, edit: Edit, paths: Collection[str]) -> list[Planned]:
    """`paths` are the declared files, and later those of them that really changed."""

    def reached(files: Collection[str]) -> set[str]:
        earlier = (edit.baseline.reach.get(path, ()) for path in files)
        return app.routes_reached(files).union(*earlier)

    affected = reached(paths)
    may_change = set() if edit.must_look_the_same else reached(_meant_to_show(app, edit, paths))

    def expected(route: Route) -> Expectation:
        if route.pattern not in edit.baseline.routes:
            return "new"
        return "may change" if route.pattern in may_change else "must not change"

    # Under a tight limit, what is meant to show comes first.
    first = sorted(
        (r for r in _varied(app.routes) if r.pattern in affected or expected(r) == "new"),
        key=lambda route: ("new", "may change", "must not change").index(expected(route)),
    )
    rest = [route for route in _varied(app.routes) if route not in first]
    is_affected = {route.pattern: route in first for route in app.routes}
    room = edit.settings.most_routes if edit.scope == "design-system" else CONTROLS
    rendered = [route for route in first if route.url][: edit.settings.most_routes]
    rendered += [route for route in rest if route.url][:room]
    planned = [
        Planned(r.pattern, r.url, expected(r), is_affected[r.pattern], r not in rendered)
        for r in (*first, *rest)
    ]
    if edit.scope == "design-system" and edit.baseline.has_section:
        planned.insert(0, Planned(url := section_url(app), url, "new"))
    # A refactor may spell a route otherwise, but its address must still show the page.
    gone: Expectation = "must not change" if edit.must_look_the_same else "removed"
    before = edit.baseline.routes.items()
    return planned + [Planned(p, url, gone) for p, url in before if p not in is_affected]


def _meant_to_show(app: App, edit: Edit, paths: Collection[str]) -> Collection[str]:
    """A rule that a component puts in a global stylesheet has no business on other pages."""
    if edit.scope == "variant":
        return [path for path in paths if app.roles.get(path) in ("page", "layout")]
    local = [p for p in paths if app.roles.get(p) != "stylesheet" or is_local_style(p)]
    return paths if edit.scope == "tokens" or not local else local


def _varied(routes: Collection[Route]) -> list[Route]:
    """In turn from each set of layouts, so that a limit leaves no part of the site unseen."""
    groups: dict[tuple[str, ...], list[Route]] = {}
    for route in routes:
        groups.setdefault(route.layouts, []).append(route)
    return [route for route in chain(*zip_longest(*groups.values())) if route]
