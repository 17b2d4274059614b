"""The map of the files as they are now. As a program, it builds a project's index."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from threading import Thread

from msgspec.structs import replace

from coherence.enforcement.project import Project
from coherence.journal.boundary import Boundary
from coherence.memory.repo_map.index import building, level_index
from coherence.memory.repo_map.ranking import Ranked, rank

SYMBOLS = 50


def full_map(root: Path, focus: Sequence[Boundary] = (), limit: int = SYMBOLS) -> list[Ranked]:
    """Waits for as long as it takes."""
    with building(root, wait=True), closing(Project(root)) as project:
        project.refresh()
        return _ranked(project, focus, limit, patient=True) or []


def quick_map(project: Project, focus: Sequence[Boundary]) -> list[Ranked] | None:
    """None if too much has changed to wait for. Another process then catches up."""
    project.refresh()
    kept, state = project.derived(_last, lambda _: False), (project.search.code_changes, *focus)
    if state not in kept:
        if (ranked := _ranked(project, focus, SYMBOLS, patient=False)) is None:
            _build_apart(project.root)
            return None
        kept.clear()
        kept[state] = ranked
    return kept[state]


def _last(project: Project) -> dict[object, list[Ranked]]:
    return {}


def _ranked(
    project: Project, focus: Sequence[Boundary], limit: int, patient: bool
) -> list[Ranked] | None:
    if (index := level_index(project, patient)) is None:
        return None
    to_own = project.extent.to_own
    mapped = (path for path, file in index.files.items() if file.skeleton) if focus else ()
    near = {path for path in mapped if any(each.holds(to_own(path)) for each in focus)}
    return [
        each._replace(symbol=replace(each.symbol, path=to_own(each.symbol.path)))
        for each in rank(index, near, limit)
    ]


def _build_apart(root: Path) -> None:
    """It stays in this process group, so that stopping the daemon ends it."""
    nothing = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__, str(root)]
    builder = subprocess.Popen(command, cwd="/", stdin=nothing, stdout=nothing, stderr=nothing)
    Thread(target=builder.wait, daemon=True).start()


def _build(root: Path) -> None:
    os.nice(10)
    with building(root, wait=False) as is_needed:
        if is_needed:
            with closing(Project(root)) as project:
                project.refresh()
                level_index(project, patient=True)


if __name__ == "__main__":
    _build(Path(sys.argv[1]))
