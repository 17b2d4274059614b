"""Opens an edit: what it will touch, and how the application stood before."""

import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from msgspec import Struct

from coherence.edits import upkeep
from coherence.edits.app.framework import framework_of
from coherence.edits.app.ids import id_of
from coherence.edits.app.model import App
from coherence.edits.app.read import read_app
from coherence.edits.changes import Timeline, environment_files
from coherence.edits.declaring import check_scope, checked_paths, find_target
from coherence.edits.design_system.section import has_section
from coherence.edits.model import Baseline, Edit, Planned, Scope
from coherence.edits.photographer import NotServedError, Photographer, hire_photographer
from coherence.edits.plan import plan
from coherence.edits.rendering import NO_EXAMPLE, UNSTABLE, by_reason, login_doubt, visits_of
from coherence.edits.site.site import Site
from coherence.edits.standing import Check, standing_of
from coherence.edits.store import Store
from coherence.edits.terms import Terms, unapproved
from coherence.journal.stamp import now
from coherence.model.problems import CoherenceError, InputError, UnavailableError
from coherence.model.quoting import one_line, quoted
from coherence.workspace.past import why_not_restorable

Progress = Callable[[str], None]
_FREE_IDS = 5


class Declaration(NamedTuple):
    request: str
    scope: Scope | None
    modify: Sequence[str] = ()
    create: Sequence[str] = ()
    target: str = ""
    is_refactor: bool = False


class Begun(Struct, frozen=True, kw_only=True, rename="camel"):
    edit: str
    scope: Scope
    modify: tuple[str, ...]
    create: tuple[str, ...]
    impacted_files: list[str]
    routes: list[Planned]
    earlier_type_errors: int
    free_ids: tuple[str, ...]
    has_ids: bool
    warnings: list[str]


def begin(
    store: Store, terms: Terms, declared: Declaration, check: Check, doing: Progress
) -> Begun:
    refuse_if_unfinished(store)
    if not (declared.request.strip() and declared.scope):
        raise InputError("Say what was asked for, and give its --scope.")
    app = read_app(store.root, terms.settings, checked_paths(store.root, declared.create))
    edit = new_edit(store, terms, app, declared.request, declared.scope)
    if declared.target:
        edit.target, edit.target_file = find_target(app, declared.target, declared.scope)
    modify = declared.modify or ([edit.target_file] if edit.target_file else [])
    _declare(store, edit, app, declared._replace(modify=modify))
    return open_edit(store, edit, app, check, doing)


def amend(store: Store, declared: Declaration, doing: Progress) -> Begun:
    """Adds files under the same scope and target. Their baseline is the one from before."""
    if not (edit := store.unfinished()) or edit.status != "open":
        raise InputError("No edit is open. Begin one without --amend.")
    app = read_app(store.root, edit.settings, (*edit.create, *declared.create))
    target = declared.target and find_target(app, declared.target, edit.scope).file
    if declared.scope not in (None, edit.scope) or target not in ("", edit.target_file):
        raise InputError(
            f"An amended edit keeps its scope ({edit.scope}) and its target. Verify or roll back "
            "this edit, and begin another."
        )
    edit.was_meant_to_show |= declared.is_refactor and not edit.must_look_the_same
    _declare(store, edit, app, declared)
    with ExitStack() as running:
        site, warnings = Site(store.root, edit.settings, edit.framework), list[str]()
        photographer = _photographer(store, edit, site, running, warnings)
        return _finish(store, edit, app, photographer, warnings, doing)


def refuse_if_unfinished(store: Store) -> None:
    if edit := store.unfinished():
        step = "Add files to it with --amend, or verify it, or roll it back."
        if edit.status != "open":
            step = "Its rollback was cut short: run `coherence edit rollback` again."
        raise CoherenceError(f"The edit {edit.id} is unfinished: {quoted(edit.request)}. {step}")


def new_edit(store: Store, terms: Terms, app: App, request: str, scope: Scope) -> Edit:
    highest = upkeep.highest_id(store, app)
    root, settings = store.root, terms.settings
    # A planned page is among the routes already.
    routes = {r.pattern: r.url for r in app.routes if not r.file or (root / r.file).exists()}
    return Edit(
        id=f"e-{os.urandom(4).hex()}",
        at=now(),
        request=request.strip(),
        scope=scope,
        free_ids=tuple(id_of(highest + step + 1) for step in range(_FREE_IDS)),
        highest_id=upkeep.highest_among(upkeep.ids_of(app)),
        settings=settings,
        loosened=terms.loosened(),
        framework=framework_of(root, settings),
        past=Timeline(root).past,
        environment=environment_files(root, settings),
        baseline=Baseline(
            routes=routes, reach={}, ids=upkeep.ids_of(app), has_section=has_section(app)
        ),
    )


def open_edit(store: Store, edit: Edit, app: App, check: Check, doing: Progress) -> Begun:
    site, baseline = Site(store.root, edit.settings, edit.framework), edit.baseline
    warnings: list[str] = []
    with ExitStack() as running:
        photographer = _photographer(store, edit, site, running, warnings)
        doing("Building the baseline")
        baseline.types, build = site.check_and_build()
        baseline.build, baseline.failure = build.key, build.failure
        baseline.standing = standing_of(check())
        _inherit_pages(store, edit)
        begun = _finish(store, edit, app, photographer, warnings, doing)
    site.keep_only([build.key])
    store.drop_old_images()
    return begun


def _declare(store: Store, edit: Edit, app: App, declared: Declaration) -> None:
    timeline = Timeline(store.root, edit.past)
    modify, create = (checked_paths(store.root, p) for p in (declared.modify, declared.create))
    for path in (*modify, *create):
        was = timeline.earlier(path).version
        existed = bool(was.hash) if was else (store.root / path).exists()
        if existed and path in create:
            raise InputError(f"{quoted(path)} exists already. Declare it with --modify.")
        if not existed and path in modify and path not in edit.create:
            raise InputError(f"{quoted(path)} does not exist. Declare a new file with --create.")
    added = [path for path in (*modify, *create) if path not in edit.declared]
    edit.modify += tuple(path for path in added if path in modify)
    edit.create += tuple(path for path in added if path in create)
    edit.is_refactor |= declared.is_refactor
    check_scope(app, edit)
    edit.baseline.reach.update({path: app.reach.get(path, ()) for path in added})
    upkeep.hold(store.root, edit, added)


def _photographer(
    store: Store, edit: Edit, site: Site, running: ExitStack, warnings: list[str]
) -> Photographer | None:
    try:
        return (
            running.enter_context(hire_photographer(store, edit, site)) if store.renders() else None
        )
    except UnavailableError as error:
        warnings.append(f"No page was rendered, and the final verification needs that. {error}")
        return None


def _inherit_pages(store: Store, edit: Edit) -> None:
    """The last edit's pictures serve, where the build is the same and alone decides them."""
    for last in store.latest():
        is_committed = last.status == "committed"
        build = last.build if is_committed else last.baseline.build
        if (build, last.settings) != (edit.baseline.build, edit.settings):
            return
        for route, page in (last.pages if is_committed else last.baseline.pages).items():
            files = [store.image_file(last.id, capture.image) for capture in page.captures]
            if page.is_static and all(file.is_file() for file in files):
                for file in files:
                    store.image_file(edit.id, "").parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, store.image_file(edit.id, file.stem))
                edit.baseline.pages[route] = page


def _finish(
    store: Store,
    edit: Edit,
    app: App,
    photographer: Photographer | None,
    warnings: list[str],
    doing: Progress,
) -> Begun:
    planned, baseline = plan(app, edit, (*edit.declared, *edit.generated)), edit.baseline
    try:
        if photographer and not baseline.failure:
            doing("Rendering the baseline")
            photographer.take_baselines(visits_of(planned, "new"))
    except NotServedError as error:
        baseline.failure = str(error)
    store.save(edit)
    if baseline.failure:
        warnings.append(f"The application is already broken: {quoted(baseline.failure, 600)}")
    if baseline.types.not_run:
        warnings.append(f"The type check was not run: {one_line(baseline.types.not_run)}")
    warnings += map(unapproved, edit.loosened)
    warnings += [one_line(problem) for problem in app.problems]
    doubts = by_reason((each.route, _doubt(edit, each)) for each in planned)
    warnings += [f"{routes}: cannot be verified, as {why}." for why, routes in doubts.items()]
    timeline = Timeline(store.root, edit.past)
    for path in edit.modify:
        if why := why_not_restorable(store.root, path, timeline.earlier(path), ()):
            warnings.append(f"{one_line(path)} cannot be rolled back: {why}.")
    return Begun(
        edit=edit.id,
        scope=edit.scope,
        modify=edit.modify,
        create=edit.create,
        impacted_files=_importers(app, edit.declared),
        routes=planned,
        earlier_type_errors=len(baseline.types.faults),
        free_ids=edit.free_ids,
        has_ids=bool(baseline.ids),
        warnings=warnings,
    )


def _doubt(edit: Edit, each: Planned) -> str:
    page = edit.baseline.pages.get(each.route)
    why = NO_EXAMPLE if each.is_affected and not each.url else ""
    if page:
        why = UNSTABLE if page.is_unstable else page.failure
        why = login_doubt(edit) if page.asks_for_login else why
    return one_line(why)


def _importers(app: App, paths: Sequence[str]) -> list[str]:
    found = set(paths)
    while more := {p for p, used in app.imports.items() if not found.isdisjoint(used)} - found:
        found |= more
    return sorted(path for path in found - set(paths) if app.roles.get(path) != "generated")
