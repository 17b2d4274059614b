"""Builds the application, always at one path so that the framework's cache stays good."""

import os
import re
from collections.abc import Callable

from coherence.edits.site import next_config
from coherence.edits.site.contents import Contents, Entry
from coherence.edits.site.mirror import Mirror, remove
from coherence.edits.site.model import Build
from coherence.edits.site.notes import read_note, write_note
from coherence.edits.site.project import Project, not_installed, start
from coherence.edits.site.scripts import recipe, vite_arguments
from coherence.edits.site.shelf import Shelf

_TIMEOUT = 1800
# Frameworks' caches have been seen to miss a change in these.
_NEEDS_COLD_BUILD = re.compile(
    r"\.(p?css|s[ac]ss|less|styl)$"
    r"|(^|/)(\.[^/]*|[^/]*\.config\.[^/]*|(package|[tj]sconfig[^/]*)\.json)$"
)


def build(
    project: Project, inputs: Contents, afresh: bool, meanwhile: Callable[[], None] = lambda: None
) -> Build:
    """`meanwhile` is called once, while the build runs if one is needed."""
    settings, shelf = project.settings, Shelf(project)
    conditions = (settings.build, bool(settings.serve), project.conditions())
    key = inputs.key(conditions) + (f"-{os.urandom(3).hex()}" if afresh else "")
    if shelf.has(key):
        meanwhile()
        return Build(key, shelf.folder(key))
    steps = recipe(project, inputs)
    wanted = inputs.overlaid(steps.overlay)
    if project.framework == "next":
        wanted = wanted.overlaid(next_config.wrapped_config(project, wanted))
    mirror = Mirror(project.cache / "build", project.top, steps.is_bare and not settings.serve)
    warmth, warm_for = mirror.folder / "warm-for", inputs.key(conditions, only=_needs_cold_build)
    is_warm = not afresh and read_note(warmth, str) == warm_for
    warmth.unlink(missing_ok=True)  # So the build after a killed one is cold.
    failure, was_warm, is_exact = _attempt(project, mirror, wanted, steps.line, is_warm, meanwhile)
    if failure and was_warm:  # The cache may be at fault.
        failure, _, is_exact = _attempt(project, mirror, wanted, steps.line, False, lambda: None)
    if failure:
        return Build(key, shelf.folder(key), failure)
    write_note(warmth, warm_for)
    key += "" if is_exact else f"-{os.urandom(3).hex()}"  # A file changed as it was copied.
    shelf.keep(key, mirror.top, vite_arguments(project, inputs))
    return Build(key, shelf.folder(key))


def _needs_cold_build(path: str, entry: Entry) -> bool:
    return entry[0] != "file" or _NEEDS_COLD_BUILD.search(path) is not None


def _attempt(
    project: Project,
    mirror: Mirror,
    wanted: Contents,
    line: str,
    is_warm: bool,
    meanwhile: Callable[[], None],
) -> tuple[str, bool, bool]:
    """Why it failed, whether it had a cache, and whether the copy was just as wanted."""
    synced, app = mirror.sync(wanted), mirror.top / project.app
    for path in [app / ".next/cache/fetch-cache"] if is_warm else synced.tool_state:
        remove(path)
    had_cache = is_warm and any(path.is_dir() and any(path.iterdir()) for path in synced.tool_state)
    env = project.environment(mirror.top, mirror.environment()) | next_config.facts_variable(app)
    is_ours = project.framework != "other" and not project.settings.build
    if is_ours and not project.installed(mirror.top, f".bin/{project.framework}"):
        meanwhile()
        return not_installed(project.framework), False, True
    with start(line, app, env | {"npm_lifecycle_event": "build"}) as running:
        meanwhile()
        status = running.wait(_TIMEOUT)
        said = project.last_lines(mirror.top, running.output()) if status != 0 else ""
    is_exact = synced.contents.entries == wanted.entries
    if status is None:
        return f"The build took over {_TIMEOUT} s.\n{said}", False, is_exact
    return said or (f"The build ended with status {status}." if status else ""), had_cache, is_exact
