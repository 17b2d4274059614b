"""Gives each component an ID and writes the design-system section, as one verified edit."""

from msgspec import Struct

from coherence.edits import upkeep
from coherence.edits.app.read import read_app
from coherence.edits.begin import Progress, new_edit, open_edit, refuse_if_unfinished
from coherence.edits.design_system.labelling import with_ids
from coherence.edits.design_system.section import section_url, wiring
from coherence.edits.model import Report
from coherence.edits.rollback import rollback
from coherence.edits.standing import Check
from coherence.edits.store import Store
from coherence.edits.verify import verify_final
from coherence.workspace.ui_settings import Ui


class Synced(Struct, frozen=True, rename="camel"):
    in_sync: bool  # It was already, and nothing was written.
    url: str
    assigned: dict[str, str]  # Names by ID.
    without_preview: list[str]
    report: Report | None = None


def sync(store: Store, settings: Ui, check: Check, renders: bool, doing: Progress) -> Synced:
    """An edit that fails, or cannot be verified, is rolled back."""
    refuse_if_unfinished(store)
    root = store.root
    app = read_app(root, settings)
    labelled, assigned = with_ids(root, app, upkeep.highest_id(store, app) + 1)
    lacking = [each.file for each in app.components if not each.preview]
    if not (labelled or wiring(root, app) or upkeep.stale_section(root, app)):
        return Synced(True, section_url(app), {}, lacking)
    edit = new_edit(store, settings, app, "Bring the design system up to date", "design-system")
    edit.free_ids, edit.baseline.has_section = (), True
    open_edit(store, edit, app, check, doing)
    try:
        upkeep.write_within(store, edit, labelled)
        upkeep.write_within(store, edit, wiring(root, read_app(root, settings)))
        report = verify_final(store, edit, check, renders, doing)
    finally:
        if edit.status == "open":
            rollback(store, edit.id, force=False)
    return Synced(False, section_url(app), assigned if report.ok else {}, lacking, report)
