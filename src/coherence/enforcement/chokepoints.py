"""Checks chokepoint invariants, redoing only what a change could affect."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from coherence.code.codebase import Codebase, is_code
from coherence.code.corpus import Changes
from coherence.code.language import Language
from coherence.code.languages import language_of
from coherence.code.targets import Reference, Target
from coherence.enforcement.anchors import Anchor, Unresolved, resolve
from coherence.enforcement.classify import Rule, Standing
from coherence.enforcement.extent import Extent
from coherence.enforcement.grading import grade, lines_of, unchecked, unreadable_in
from coherence.enforcement.refutation import MISSING, REFUSED, Refutation, refute
from coherence.enforcement.report import Line, Result
from coherence.journal.runs import Verdict
from coherence.model.problems import UnavailableError
from coherence.spec.model import Invariant, Thing

# A door's own callers are listed for information. One named in more files than this is skipped.
_MOST_RELYING_FILES = 50
_NONE: list[Reference] = []


class _Plan(NamedTuple):
    invariant: Invariant
    anchor: Anchor
    rule: Rule


class Chokepoints:
    def __init__(self, code: Codebase, test_folders: frozenset[str], extent: Extent) -> None:
        self._code, self._test_folders, self._extent = code, test_folders, extent
        self._anchors: dict[tuple[Thing, str], Anchor | Unresolved] = {}
        self._refutations: dict[tuple[Language, Rule], Refutation] = {}
        self._outdated: set[tuple[Language, Rule]] = set()
        self._results: dict[Invariant, tuple[object, Result]] = {}
        # Whole answers that nothing has changed since, by whether patient and with reliance.
        self._answers: dict[tuple[bool, bool], tuple[list[Invariant], list[Result]]] = {}

    def update(
        self, paths: Collection[str], appeared_or_vanished: Collection[str], changes: list[Changes]
    ) -> None:
        self._answers.clear()
        words = {word for change in changes for word in change.words}
        if any(change.everything for change in changes):
            self._refutations.clear()
        for key, anchor in list(self._anchors.items()):
            thing = key[0]
            if isinstance(anchor, Unresolved):
                is_doubtful = any(map(is_code, paths))
            else:
                is_doubtful = anchor.target.path in paths or (
                    not thing.path and thing.name in words
                )
            name = posixpath.basename(thing.path)
            if is_doubtful or any(name in path for path in appeared_or_vanished):
                del self._anchors[key]
        self._outdated.update(key for key in self._refutations if key[1].protected.path in paths)

    def check(
        self, invariants: Collection[Invariant], patient: bool, reliance: bool = False
    ) -> list[Result]:
        """A result is the same object for as long as nothing behind it changes."""
        asked, known = list(invariants), self._answers.get((patient, reliance))
        if known and known[0] == asked:
            return list(known[1])
        planned = self._plan(invariants)
        plans = [plan for plan in planned if isinstance(plan, _Plan)]
        found: dict[Language, dict[Target, list[Reference]]] = {}
        obstacles: dict[Language, str] = {}
        for language, own in _by_language(plans).items():
            try:
                found[language] = self._search(language, own, patient, reliance)
                obstacles[language] = unreadable_in(self._code.of(language).corpus)
            except UnavailableError as error:
                obstacles[language] = str(error)
        results = [
            self._grade(plan, found, obstacles) if isinstance(plan, _Plan) else plan
            for plan in planned
        ]
        if all(result.entry.verdict is not Verdict.NOT_RUN for result in results) and all(
            language in found and self._code.of(language).is_complete for language in obstacles
        ):
            self._answers[patient, reliance] = asked, list(results)
        return results

    def bypasses_in(
        self, invariants: Collection[Invariant], texts: Mapping[str, str]
    ) -> dict[str, list[Line]]:
        """By invariant, the confirmed bypasses that these files would hold with this text."""
        plans = [plan for plan in self._plan(invariants) if isinstance(plan, _Plan)]
        bypassing: dict[str, list[Reference]] = defaultdict(list)
        searched = {self._extent.to_searched(path): text for path, text in texts.items()}
        for language, own in _by_language(plans).items():
            staged = {p: t.encode() for p, t in searched.items() if language_of(p) is language}
            found = self._code.of(language).in_texts([p.rule.protected for p in own], staged)
            for invariant, _, rule in own:
                standing = self._extent.own_rule(rule).standing
                for ref in self._extent.own_references(found[rule.protected]):
                    if ref.confirmed and standing(ref) is Standing.BYPASS:
                        bypassing[invariant.address].append(ref)
        return {address: list(lines_of(found)) for address, found in bypassing.items()}

    def keep_only(self, invariants: Collection[Invariant]) -> set[Target]:
        """Returns what they search for."""
        self._results = {i: self._results[i] for i in invariants if i in self._results}
        rules = [plan.rule for plan in self._plan(invariants) if isinstance(plan, _Plan)]
        return {thing for rule in rules for thing in (rule.protected, *rule.doors)}

    def _plan(self, invariants: Collection[Invariant]) -> list[_Plan | Result]:
        forms = [invariant.chokepoint for invariant in invariants if invariant.chokepoint]
        things = [thing for form in forms for thing in (form.protects, *form.doors)]
        # Loaded first, since the search would parse again what a spec's names were found in.
        for language in filter(None, {language_of(thing.path) for thing in things if thing.name}):
            self._code.of(language)
        if bare := {thing.name for thing in things if thing.name and not thing.path}:
            for references in self._code.every_language():
                references.corpus.learn(bare)
        return [self._plan_one(invariant) for invariant in invariants]

    def _plan_one(self, invariant: Invariant) -> _Plan | Result:
        form = invariant.chokepoint
        assert form is not None
        anchor = self._anchor(form.protects, invariant.component)
        if isinstance(anchor, Unresolved):
            return unchecked(invariant, Verdict.NOT_RUN, anchor.reason, "not chokeable")
        doors = []
        for thing in form.doors:
            door = self._anchor(thing, invariant.component)
            if isinstance(door, Unresolved):
                return unchecked(invariant, Verdict.FAIL, f"The chokepoint {door.reason}", "broken")
            doors.append(door.target)
        target = anchor.target
        if not target.name:
            target = replace(target, openings=tuple(d for d in doors if target.holds_file(d.path)))
        exempt = tuple(map(self._extent.to_searched, form.exempt))
        return _Plan(invariant, anchor, Rule(target, tuple(doors), exempt, self._test_folders))

    def _anchor(self, thing: Thing, component: str) -> Anchor | Unresolved:
        if (thing, component) not in self._anchors:
            self._anchors[thing, component] = resolve(
                self._code, thing, component, self._test_folders, self._extent
            )
        return self._anchors[thing, component]

    def _search(
        self, language: Language, plans: list[_Plan], patient: bool, reliance: bool
    ) -> dict[Target, list[Reference]]:
        references = self._code.of(language)
        targets = [plan.rule.protected for plan in plans]
        doors = [
            d for p in plans for d in p.rule.doors if reliance and language_of(d.path) is language
        ]
        references.retrying(lambda: references.preload(targets))
        references.learn([*targets, *doors])
        had_missed = self._refute(language, plans, patient)
        doors = [d for d in doors if references.tracker(d).is_named_in_at_most(_MOST_RELYING_FILES)]
        found = references.find([*targets, *doors], patient)
        if had_missed:  # A fake may rest on an export that only the search turns up.
            self._outdated.update(had_missed)
            self._refute(language, plans, patient)
        return found

    def _refute(
        self, language: Language, plans: list[_Plan], patient: bool
    ) -> list[tuple[Language, Rule]]:
        """Returns those that it tried and found vacuous."""
        due = []
        for _, _, rule in plans:
            known = self._refutations.get((language, rule))
            is_outdated = (language, rule) in self._outdated
            if rule.protected.is_local and language.name == "python":
                self._refutations[language, rule] = Refutation(REFUSED)  # No syntax can name it.
            elif known is None or (is_outdated and (patient or known.missed)):
                due.append(rule)
        for rule, refutation in refute(self._code.of(language), set(due)).items() if due else ():
            self._answers.clear()
            self._refutations[language, rule] = refutation
            self._outdated.discard((language, rule))
        return [(language, rule) for rule in due if self._refutations[language, rule].missed]

    def _grade(
        self,
        plan: _Plan,
        found: Mapping[Language, Mapping[Target, list[Reference]]],
        obstacles: Mapping[Language, str],
    ) -> Result:
        invariant, anchor, rule = plan
        obstacle = next(filter(None, (obstacles[language] for language in anchor.languages)), "")
        if not all(language in found for language in anchor.languages):
            return unchecked(invariant, Verdict.NOT_RUN, obstacle)
        references = [found[language][rule.protected] for language in anchor.languages]
        reliance = [of.get(door, _NONE) for of in found.values() for door in rule.doors]
        refutations = [self._refutations[language, rule] for language in anchor.languages]
        refutation = next((r for r in refutations if r.kind == MISSING), refutations[0])
        basis = plan, references, reliance, refutation, obstacle
        if invariant not in self._results or self._results[invariant][0] != basis:
            result = grade(
                invariant,
                anchor,
                self._extent.own_rule(rule),
                self._extent.own_references(_joined(references)),
                refutation,
                obstacle,
                self._extent.own_references(_joined(reliance)),
            )
            if label := self._extent.label:
                result = replace(result, entry=replace(result.entry, searched=label))
            self._results[invariant] = basis, result
        return self._results[invariant][1]


def _by_language(plans: list[_Plan]) -> dict[Language, list[_Plan]]:
    groups = defaultdict(list)
    for plan in plans:
        for language in plan.anchor.languages:
            groups[language].append(plan)
    return groups


def _joined(lists: Iterable[list[Reference]]) -> list[Reference]:
    return [reference for references in lists for reference in references]
