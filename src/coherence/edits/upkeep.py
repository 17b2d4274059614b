"""What Coherence itself writes as a part of an edit: the design-system section, and its record."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from coherence.edits import records
from coherence.edits.app.ids import number_of
from coherence.edits.app.model import App
from coherence.edits.changes import Timeline
from coherence.edits.design_system.section import HistoryEntry, section
from coherence.edits.model import Edit
from coherence.edits.store import Store
from coherence.journal.folder import IGNORE_FILE, amended_ignore_file
from coherence.model.quoting import one_line
from coherence.workspace.past import Earlier, Version, restore

_HISTORY = 20


def ids_of(app: App) -> dict[str, str]:
    return {each.id: f"{each.file}:{each.name}" for each in app.components if each.id}


def highest_id(store: Store, app: App) -> int:
    recorded = (id for record in records.read_records(store.root) for id in record.ids)
    return max(store.highest_id(), highest_among((*ids_of(app), *recorded)))


def highest_among(ids: Iterable[str]) -> int:
    return max(map(number_of, ids), default=0)


def stale_section(root: Path, app: App, edit: Edit | None = None) -> dict[str, bytes | None]:
    """The section's files that are not as they should be, with `edit` in its history."""
    earlier = [each for each in records.read_records(root) if not edit or each.id != edit.id]
    latest = [*earlier, *([_record(edit, ())] if edit else [])][-_HISTORY:]
    history = [HistoryEntry(each.id, each.request, each.scope, each.files) for each in latest]
    return {
        path: content
        for path, content in section(root, app, history[::-1]).items()
        if _lines(content) != _lines((root / path).read_bytes() if (root / path).exists() else None)
    }


def write_within(store: Store, edit: Edit, files: Mapping[str, bytes | None]) -> None:
    """The edit owns them before they are written, so that a rollback always finds them."""
    if new := [path for path in files if path not in (*edit.declared, *edit.generated)]:
        edit.generated += tuple(new)
        hold(store.root, edit, new)
        store.save(edit)
    write(store.root, files)


def write(root: Path, files: Mapping[str, bytes | None]) -> None:
    for path, content in files.items():
        restore(root, path, Earlier(Version(), content))


def hold(root: Path, edit: Edit, paths: Iterable[str]) -> None:
    """Keeps what a rollback of these needs."""
    timeline = Timeline(root, edit.past)
    for path in paths:
        timeline.hold(path)
        if mode := timeline.mode(path):
            edit.modes[path] = mode


def put_on_record(store: Store, edit: Edit, app: App) -> None:
    """Only in an application that has IDs or the section."""
    ids = {*edit.baseline.ids, *ids_of(app)}
    edit.highest_id = max(edit.highest_id, highest_among(ids))
    if ids or edit.baseline.has_section:
        others = (each for each in records.read_records(store.root) if each.id != edit.id)
        record = _record(edit, tuple(sorted(ids.difference(*(each.ids for each in others)))))
        files = {records.path_of(edit.id): records.as_bytes(record)}
        if (store.root / IGNORE_FILE).exists() and (rules := amended_ignore_file(store.root, True)):
            files[IGNORE_FILE] = rules
        write_within(store, edit, files)


def _record(edit: Edit, ids: tuple[str, ...]) -> records.Record:
    return records.Record(edit.id, edit.at, one_line(edit.request), edit.scope, edit.declared, ids)


def _lines(content: bytes | None) -> list[bytes] | None:
    return None if content is None else content.splitlines()  # Git may have converted their ends.
