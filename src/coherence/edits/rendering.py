"""Sets an edit's rendered pages against its baseline."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from coherence.edits.model import Edit, Flaw, Outcome, Page, Planned, RouteResult, View
from coherence.edits.photographer import NotServedError, Photographer
from coherence.edits.pixels.model import PageFault, Visit
from coherence.edits.site.model import Build
from coherence.edits.steadying import Pair, steadied
from coherence.model.quoting import counted, one_line, quoted

NO_EXAMPLE = "it is dynamic, and `ui.examples` gives no URL for it"
UNSTABLE = "it differs from itself. Cover what varies with a selector in `ui.masks`"
_LEFT_OUT = "there are more routes than `ui.mostRoutes`"


@dataclass
class Rendering:
    routes: list[RouteResult] = field(default_factory=list)
    problems: list[Flaw] = field(default_factory=list)
    warnings: list[Flaw] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    pages: dict[str, Page] = field(default_factory=dict)

    @property
    def has_pictures(self) -> bool:
        return any(not (page.failure or page.asks_for_login) for page in self.pages.values())


def login_doubt(edit: Edit) -> str:
    if edit.settings.login_state:
        return "it leads to a login page despite `ui.loginState`. That login may have expired"
    return "it leads to a login page. `ui.loginState` can name a saved login"


def visits_of(planned: Collection[Planned], *without: str) -> list[Visit]:
    wanted = (p for p in planned if not p.is_left_out and p.expected not in ("removed", *without))
    return [Visit(each.route, each.url) for each in wanted if each.url]


def by_reason(doubts: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The routes that each reason holds for, as a phrase: one login may hide fifty."""
    routes: dict[str, list[str]] = {}
    for route, reason in doubts:
        routes.setdefault(reason, []).append(one_line(route))
    return {reason: ", ".join(names) for reason, names in routes.items() if reason}


def render(
    photographer: Photographer, edit: Edit, build: Build, planned: list[Planned]
) -> Rendering:
    """Raises NotServedError if the edited application cannot be served."""
    baseline = edit.baseline
    found = Rendering(pages=photographer.shoot(build, visits_of(planned)))
    pairs: dict[str, Pair] = {}
    lacking = "the application could not be built or served before the edit"
    planned = [following_redirects(each, planned, found.pages) for each in planned]
    try:
        if not baseline.failure:
            photographer.take_baselines(visits := visits_of(planned, "new"))
            fresh = {v.route: Pair(baseline.pages[v.route], found.pages[v.route]) for v in visits}
            must_match = {each.route for each in planned if each.expected == "must not change"}
            pairs = steadied(photographer, build, fresh, must_match)
    except NotServedError as error:
        lacking = f"its baseline could not be rendered: {one_line(str(error))}"
    found.pages |= {route: pair.after for route, pair in pairs.items()}
    known = {f for page in (*baseline.pages.values(), *_befores(pairs)) for f in page.faults}
    for each in planned:
        pair, after = pairs.get(each.route), found.pages.get(each.route)
        found.routes.append(result := _result(photographer, edit, each, pair, after, lacking))
        if after and (pair or (each.expected == "new" and not baseline.failure)):
            is_section = edit.scope == "design-system" and each.expected == "new"
            for flaw in _worsened(each, pair.before if pair else None, after, known):
                # A broken preview stays in its own frame, and must not cost the whole section.
                is_preview = is_section and flaw.check == "console"
                (found.warnings if is_preview else found.problems).append(flaw)
        if result.outcome == "changed" and each.expected == "must not change":
            found.problems.append(_leak(edit, result))
    found.problems = _grouped(found.problems) + list(_nothing_shows(found.routes))
    captures = [capture for page in found.pages.values() for capture in page.captures]
    if hosts := sorted({host for capture in captures for host in capture.held_back}):
        message = f"Pages were rendered without what they ask of {one_line(', '.join(hosts))}."
        found.warnings.append(
            Flaw("network", message, "To load it, list the host in `ui.allowedHosts`.")
        )
    found.unchecked += _unchecked(edit, found, {r: p.before.faults for r, p in pairs.items()})
    return found


def _befores(pairs: dict[str, Pair]) -> list[Page]:
    return [pair.before for pair in pairs.values()]


def following_redirects(each: Planned, planned: list[Planned], pages: dict[str, Page]) -> Planned:
    """A route that leads to an edited page shows that page."""
    page = pages.get(each.route)
    if each.expected != "must not change" or not page or page.asks_for_login:
        return each
    landed = page.captures[0].landed_on.partition("?")[0]
    fitting = (
        p for p in planned if landed and p.expected != "removed" and _matches(p.route, landed)
    )
    shown = min(fitting, key=lambda other: _looseness(other.route), default=each)
    return each if shown.expected == each.expected else Planned(each.route, each.url, "may change")


def _looseness(pattern: str) -> list[int]:
    """Routers prefer a fixed segment to a parameter, and that to a catch-all."""
    segments = filter(None, pattern.split("/"))
    return [2 if each == "*" or "[..." in each else int(each[0] in "[:") for each in segments]


def _matches(pattern: str, path: str) -> bool:
    def form(segment: str) -> str:
        if segment == "*" or "[..." in segment:
            return "(/.*)?"
        return "/[^/]+" if segment[0] in "[:" else re.escape(f"/{segment}")

    expression = "".join(map(form, filter(None, pattern.split("/"))))
    return re.fullmatch(expression, path.rstrip("/")) is not None


def _result(
    photographer: Photographer,
    edit: Edit,
    each: Planned,
    pair: Pair | None,
    after: Page | None,
    lacking: str,
) -> RouteResult:
    views: tuple[View, ...] = ()
    if pair:
        sides = zip(
            pair.before.captures, pair.after.captures, photographer.ratios(*pair[:2]), strict=True
        )
        views = tuple(View(new.viewport, ratio, old.image, new.image) for old, new, ratio in sides)
    elif after:
        views = tuple(View(new.viewport, after=new.image) for new in after.captures)
    outcome, reason = _outcome(edit, each, pair, after, any(view.ratio for view in views), lacking)
    masks = (*edit.settings.masks.get("*", ()), *edit.settings.masks.get(each.route, ()))
    return RouteResult(
        each.route, each.url, each.expected, each.is_affected, outcome, reason, views, masks
    )


def _outcome(
    edit: Edit, each: Planned, pair: Pair | None, after: Page | None, differs: bool, lacking: str
) -> tuple[Outcome, str]:
    if each.expected == "removed":
        return "removed", ""
    if after is None and not each.is_affected:
        return "left out", "other controls stand for it" if each.url else NO_EXAMPLE
    if after is None:
        return "unverified", _LEFT_OUT if each.url else NO_EXAMPLE
    is_newly_closed = pair and not pair.before.asks_for_login and each.expected != "may change"
    if after.asks_for_login and not is_newly_closed:
        return "unverified", login_doubt(edit)
    if after.failure:
        return "unverified", one_line(after.failure)
    if each.expected == "new":
        return "new", ""
    if pair is None:
        return "unverified", lacking
    if not all(capture.image for capture in pair.before.captures):
        return "unverified", f"before the edit, {one_line(pair.before.failure)}"
    if pair.is_unstable:
        return "unstable", UNSTABLE
    return "changed" if differs else "unchanged", ""


def _worsened(
    each: Planned, before: Page | None, after: Page, known: set[PageFault]
) -> Iterator[Flaw]:
    """A new page may repeat what other pages already did."""
    if after.failure and not (before and before.failure) and not after.asks_for_login:
        message = f"The page does not render: {one_line(after.failure)}."
        yield Flaw("render", message, "Open it in the dev server to see why.", route=each.route)
        return
    for fault in sorted(after.faults - (before.faults if before else known), key=repr):
        fix = "Mend its cause."
        if fault.kind == "hydration":
            fix = (
                "Render the same on the server and in the browser: give dates and numbers a fixed "
                "locale and time zone, and nest elements validly."
            )
        message = f"New {fault.kind} error: {quoted(fault.message)}"
        yield Flaw(fault.kind, message, fix, route=each.route)
    earlier = before.captures[0].identity if before else {}
    for kind, count in after.captures[0].identity.items():
        if count > earlier.get(kind, 0):
            message = f"The page now shows the user's own {kind}."
            yield Flaw("identity", message, "Use made-up sample data.", route=each.route)


def _grouped(flaws: list[Flaw]) -> list[Flaw]:
    """One fault in a shared component is said once."""
    routes: dict[tuple[str, str, str], list[str]] = {}
    for flaw in flaws:
        routes.setdefault((flaw.check, flaw.message, flaw.fix), []).append(flaw.route)
    return [Flaw(*said, route=", ".join(places)) for said, places in routes.items()]


def _leak(edit: Edit, result: RouteResult) -> Flaw:
    where = " and ".join(view.viewport for view in result.views if view.ratio)
    if edit.must_look_the_same:
        message = f"It looks different on {where}, but this edit must leave every page as it was."
        fix = "Restore its look. A change that is meant to show takes an edit of its own."
    else:
        message = f"The edit leaks into a route that must not change, on {where}."
        fix = "Confine the change to what you declared. A global style takes the scope tokens."
    return Flaw("leak", message, fix, route=result.route)


def _nothing_shows(routes: list[RouteResult]) -> Iterator[Flaw]:
    outcomes = [r.outcome for r in routes if r.expected != "must not change"]
    if "unchanged" in outcomes and {"changed", "new", "removed", "unstable"}.isdisjoint(outcomes):
        message = f"Nothing visible changed on the {counted(outcomes.count('unchanged'), 'route')} "
        fix = (
            "Make the change take effect. If no page shows it as it loads, as with a hover state "
            "or a closed dialog, amend the edit: `coherence edit begin --amend --refactor`."
        )
        unseen = (r for r in routes if r.expected == "may change" and r.outcome == "unverified")
        if names := one_line(", ".join(each.route for each in unseen), 200):
            message += f"that could be compared. It may show on {names}."
            fix = f"If it shows there, mend what keeps that from being checked. Otherwise: {fix}"
        else:
            message += "that the edit should show on."
        yield Flaw("no-change", message, fix)


def _unchecked(edit: Edit, found: Rendering, earlier: dict[str, set[PageFault]]) -> Iterator[str]:
    for outcome in ("unverified", "unstable"):
        doubts = by_reason((r.route, r.reason) for r in found.routes if r.outcome == outcome)
        yield from (f"{routes}: {outcome}, as {why}." for why, routes in doubts.items())
    # The section is compared with nothing, and outgrows a picture in any large application.
    is_section = {
        r.route: edit.scope == "design-system" and r.expected == "new" for r in found.routes
    }
    for route, page in (each for each in found.pages.items() if not is_section[each[0]]):
        for caveat in {capture.caveat for capture in page.captures} - {""}:
            yield f"{one_line(route)} may not have been seen whole: {one_line(caveat)}"
    if faults := {fault: route for route, some in earlier.items() for fault in some}:
        first = min(faults, key=lambda fault: fault.message)
        sample = f"{quoted(first.message, 120)} on {one_line(faults[first])}"
        yield f"Pages already gave {counted(len(faults), 'browser error')}, such as {sample}."
    if edit.was_meant_to_show:
        yield "No page shows this edit as it loads, so only the absence of side effects was seen."
    if not edit.must_look_the_same and all(r.expected == "must not change" for r in found.routes):
        yield "No route shows this edit, so only the absence of side effects was seen."
