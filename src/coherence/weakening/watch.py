"""Keeps a project's open weakenings current, and looks again only when a rule may have changed."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from coherence.code.codebase import is_code
from coherence.enforcement.classify import is_test_path
from coherence.enforcement.project import Project
from coherence.journal.index import Index
from coherence.journal.records import Approval
from coherence.lexicon.load import lexicon_path
from coherence.model.weakenings import Weakening
from coherence.weakening import records
from coherence.weakening.comparison import line_sums
from coherence.weakening.find import OWN_FEATURE
from coherence.weakening.hooks import companions, settings_files
from coherence.weakening.memory import LastLook, Memory, Sighting, read_held
from coherence.weakening.rules import HOOK_TEXTS, Rules, rules_at
from coherence.weakening.settings import LEVELS
from coherence.weakening.survey import Survey, find_base
from coherence.workspace.base import Base, Refs, at_commit, commit_of
from coherence.workspace.config import Level
from coherence.workspace.git import common_folder
from coherence.workspace.registry import top_of
from coherence.workspace.state import State
from coherence.workspace.tree import signature


class Call(NamedTuple):
    """The agent's tool call that has just ended."""

    names: Callable[[str], bool]  # Whether it wrote or spelled a path from the root.
    brings: bool  # It had git bring files in.
    touches_records: bool


class Watch:
    def __init__(self, project: Project, state: State) -> None:
        self.open: list[Weakening] = []  # Those that no person has approved.
        self.sightings: dict[str, Sighting] = {}
        self.level: Level = "enforce"
        self.obstacle = ""
        self._project, self._state, self._root = project, state, project.root
        self._memory, self._refs = Memory(self._root, state), Refs(self._root)
        # These lie outside the project's tree, or may.
        self._paths = [f"{folder}/{name}" for _, folder, name in settings_files(top_of(self._root))]
        self._paths += (f"{top_of(self._root)}/{name}" for name in companions())
        self._paths.append(f"{self._root}/{HOOK_TEXTS}")
        self._exclude = f"{common_folder(self._root) or self._root}/info/exclude"
        self._base: Base | None = None
        self._head = ""
        self._refs_seen: object = ()
        self._exclude_seen = signature(self._exclude)
        self._seen: object = None
        self._bypasses: list[tuple[str, str]] = []
        self._has_oracles = False
        self._mark, self._rests_on_code, self._journal_version = 0, False, -1
        self._rewritten = lru_cache(lambda commit: list(records.rewritten(commit)))

    def look(self, journal: Index, call: Call | None = None, thorough: bool = False) -> None:
        """The project must have been refreshed."""
        project = self._project
        if (refs := self._refs.state(self._base)) != self._refs_seen:
            known = self._base and self._base.ref
            self._base, self.obstacle = find_base(project, None)
            self._head = commit_of(self._root, "HEAD") if self._base or self.obstacle else ""
            is_same = known == (self._base and self._base.ref)
            self._refs_seen = refs if is_same else self._refs.state(self._base)
        if (exclude := signature(self._exclude)) != self._exclude_seen:
            self._exclude_seen, thorough = exclude, True
            project.refresh(thorough=True)
        forced = thorough or bool(call and call.touches_records)
        if forced or journal.version != self._journal_version:
            self._rewritten.cache_clear()
        version, bypasses = self._memory.own_bypasses()
        paths = [*self._paths, f"{self._root}/{lexicon_path(project.config)}"]
        seen = (
            *(self._base, self._head, self._refs.branch(), project.specs, project.config),
            *(list(map(signature, paths)), journal.version, version),
        )
        if self._took_in_changes() or forced or seen != self._seen:
            self._seen = None  # Until the look has succeeded.
            self._survey(journal, call, thorough, bypasses)
            self._seen, self._journal_version = seen, journal.version
        elif bypasses != self._bypasses and (last := self._memory.last_look()):
            self._memory.keep_look(replace(last, rules=self._at_stake(last.rules, bypasses)))
        self._bypasses = bypasses

    def credit(self, actor: str, weakening: Weakening) -> None:
        self._memory.credit(actor, weakening.id)
        self.sightings[weakening.id] = self.sightings[weakening.id]._replace(owner=actor)

    def _took_in_changes(self) -> bool:
        """Whether a file that bears on a rule has changed. Specs and the config are seen apart."""
        tree = self._project.search.tree
        mark, self._mark = self._mark, tree.mark
        if mark == tree.mark or self._seen is None:
            return False
        return any(map(is_code, tree.deleted_since(mark))) or any(
            path.endswith(".gitignore")
            or (is_code(path) and (self._rests_on_code or self._is_telling_test(path)))
            for path in (*tree.changed_since(mark), *tree.deleted_since(mark))
        )

    def _is_telling_test(self, path: str) -> bool:
        """It may hold an oracle, or be another file under a test's name."""
        if not is_test_path(path, self._project.config.test_folders):
            return False
        old = at_commit(self._root, self._base.commit).files if self._base else ()
        return self._has_oracles or self._project.extent.to_own(path) not in old

    def _survey(
        self, journal: Index, call: Call | None, thorough: bool, bypasses: list[tuple[str, str]]
    ) -> None:
        branch, last = self._refs.branch(), self._memory.last_look()
        held = read_held(self._root, branch, self._state)
        survey = Survey(self._project, journal, thorough, self._rewritten)
        survey.against_all(self._base, held)
        approvals = journal.standing(Approval)
        if call and last:
            self._against_last(survey, last, call)
            held.forged.update(a.id for a in approvals if self._is_forged(a, last, call))
        self.open = [each for each in survey.judged(held.forged) if not each.approved]
        earlier = {} if call and call.brings else survey.earlier
        self.sightings = self._memory.settle(branch, self.open, earlier)
        self._rests_on_code = survey.rests_on_code
        self._has_oracles = any(rule.via for rule in survey.present.invariants)
        turned_down = (survey.earlier[w.id].config for w in self.open if w.subject == OWN_FEATURE)
        levels = (config.features.weakening for config in (self._project.config, *turned_down))
        self.level = max(levels, key=LEVELS.index)
        base = self._base.commit if self._base else ""
        at_stake, known = (
            self._at_stake(survey.present, bypasses),
            frozenset(a.id for a in approvals),
        )
        self._memory.keep_look(LastLook(base, at_stake, known))

    def _against_last(self, survey: Survey, last: LastLook, call: Call) -> None:
        """What the call did that the present base cannot show."""

        def is_news(weakening: Weakening) -> bool:
            told = {(each.kind, each.subject) for each in survey.found}
            is_git = call.brings and not any(map(call.names, (weakening.file, *weakening.causes)))
            return (weakening.kind, weakening.subject) not in told and not is_git

        def is_escape(weakening: Weakening) -> bool:
            at_stake = last.rules.invariants or weakening.kind in ("hooks", "record")
            return bool(at_stake) and is_news(weakening)

        if last.base and self._base and last.base != self._base.commit and not call.brings:
            survey.against_remembered(rules_at(self._root, last.base), is_news)
        survey.against_remembered(last.rules, is_escape)

    def _is_forged(self, approval: Approval, last: LastLook, call: Call) -> bool:
        """A person may approve, or pull, at another terminal while the call runs."""
        if approval.id in last.approvals or self._memory.is_confirmed(approval.weakening):
            return False
        is_from_git = call.brings or last.rules.commit != self._head
        return not is_from_git or call.names(records.file_of(self._root, approval.id))

    def _at_stake(self, present: Rules, bypasses: list[tuple[str, str]]) -> Rules:
        bypassed, paths = {rule for rule, _ in bypasses}, {self._root / f: f for _, f in bypasses}
        return replace(
            present,
            commit=self._head,
            invariants=tuple(rule for rule in self._project.rules if rule.address in bypassed),
            bypassing={f: line_sums(p.read_bytes()) for p, f in paths.items() if p.is_file()},
        )
