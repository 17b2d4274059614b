"""One look for weakenings, against the base and whatever this machine remembers."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial

from msgspec.structs import replace

from coherence.enforcement.project import Project
from coherence.journal.index import Index
from coherence.model.problems import UnavailableError
from coherence.model.weakenings import Weakened, Weakening
from coherence.weakening import records
from coherence.weakening.comparison import Comparison
from coherence.weakening.find import compare, judged, present_rules
from coherence.weakening.memory import Held, read_held
from coherence.weakening.rules import Rules, rules_at
from coherence.workspace.base import (
    Base,
    Commit,
    NoHistoryError,
    Refs,
    commit_of,
    resolve_base,
)

Rewritten = Callable[[Commit], Iterable[Weakening]]


class Survey:
    def __init__(
        self,
        project: Project,
        journal: Index,
        patient: bool,
        rewritten: Rewritten = records.rewritten,
    ) -> None:
        self.present = present_rules(project)
        self.found: list[Weakening] = []
        self.earlier: dict[str, Rules] = {}  # By id, the rules that each one weakened.
        self.rests_on_code = False
        self._project, self._journal = project, journal
        self._patient, self._rewritten = patient, rewritten

    def against(self, before: Rules, wanted: Callable[[Weakening], bool] = bool) -> None:
        comparison = Comparison(self._project, before, self.present, self._patient)
        rewritten = self._rewritten(comparison.commit) if comparison.commit else ()
        for weakening in filter(wanted, [*compare(comparison, self._journal), *rewritten]):
            self.found.append(weakening)
            self.earlier.setdefault(weakening.id, before)
        self.rests_on_code |= comparison.rests_on_code

    def against_all(self, base: Base | None, held: Held) -> None:
        if base:
            self.against(rules_at(self._project.root, base.commit))
        for rules, subjects in held.earlier:
            self.against_remembered(rules, partial(_is_about, subjects))

    def against_remembered(self, rules: Rules, wanted: Callable[[Weakening], bool]) -> None:
        try:
            self.against(rules, wanted)
        except UnavailableError:
            if commit_of(self._project.root, rules.commit):
                raise
            self.against(replace(rules, commit=""), wanted)  # Git has pruned it.

    def judged(self, forged: Iterable[str]) -> list[Weakening]:
        return judged(self._project, self.found, self._journal, set(forged))


def _is_about(subjects: set[str], weakening: Weakening) -> bool:
    return weakening.subject in subjects


def find_base(project: Project, given: str | None) -> tuple[Base | None, str]:
    """The base, or why there is none. A project without a commit has no need of one."""
    try:
        return resolve_base(project.root, given), ""
    except UnavailableError as error:
        return None, "" if isinstance(error, NoHistoryError) and given is None else str(error)


def open_weakenings(project: Project, given: str | None) -> Weakened:
    """The project must have been refreshed. Writes nothing."""
    base, obstacle = find_base(project, given)
    held = read_held(project.root, Refs(project.root).branch())
    with closing(Index(project.root)) as journal:
        survey = Survey(project, journal, patient=True)
        survey.against_all(base, held)
        is_off = project.config.features.weakening == "off"
        found = tuple(survey.judged(held.forged))
    return Weakened(found, "" if is_off and given is None else obstacle)


def with_registry(own: Project, top: Project, given: str | None) -> Weakened:
    """An adopted folder's, and those of the settings and hooks that its registry holds for it."""
    inner = open_weakenings(own, given)
    if top is own:
        return inner
    top.refresh()
    back = os.path.relpath(top.root, own.root)
    outer = (replace(w, file=f"{back}/{w.file}") for w in open_weakenings(top, given).found)
    return Weakened((*outer, *inner.found), inner.obstacle)
