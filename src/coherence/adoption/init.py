"""Everything that `coherence init` finds and would do. Start at `Adoption`."""

import os
import posixpath
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

from msgspec import Struct

from coherence.adoption.importing import READERS, Drafts, draft_import, write_drafts
from coherence.adoption.proposals.rules import Proposal, Proposer, Report
from coherence.adoption.scaffold import ROOT_INTENT, Bullet, add_to_spec, scaffold_component
from coherence.adoption.set_up import Change, config_changes, hook_changes
from coherence.adoption.survey import survey
from coherence.code.languages import language_of
from coherence.code.module_graph import ModuleGraph
from coherence.code.symbols import Symbols
from coherence.code.typescript import toolchain
from coherence.enforcement.classify import is_test_path
from coherence.enforcement.project import Project
from coherence.model.problems import InputError, UnavailableError
from coherence.model.quoting import counted, quoted
from coherence.model.spelling import suggest
from coherence.spec.load import load_specs
from coherence.structure.detect.detector import Detector
from coherence.structure.folders import Folders, above
from coherence.structure.model import View
from coherence.workspace.config import load_config
from coherence.workspace.listing import Exclusions, list_files
from coherence.workspace.registry import top_of


class Written(Struct, frozen=True):
    """An accepted rule, where it now stands."""

    id: str
    address: str
    file: str
    line: int
    bypasses: int


class Adoption:
    """Making one reads the project and writes only to the user's cache. Close it."""

    def __init__(self, root: Path, hosts: Collection[str], report: Report) -> None:
        """Without `hosts`, those that are found get hooks."""
        self.root, self.top = root, top_of(root)
        self.notes: list[str] = []  # What could not be done, and why.
        if problems := load_config(root)[1]:
            raise InputError(f"Nothing was written. Mend this first:\n{problems[0]}")
        self.project = project = Project(root)
        project.refresh()
        files, tests = project.tree.followed, project.config.test_folders
        self.survey = survey(root, self.top, project.config, files)
        self.hosts = list(dict.fromkeys(hosts or self.survey.hosts))
        self.imports = dict(self._imports())
        self.changes = [
            *config_changes(root, self.survey.languages),
            *hook_changes(self.top, self.hosts),
            *self._import_changes(),
        ]
        self._fetch_server(report)
        sources = sorted(p for p in files if language_of(p) and not is_test_path(p, tests))
        graph = ModuleGraph(project.tree, persistent=True)
        symbols = Symbols(graph)
        self._proposer = Proposer(project, symbols, sources, report)
        specified = [component.folder for component in project.specs.components]
        self.components = dict(Folders(sources, specified).shown(View()).sizes.most_common())
        report("Looking for entrances", 0, 0)
        self.entrances = Detector(graph, tests).detect().entrances
        graph.save()
        symbols.save()

    def close(self) -> None:
        self.project.close()

    def proposals(self) -> list[Proposal]:
        found = self._proposer.best()
        self.notes += (f"Some rules could not be tried: {why}" for why in self._proposer.obstacles)
        return found

    def chosen(self, ids: Collection[str]) -> list[Proposal]:
        """Raises for an id that names no proposal. One that was accepted before is passed over."""
        found = self._proposer.named(ids)
        known = {*self._proposer.declared, *(proposal.id for proposal in found)}
        for missing in (each for each in ids if each not in known):
            offered = [proposal.id for proposal in self._proposer.best()]
            if self._proposer.obstacles:
                raise UnavailableError(f"Nothing was written. {self._proposer.obstacles[0]}")
            hint = suggest(missing, offered, "`coherence init --dry-run` lists them.")
            raise InputError(f"No proposed rule is {quoted(missing)}. {hint} Nothing was written.")
        return found

    def accept(self, proposal: Proposal) -> Written:
        """It goes in the nearest spec, else in a new one at the root."""
        config = self.project.config
        specs = load_specs(
            self.root, config, list_files(self.root, Exclusions(self.root, config.ignore))
        )
        by_folder = {component.folder: component.file for component in specs.components}
        near = [proposal.path.rstrip("/"), *above(proposal.path.rstrip("/"))]
        folder = next((each for each in near if each in by_folder), ".")
        file = by_folder.get(folder) or scaffold_component(self.root, folder, ROOT_INTENT)
        if problem := next((each for each in specs.problems if each.file == file), None):
            raise InputError(f"{quoted(proposal.id)} was not written. Mend this first:\n{problem}")
        taken = {rule.name for rule in specs.invariants}
        names = (proposal.name, *(f"{proposal.name} {n}" for n in range(2, len(taken) + 2)))
        name = next(each for each in names if each not in taken)
        text = proposal.bullet.replace(proposal.name, name, 1)
        line = add_to_spec(self.root, Bullet(file, text, []))
        return Written(proposal.id, f"{folder}/{name}", file, line, len(proposal.bypasses))

    def _imports(self) -> Iterator[tuple[str, Drafts]]:
        for checker in READERS:
            try:
                if (drafts := draft_import(self.root, checker)).settings:
                    yield checker, drafts
            except InputError as error:
                self.notes.append(f"The rules of {checker} were not read: {error}")

    def _import_changes(self) -> Iterator[Change]:
        claimed: set[str] = set()  # Two checkers may each draft a spec for one folder.
        for checker, drafts in self.imports.items():
            new = [d for d in drafts.specs if not d.exists and d.file not in claimed]
            claimed.update(draft.file for draft in new)
            if left := len(drafts.specs) - len(new):
                self.notes.append(
                    f"Some rules of {checker} belong in {counted(left, 'spec')} that init will "
                    f"not change. `coherence scaffold import {checker}` prints the lines to add."
                )
            if new:
                home = os.path.relpath(self.root, self.top)
                files = tuple(posixpath.normpath(f"{home}/{draft.file}") for draft in new)
                write = partial(write_drafts, self.root, Drafts(drafts.settings, tuple(new), ()))
                yield Change(files, f"the rules that {checker} has today", write)
                self.notes += (f"From {checker}: {note}" for note in drafts.notes)

    def _fetch_server(self, report: Report) -> None:
        if "typescript" in self.survey.languages:
            try:
                toolchain.locate(self.root)
            except UnavailableError:
                report(f"Fetching the TypeScript {toolchain.VERSION} server, once", 0, 0)
                try:
                    toolchain.fetch()
                except UnavailableError as error:
                    self.notes.append(f"TypeScript rules cannot be checked yet. {error}")
