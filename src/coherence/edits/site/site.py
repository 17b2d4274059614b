"""Checks, builds and serves the user's tree as it stands, without ever writing to it."""

import os
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from types import MappingProxyType

from coherence.code.file_cache import project_cache
from coherence.edits.site import type_checks
from coherence.edits.site.contents import Contents
from coherence.edits.site.inputs import read_inputs
from coherence.edits.site.model import Build, TypeCheck
from coherence.edits.site.project import Project
from coherence.model.problems import InputError, UnavailableError
from coherence.model.quoting import quoted
from coherence.workspace.registry import top_of
from coherence.workspace.ui_settings import Framework, Ui

Overlay = Mapping[str, bytes | None]  # By path from the root. None: the file is absent.
_AS_IT_IS: Overlay = MappingProxyType({})


class Site:
    """For one thread, under a lock on the project. What only builds need is imported on demand."""

    def __init__(self, root: Path, settings: Ui, framework: Framework) -> None:
        root = root.resolve()
        top, app = top_of(root), (root / settings.app).resolve()
        if not (app.is_relative_to(top) and app.is_dir()):
            raise InputError(f"`ui.app` is {quoted(settings.app)}: no folder of the project.")
        folder = "/".join(app.relative_to(top).parts)
        cache = project_cache(root).resolve() / "site"
        self._project = Project(top, root, folder, cache, settings, framework)

    def check_types(self, overlay: Overlay = _AS_IT_IS) -> TypeCheck:
        with self._in_cache():
            return type_checks.check_types(self._project, self._inputs(overlay))

    def build(self, overlay: Overlay = _AS_IT_IS, *, afresh: bool = False) -> Build:
        """A failed build is not retained. `afresh` builds cold, under a key of its own."""
        from coherence.edits.site.builds import build

        with self._in_cache():
            return build(self._project, self._inputs(overlay), afresh)

    def check_and_build(self, overlay: Overlay = _AS_IT_IS) -> tuple[TypeCheck, Build]:
        from coherence.edits.site.builds import build

        with self._in_cache():
            inputs = self._inputs(overlay)
            checking = _in_background(lambda: type_checks.check_types(self._project, inputs))
            try:
                built = build(self._project, inputs, afresh=False)
            except Exception:
                checking.exception()  # Waits, so that it does not outlast the caller's lock.
                raise
            return checking.result(), built

    def kept(self, key: str) -> Build | None:
        """None if the cache has lost any of it."""
        from coherence.edits.site.shelf import Shelf

        shelf = Shelf(self._project)
        return Build(key, shelf.folder(key)) if shelf.has(key) else None

    def serve(self, build: Build) -> AbstractContextManager[str]:
        """Gives the URL to which a route is appended. It has the base path, and no last slash."""
        from coherence.edits.site.servers import serve

        return serve(self._project, build)

    def backend(self) -> AbstractContextManager[None]:
        from coherence.edits.site.servers import backend

        if not (settings := self._project.settings.backend):
            return nullcontext()
        with self._in_cache():
            return backend(self._project, settings, self._inputs(_AS_IT_IS))

    def keep_only(self, keys: Collection[str]) -> None:
        from coherence.edits.site.shelf import Shelf

        with self._in_cache():
            Shelf(self._project).keep_only(keys)

    def _inputs(self, overlay: Overlay) -> Contents:
        project = self._project
        laid = {self._from_top(path): content for path, content in overlay.items()}
        return read_inputs(project.top, project.app, project.cache / "hashes").overlaid(laid)

    def _from_top(self, path: str) -> str:
        named = self._project.root / path
        is_inside = named.resolve().is_relative_to(self._project.top)
        return os.path.relpath(named.resolve() if is_inside else named, self._project.top)

    @contextmanager
    def _in_cache(self) -> Iterator[None]:
        cache = self._project.cache
        try:
            cache.mkdir(mode=0o700, parents=True, exist_ok=True)  # Copies hold `.env` files.
            os.utime(cache.parent)  # A project's cache is dropped when it has long been idle.
            yield
        except OSError as error:
            raise UnavailableError(
                f"The application could not be copied: {error}. Make room, or delete {cache}."
            ) from error


def _in_background(check: Callable[[], TypeCheck]) -> Future[TypeCheck]:
    """An executor's thread would hold up an interrupted program until the check ends."""
    answer = Future[TypeCheck]()

    def run() -> None:
        try:
            answer.set_result(check())
        except BaseException as error:
            answer.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return answer
