"""Compares the project and its pages with the open edit's baseline, and gives a verdict."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from coherence.edits.changes import Timeline, changes_of, sort_out
from coherence.edits.model import Change, Edit, Flaw, Level, Report, RouteResult, Verdict
from coherence.edits.site.model import Build
from coherence.edits.site.site import Site
from coherence.edits.store import Store
from coherence.edits.terms import Terms, take_up, unapproved
from coherence.model.problems import InputError, UnavailableError
from coherence.model.quoting import clean_lines, one_line
from coherence.workspace.past import version_at
from coherence.workspace.root import RECORDS_FOLDER

if TYPE_CHECKING:
    from coherence.edits.inspecting import Inspection
    from coherence.edits.photographer import Photographer
    from coherence.edits.rendering import Rendering
    from coherence.edits.standing import Check


def open_one(store: Store, given: str | None) -> Edit:
    edit = store.find(given) if given else store.unfinished()
    if edit is None or edit.status != "open":
        known = f"The edit {edit.id} is {edit.status}." if edit else "No edit is open."
        raise InputError(f"{known} Start one with `coherence edit begin`.")
    return edit


def verify_fast(store: Store, edit: Edit, check: "Check") -> Report:
    _keep_section_current(store, edit)
    with ThreadPoolExecutor() as pool:
        inspected = pool.submit(_inspect, store, edit, check)
        types = Site(store.root, edit.settings, edit.framework).check_types()
    (found := inspected.result()).add_types(edit.baseline.types, types)
    return _conclude(store, edit, "fast", found, "failed" if found.problems else None)


def verify_final(
    store: Store,
    edit: Edit,
    terms: Terms,
    check: "Check",
    renders: bool,
    doing: Callable[[str], None],
) -> Report:
    unheeded = take_up(edit, terms)
    site = Site(store.root, edit.settings, edit.framework)
    rendering = None
    _keep_section_current(store, edit)
    with ExitStack() as running:
        doing("Building")
        with ThreadPoolExecutor() as pool:
            opened = pool.submit(_photographer, store, edit, site, running) if renders else None
            inspected = pool.submit(_inspect, store, edit, check)
            types, build = site.check_and_build()
        (found := inspected.result()).add_types(edit.baseline.types, types)
        failure = build.failure
        if opened and not (failure or found.problems):
            doing("Rendering")
            rendering, failure = _render(store.root, opened.result(), edit, build, found)
    _judge_failure(edit, found, failure)
    if not renders:
        found.unchecked.append("A person has switched renders off.")
    if moved := _moved(store, edit, found):
        message = (
            f"Files changed while they were being verified: {one_line(', '.join(moved), 400)}."
        )
        found.problems.append(Flaw("moving", message, "Try again once they are at rest."))
    has_pictures = bool(rendering and rendering.has_pictures)
    found.warnings += unheeded
    _judge_loosening(edit, found, hid_every_page=renders and not (has_pictures or found.problems))
    verdict = _verdict(found, has_pictures, bool(failure or types.faults or types.not_run))
    if verdict != "failed":
        _commit(store, edit, found)
        edit.build, edit.pages = build.key, rendering.pages if rendering else {}
    report = _conclude(store, edit, "final", found, verdict, rendering.routes if rendering else [])
    site.keep_only([build.key, edit.baseline.build])
    return report


def _moved(store: Store, edit: Edit, found: "Inspection") -> list[str]:
    own, undeclared, _ = sort_out(changes_of(store.root, edit), edit, found.app.reach)
    seen = {*found.changes.own, *found.changes.undeclared}
    moved = {change.path for change in seen ^ {*own, *undeclared}}
    written = edit.written.items()
    return sorted(moved | {p for p, was in written if version_at(store.root / p).hash != was.hash})


def _verdict(found: "Inspection", has_pictures: bool, is_broken: bool) -> Verdict:
    if found.problems:
        return "failed"
    if not has_pictures:
        return "blocked_by_preexisting_failure" if is_broken else "verified_without_visual"
    return "partially_verified" if found.unchecked else "verified"


# These import on their own threads, while the compiler is already at work.


def _inspect(store: Store, edit: Edit, check: "Check") -> "Inspection":
    from coherence.edits.app.read import read_app
    from coherence.edits.inspecting import inspect

    return inspect(store.root, edit, read_app(store.root, edit.settings), check)


def _photographer(store: Store, edit: Edit, site: Site, running: ExitStack) -> "Photographer":
    from coherence.edits.photographer import hire_photographer

    try:
        return running.enter_context(hire_photographer(store, edit, site))
    except UnavailableError as error:
        raise UnavailableError(
            f"The edit was not verified, and stays open. {error}\n"
            "  To go without a browser, a person can run `coherence edit renders off`."
        ) from error


def _render(
    root: Path, photographer: "Photographer", edit: Edit, build: Build, found: "Inspection"
) -> "tuple[Rendering | None, str]":
    from coherence.edits.mounting import without_mere_mounts
    from coherence.edits.photographer import NotServedError
    from coherence.edits.plan import plan
    from coherence.edits.rendering import render

    changed, timeline = (change.path for change in found.changes.own), Timeline(root, edit.past)
    planned = plan(found.app, edit, without_mere_mounts(found.app, edit, timeline, changed))
    try:
        rendering = render(photographer, edit, build, planned)
    except NotServedError as error:
        return None, str(error)
    found.problems += rendering.problems
    found.warnings += rendering.warnings
    found.unchecked += rendering.unchecked
    return rendering, ""


def _keep_section_current(store: Store, edit: Edit) -> None:
    if edit.baseline.has_section:
        from coherence.edits import upkeep
        from coherence.edits.app.read import read_app

        app = read_app(store.root, edit.settings)
        upkeep.write_within(store, edit, upkeep.stale_section(store.root, app, edit))


def _judge_failure(edit: Edit, found: "Inspection", failure: str) -> None:
    said = "".join(f"\n    | {line}" for line in clean_lines(failure))
    if failure and edit.baseline.failure:
        found.unchecked.append(
            f"The application does not build or start, as before the edit:{said}"
        )
    elif failure:
        message = f"The production build fails, or does not start:{said}"
        found.problems.append(Flaw("build", message, "It worked before the edit. Mend it."))


def _judge_loosening(edit: Edit, found: "Inspection", hid_every_page: bool) -> None:
    """A `ui.serve` that serves nothing would otherwise switch renders off."""
    found.unchecked += map(unapproved, edit.loosened)
    if edit.loosened and hid_every_page:
        message = "No page was compared, under `ui` settings that no person has approved."
        fix = "Ask a person to approve them, or roll the edit back and mend them."
        found.problems.append(Flaw("settings", message, fix))


def _commit(store: Store, edit: Edit, found: "Inspection") -> None:
    from coherence.edits import upkeep

    upkeep.put_on_record(store, edit, found.app)
    records = (path for path in edit.generated if path.startswith(f"{RECORDS_FOLDER}/"))
    recorded = (Change(path, "changed", version_at(store.root / path)) for path in records)
    edit.changes = (*found.changes.own, *recorded)
    edit.status, edit.end = "committed", Timeline(store.root).past


def _conclude(
    store: Store,
    edit: Edit,
    level: Level,
    found: "Inspection",
    verdict: Verdict | None,
    routes: list[RouteResult] | None = None,
) -> Report:
    own, undeclared, outside = (tuple(change.path for change in some) for some in found.changes)
    edit.report = Report(
        edit=edit.id,
        level=level,
        ok=not found.problems,
        verdict=verdict,
        status=edit.status,
        problems=tuple(found.problems),
        warnings=tuple(found.warnings),
        unchecked=tuple(found.unchecked),
        routes=tuple(routes or ()),
        changes=own,
        undeclared=undeclared,
        outside=outside,
    )
    store.save(edit)
    return edit.report
