"""Renders an edit's builds, and keeps the pictures."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property

from msgspec.structs import replace

from coherence.edits.changes import Timeline, changes_of
from coherence.edits.inspections import identity
from coherence.edits.model import Capture, Edit, Page
from coherence.edits.pixels.camera import Camera
from coherence.edits.pixels.compare import compare
from coherence.edits.pixels.model import Shot, Visit
from coherence.edits.site.model import Build
from coherence.edits.site.site import Site
from coherence.edits.store import Store
from coherence.model.problems import UnavailableError


class NotServedError(UnavailableError):
    """The application is at fault, not the browser or the backend."""


class Photographer:
    def __init__(
        self, store: Store, edit: Edit, site: Site, camera: Camera, running: ExitStack
    ) -> None:
        self._store, self._edit, self._site = store, edit, site
        self._camera, self._running = camera, running
        self._has_backend = False

    @cached_property
    def before(self) -> Build:
        return self._site.kept(self._edit.baseline.build) or self.build_as_before()

    def build_as_before(self, afresh: bool = False) -> Build:
        root, edit = self._store.root, self._edit
        timeline = Timeline(root, edit.past)
        was = {change.path: timeline.earlier(change.path) for change in changes_of(root, edit)}
        lost = {
            p for p, e in was.items() if not e.version or (e.version.hash and e.content is None)
        }
        if lost & {*edit.declared}:
            raise NotServedError("No copy of a changed file was kept to build it from.")
        overlay = {path: each.content for path, each in was.items() if path not in lost}
        return self._site.build(overlay, afresh=afresh)

    def shoot(self, build: Build, visits: Collection[Visit]) -> dict[str, Page]:
        """One build is served at a time, so that each has the same origin."""
        if not visits:
            return {}
        if build.failure:
            raise NotServedError(build.failure)
        if not self._has_backend:
            self._running.enter_context(self._site.backend())
            self._has_backend = True
        with ExitStack() as serving:
            try:
                address = serving.enter_context(self._site.serve(build))
            except UnavailableError as error:
                raise NotServedError(str(error)) from error
            shots = self._camera.shoot(address, list(visits))
        return {
            visit.route: Page(
                visit.url, tuple(self._kept(shot) for shot in shots if shot.route == visit.route)
            )
            for visit in visits
        }

    def take_baselines(self, visits: Collection[Visit]) -> None:
        """Of those that have none yet. What is made per request is shot twice."""
        pages = self._edit.baseline.pages
        wanted = [v for v in visits if v.route not in pages or pages[v.route].url != v.url]
        if not wanted:
            return
        first = self.shoot(self.before, wanted)
        doubted = [v for v in wanted if not first[v.route].is_static or first[v.route].failure]
        second = self.shoot(self.before, doubted)
        # The first answer of a cold server may be unlike the rest, so a third decides.
        doubted = [v for v in doubted if not self.is_same(first[v.route], second[v.route])]
        for route, third in self.shoot(self.before, doubted).items():
            second[route] = replace(third, is_unstable=not self.is_same(second[route], third))
        pages.update(first | second)

    def ratios(self, one: Page, other: Page) -> list[float | None]:
        """For each viewport. None where either has no picture."""
        pairs = zip(one.captures, other.captures, strict=True)
        return [self._ratio(a.image, b.image) if a.image and b.image else None for a, b in pairs]

    def is_same(self, one: Page, other: Page) -> bool:
        return one.failure == other.failure and not any(self.ratios(one, other))

    def _ratio(self, one: str, other: str) -> float:
        if one == other:
            return 0.0
        files = (self._store.image_file(self._edit.id, name) for name in (one, other))
        return compare(*(file.read_bytes() for file in files)).ratio

    def _kept(self, shot: Shot) -> Capture:
        return Capture(
            shot.viewport,
            self._store.keep_image(self._edit.id, shot.png) if shot.png else "",
            shot.status,
            shot.landed_on,
            shot.asks_for_login,
            shot.faults,
            dict(identity.in_text(self._store.root, shot.text)),
            shot.is_static,
            shot.failure,
            shot.caveat,
            shot.held_back,
        )


@contextmanager
def hire_photographer(store: Store, edit: Edit, site: Site) -> Iterator[Photographer]:
    """The browser starts in the background, so open it before a build."""
    with ExitStack() as running:
        camera = running.enter_context(Camera(store.root, edit.settings))
        yield Photographer(store, edit, site, camera, running)
