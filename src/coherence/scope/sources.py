"""What the views share, kept current. One thread uses it."""

import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from coherence.audit.log import read_head
from coherence.edits.store import edit_news
from coherence.enforcement.project import Project
from coherence.enforcement.report import Request, Result
from coherence.journal.index import Index
from coherence.journal.shards import list_shards
from coherence.oracles.renames import history_of
from coherence.oracles.standing import latest_now
from coherence.scope.readers import Readers
from coherence.scope.surveyor import Surveyor
from coherence.spec.model import Invariant
from coherence.spec.status import Status, status_of
from coherence.structure.atlas import Atlas
from coherence.structure.gaps import GAPS, accepted_gaps
from coherence.structure.model import Map, Progress
from coherence.structure.model import View as Folding
from coherence.tasks.news import task_news
from coherence.workspace.base import Refs
from coherence.workspace.folders import repository_key, state_home
from coherence.workspace.root import RECORDS_FOLDER

_REDRAW_SECONDS = 1.5  # While the map is being refined. A picture that keeps moving is unreadable.


class Sources:
    """It checks in its own process, so that an open page never makes a hook wait."""

    def __init__(self, root: Path, watch: bool, report: Callable[[Progress], None]) -> None:
        self.root, self.is_live, self._report = root, watch, report
        self.readers, self.surveyor = Readers(root), Surveyor(root)
        self.runs_folder = f"{root}/{RECORDS_FOLDER}/runs"
        self.project, self.journal = Project(root), Index(root, watch)
        if watch:
            self.project.watch()
        self.is_settled = True  # False: an edit's farther effects are still to be checked.
        self._atlas: Atlas | None = None
        self._maps: dict[Folding, Map] = {}
        self._refs = Refs(root)
        self._seen: object = None
        self._log = state_home() / repository_key(root)
        self._logged = read_head(self._log), task_news(root), edit_news(root)
        self._was_checked = self._is_refined = False
        self._redrawn = 0.0

    def close(self) -> None:
        self.surveyor.close()
        if self._atlas:
            self._atlas.close()
        self.journal.close()
        self.project.close()

    def refresh(self) -> bool:
        """Whether any answer may have changed."""
        project = self.project
        project.refresh()
        self.journal.refresh()
        redrawn = self._atlas.refresh() if self._atlas else ()
        seen = (
            *(project.search.tree.mark, project.search.code_changes, project.specs, project.config),
            *(self.journal.version, list_shards(self.runs_folder), self._refs.state(None)),
        )
        logged, self._logged = (
            self._logged,
            (read_head(self._log), task_news(self.root), edit_news(self.root)),
        )
        if seen == self._seen and not redrawn:  # No verdict is affected.
            return self.surveyor.collect() or self.readers.has_changed() or logged != self._logged
        self._seen, self._is_refined = seen, False
        self._forget()
        return True

    @property
    def has_work(self) -> bool:
        return not self.is_settled or bool(self._atlas and not self._is_refined)

    def work(self) -> bool:
        """Does one step of what is left. True if the page should ask again."""
        if not self.is_settled:
            return self._settle()
        self._is_refined = True  # Should the step fail, it is not tried before the next edit.
        self._is_refined = not self.atlas.refine(0.05)
        if not self._is_refined and time.monotonic() < self._redrawn + _REDRAW_SECONDS:
            return False
        self._maps.clear()
        self._redrawn = time.monotonic()
        return True

    def _settle(self) -> bool:
        """In small steps, so that the next edit does not wait for this one's farther effects."""
        self._report(Progress("Checking the last edit"))
        if self.project.work_ahead() and not self.project.is_complete:
            return False
        self.is_settled = True
        self._forget()
        return True

    @cached_property
    def results(self) -> dict[tuple[str, str, str], Result]:
        """Of the rules that are checked against the code. Tests are never run from here."""
        if not self._was_checked:
            self._report(Progress("Checking invariants"))
        found = self.project.check(patient=False) if self._was_checked else []
        self.is_settled = not self._was_checked or self.project.is_complete
        if self.is_settled:
            found = list(self.project.run(Request()).results)
        self._was_checked = True
        return {(r.entry.component, r.entry.name, r.entry.form): r for r in found}

    @cached_property
    def statuses(self) -> dict[Invariant, Status]:
        fresh = {key: result.entry for key, result in self.results.items()}
        invariants = self.project.specs.invariants
        oracles = [each for each in invariants if each.via]
        recorded = latest_now(self.root, oracles, history_of(self.root, oracles)) if oracles else {}
        return {each: status_of(each, fresh, recorded) for each in invariants}

    @property
    def atlas(self) -> Atlas:
        if self._atlas is None:
            self._atlas = Atlas(self.root, self.is_live, self._report)
            self._atlas.refresh()
        return self._atlas

    def map(self, folding: Folding) -> Map:
        if folding not in self._maps:
            accepted = accepted_gaps(self.journal.answers(GAPS.topic))
            self._maps[folding] = self.atlas.map(folding, self.statuses.values(), accepted)
            self._redrawn = time.monotonic()
        return self._maps[folding]

    def _forget(self) -> None:
        self._maps.clear()
        for name in ("results", "statuses"):
            vars(self).pop(name, None)
