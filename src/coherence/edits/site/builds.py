"""Builds the application, always at one path so that the framework's cache stays good."""

import os
import re

from coherence.edits.site import next_config
from coherence.edits.site.contents import Contents, Entry
from coherence.edits.site.mirror import Mirror, Synced, lent
from coherence.edits.site.model import Build
from coherence.edits.site.notes import read_note, write_note
from coherence.edits.site.project import Project, not_installed, start
from coherence.edits.site.scripts import has_plain_config, recipe, vite_arguments
from coherence.edits.site.shelf import Shelf
from coherence.workspace.deleting import delete

_TIMEOUT = 1800
# Frameworks' caches have been seen to miss a change in these.
_NEEDS_COLD_BUILD = re.compile(
    r"\.(p?css|s[ac]ss|less|styl)$"
    r"|(^|/)(\.[^/]*|[^/]*\.config\.[^/]*|(package|[tj]sconfig[^/]*)\.json)$"
)


def build(project: Project, inputs: Contents, afresh: bool) -> Build:
    settings, shelf = project.settings, Shelf(project)
    conditions = (settings.build, bool(settings.serve), project.conditions())
    key = _unique(inputs.key(conditions)) if afresh else inputs.key(conditions)
    if shelf.has(key):
        return Build(key, shelf.folder(key))
    steps = recipe(project, inputs)
    wanted = inputs.overlaid(steps.overlay)
    if project.framework == "next":
        wanted = wanted.overlaid(next_config.wrapped_config(project, wanted))
    is_plain = steps.is_bare and not settings.serve and has_plain_config(project, inputs)
    mirror = Mirror(project.cache / "build", project.top, shares_packages=is_plain)
    warmth, warm_for = mirror.folder / "warm-for", inputs.key(conditions, only=_needs_cold_build)
    is_warm = not afresh and read_note(warmth, str) == warm_for
    warmth.unlink(missing_ok=True)  # So the build after a killed one is cold.
    synced = mirror.sync(wanted)
    has_cache = is_warm and any(path.is_dir() and any(path.iterdir()) for path in synced.tool_state)
    failure = _attempt(project, mirror, synced, steps.line, is_warm)
    if failure and has_cache:  # The cache may be at fault.
        synced = mirror.sync(wanted)
        failure = _attempt(project, mirror, synced, steps.line, is_warm=False)
    if failure:
        return Build(key, shelf.folder(key), failure)
    write_note(warmth, warm_for)
    if synced.contents.entries != wanted.entries:  # A file changed as it was being copied.
        key = _unique(key)
    shelf.keep(key, mirror.top, vite_arguments(project, inputs), wanted.secrets)
    return Build(key, shelf.folder(key))


def _unique(key: str) -> str:
    return f"{key}-{os.urandom(3).hex()}"


def _needs_cold_build(path: str, entry: Entry) -> bool:
    return entry[0] != "file" or _NEEDS_COLD_BUILD.search(path) is not None


def _attempt(project: Project, mirror: Mirror, synced: Synced, line: str, is_warm: bool) -> str:
    """Why it failed, if it did."""
    app = mirror.top / project.app
    for path in [app / ".next/cache/fetch-cache"] if is_warm else synced.tool_state:
        delete(path)
    needs_framework = project.framework != "other" and not project.settings.build
    if needs_framework and not project.installed(mirror.top, f".bin/{project.framework}"):
        return not_installed(project.framework)
    env = project.environment(mirror.top, mirror.environment()) | next_config.facts_variable(app)
    with (
        lent(synced.contents.secrets, project.top, mirror.top),
        start(line, app, env | {"npm_lifecycle_event": "build"}) as running,
    ):
        if (status := running.wait(_TIMEOUT)) == 0:
            return ""
        said = project.last_lines(mirror.top, running.output())
    if status is None:
        return f"The build took over {_TIMEOUT} s.\n{said}".strip()
    return said or f"The build ended with status {status}."
