"""Draws a project's map in the test's own process."""

from contextlib import closing

from coherence.enforcement.project import Project as Checker
from coherence.enforcement.report import Request
from coherence.spec.status import status_of
from coherence.structure.atlas import Atlas


def refined(atlas, confirm=True):
    atlas.refresh()
    while atlas.refine(5, confirm):
        pass
    return atlas


def statuses(project):
    with closing(Checker(project.root)) as checker:
        report = checker.run(Request())
        assert report.problems == ()
        entries = {(r.entry.component, r.entry.name, r.entry.form): r.entry for r in report.results}
        return [status_of(each, entries, {}) for each in checker.specs.invariants]


def drawn(project, view=None, confirm=True):
    with closing(Atlas(project.root)) as atlas:
        return refined(atlas, confirm).map(view, statuses(project))


def folders(found):
    return sorted(component.folder for component in found.components)


def interfaces(found):
    return {(each.source, each.target): (each.sites, each.resolved) for each in found.interfaces}


def entrances(found):
    return {entrance.name: entrance for entrance in found.entrances}
