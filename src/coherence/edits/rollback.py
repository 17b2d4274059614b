"""Puts back the files of one edit, and no others."""

from pathlib import Path

from msgspec import Struct

from coherence.edits import upkeep
from coherence.edits.app.ids import ids_in
from coherence.edits.app.read import read_app
from coherence.edits.changes import Timeline, changes_of, mode_of
from coherence.edits.design_system.section import has_section
from coherence.edits.model import Edit
from coherence.edits.store import Store
from coherence.model.problems import CoherenceError, InputError
from coherence.model.quoting import one_line
from coherence.workspace.atomic import drafts_of, replace_file
from coherence.workspace.past import Earlier, Version, restore, version_at, why_not_restorable
from coherence.workspace.root import RECORDS_FOLDER
from coherence.workspace.snapshots import may_be_copied


class RolledBack(Struct, frozen=True):
    edit: str
    request: str
    restored: list[str]
    untouched: list[str]  # Changed meanwhile, but no part of the edit.
    unrestorable: dict[str, str]
    discarded: str | None  # The folder with the restored files as they were just before.


def rollback(store: Store, given: str | None, force: bool) -> RolledBack:
    """If it is cut short, the edit stays `rolling back`, and the next call finishes it."""
    edit, root = _chosen(store, given), store.root
    timeline = Timeline(root, edit.past)
    after = {change.path: change.after for change in edit.changes}
    paths = list(after) if edit.changes else [*edit.declared, *edit.generated]
    was = {path: timeline.earlier(path) for path in paths}
    due = [path for path in paths if not _is_as_before(root, edit, path, was[path])]
    moved = [p for p in due if p in after and not _is_either(root / p, after[p], was[p].version)]
    # Later edits rewrite the section as a matter of course. It is made anew below.
    outdated = [p for p in moved if p in edit.generated and edit.scope != "design-system"]
    if (moved := [path for path in moved if path not in outdated]) and not force:
        lines = [f"  {one_line(path)}" for path in moved]
        advice = "Roll back later edits first. --force discards what was done to these since."
        raise CoherenceError(
            "\n".join([f"Nothing was rolled back. Changed since {edit.id}:", *lines, advice])
        )
    obstacles = {p: why for p in due if (why := why_not_restorable(root, p, was[p], due))}
    if not (edit.changes or force):
        obstacles |= {
            path: "it was changed after Coherence had written it"
            for path in due
            if path in edit.written and version_at(root / path).hash != edit.written[path].hash
        }
    due = [path for path in due if path not in obstacles and path not in outdated]
    used = (id for path in due for id in ids_in(timeline.texts(path)[1]))
    edit.highest_id = max(edit.highest_id, upkeep.highest_among(used))
    kept = store.discarded_folder(edit.id)
    for path in (path for path in due if path in edit.declared or path in edit.written):
        _set_aside(root / path, was[path], kept / path)
    edit.status = "rolling back"
    store.save(edit)
    for draft in (draft for path in paths for draft in drafts_of(root / path)):
        draft.unlink()
    # What the edit added goes first, since it may stand where something was.
    for path in sorted(due, key=lambda path: was[path].content is not None):
        restore(root, path, was[path], edit.modes.get(path))
    if outdated and has_section(app := read_app(root, edit.settings)):
        upkeep.write(root, upkeep.stale_section(root, app))
    others = [] if edit.changes else [c.path for c in changes_of(root, edit) if c.path not in was]
    # What others changed meanwhile stays news to `inventory`.
    edit.status, edit.end = "rolled back", Timeline(root).past if edit.changes else edit.past
    store.save(edit)
    restored = [path for path in due if not path.startswith(f"{RECORDS_FOLDER}/")]
    discarded = str(kept) if kept.exists() else None
    return RolledBack(edit.id, edit.request, restored, others, obstacles, discarded)


def _set_aside(file: Path, was: Earlier, copy: Path) -> None:
    """Someone else may have worked on it too, and git holds none of that."""
    if file.is_file() and not file.is_symlink():
        content = file.read_bytes()
        if content != was.content and may_be_copied(file, content):
            replace_file(copy, content)


def _chosen(store: Store, given: str | None) -> Edit:
    unfinished = store.unfinished()
    edit = store.find(given) if given else unfinished or next(iter(store.latest()), None)
    if edit is None:
        raise InputError("There is no edit to roll back.")
    if edit.status == "rolled back":
        raise InputError(
            f"The edit {edit.id} is rolled back already. Name an earlier one from "
            "`coherence edit list`."
        )
    if unfinished and unfinished.id != edit.id:
        raise InputError(f"The edit {unfinished.id} is unfinished. Verify or roll back that first.")
    return edit


def _is_as_before(root: Path, edit: Edit, path: str, was: Earlier) -> bool:
    file, mode = root / path, edit.modes.get(path)
    return version_at(file) == was.version and (not mode or mode_of(file) == mode)


def _is_either(file: Path, after: Version, before: Version | None) -> bool:
    """A rollback that was cut short may have left the old bytes with the new mode."""
    now = version_at(file)
    return now == after or (before is not None and now.hash == before.hash)
