"""Gives each component an ID and writes the design-system section, as one verified edit."""

from collections.abc import Mapping

from msgspec import Struct

from coherence.edits import upkeep
from coherence.edits.app.read import read_app
from coherence.edits.begin import Progress, new_edit, open_edit, refuse_if_unfinished
from coherence.edits.changes import Timeline
from coherence.edits.design_system.labelling import with_ids
from coherence.edits.design_system.previews import preview_of
from coherence.edits.design_system.section import section_url, wiring
from coherence.edits.model import Edit, Report
from coherence.edits.rollback import rollback
from coherence.edits.standing import Check
from coherence.edits.store import Store
from coherence.edits.terms import Terms
from coherence.edits.verify import verify_final
from coherence.model.problems import CoherenceError
from coherence.model.quoting import one_line
from coherence.workspace.past import Version, version_at
from coherence.workspace.snapshots import version_of


class Synced(Struct, frozen=True, rename="camel"):
    in_sync: bool  # It was already, and nothing was written.
    url: str
    assigned: dict[str, str]  # Names by ID.
    without_preview: list[str]
    report: Report | None = None
    unrestorable: dict[str, str] = {}  # What the rollback of a failed one had to leave.


def sync(store: Store, terms: Terms, check: Check, renders: bool, doing: Progress) -> Synced:
    """An edit that fails, or cannot be verified, is rolled back."""
    refuse_if_unfinished(store)
    root, settings = store.root, terms.settings
    app = read_app(root, settings)
    labelled, assigned = with_ids(root, app, upkeep.highest_id(store, app) + 1)
    bare = (each for each in app.components if not each.preview)
    lacking = sorted({each.file for each in bare if isinstance(preview_of(root, app, each), str)})
    if not (labelled or wiring(root, app) or upkeep.stale_section(root, app)):
        return Synced(True, section_url(app), {}, lacking)
    edit = new_edit(store, terms, app, "Bring the design system up to date", "design-system")
    edit.free_ids, edit.baseline.has_section = (), True
    open_edit(store, edit, app, check, doing)
    try:
        _rewrite(store, edit, labelled)
        _rewrite(store, edit, wiring(root, read_app(root, settings)))
        report = verify_final(store, edit, terms, check, renders, doing)
    finally:
        left = rollback(store, edit.id, force=False).unrestorable if edit.status == "open" else {}
    return Synced(False, section_url(app), assigned if report.ok else {}, lacking, report, left)


def _rewrite(store: Store, edit: Edit, files: Mapping[str, bytes]) -> None:
    """These are the user's files, who may go on working while the baseline is built."""
    timeline = Timeline(store.root, edit.past)
    for path in files:
        expected = edit.written.get(path) or timeline.earlier(path).version
        if expected and version_at(store.root / path).hash != expected.hash:
            raise CoherenceError(
                f"{one_line(path)} changed while the baseline was built, so nothing was synced. "
                "Run it again once the files are at rest."
            )
    edit.written |= {path: Version(version_of(content)) for path, content in files.items()}
    store.save(edit)
    upkeep.write_within(store, edit, files)
