"""Every use of a chokepoint, however many files name it."""

from collections.abc import Collection

from msgspec.structs import replace

from coherence.code.carriers import with_carriers
from coherence.code.language import Language
from coherence.code.references import References
from coherence.code.symbols import Symbols
from coherence.code.targets import Reference
from coherence.enforcement.anchors import Anchor, Unresolved, resolve
from coherence.enforcement.classify import Standing
from coherence.enforcement.grading import site_of, unreadable_in
from coherence.enforcement.project import Project
from coherence.enforcement.report import Callers, Report
from coherence.model.problems import UnavailableError
from coherence.spec.model import Invariant, Thing
from coherence.workspace.registry import is_within


class _Searches(dict[Language, References]):
    """Of their own, or every later edit would pay to keep these answers current."""

    def __init__(self, project: Project, places: Collection[str]) -> None:
        self._project, self._places = project, places

    def __missing__(self, language: Language) -> References:
        corpus, within = self._project.code.of(language).corpus, None
        if "." not in self._places:
            folders = list(map(self._project.extent.to_searched, self._places))
            asked = [
                path
                for path, source in corpus.sources.items()
                if any(is_within(path, each) for each in folders) or language.is_global(source.text)
            ]
            symbols = Symbols(self._project.search.modules)
            within = with_carriers(asked, symbols, corpus.graph) & corpus.sources.keys()
        return self.setdefault(language, References(corpus, within))


def with_callers(project: Project, report: Report, places: Collection[str]) -> Report:
    """Call it straight after the run that gave the report. Only uses in `places` are sure."""
    search = _Searches(project, places)
    checked = {result.address for result in report.results}
    callers = [
        _callers(project, rule, door, search)
        for rule in project.rules
        if rule.chokepoint and rule.address in checked
        for door in rule.chokepoint.doors
    ]
    return replace(report, callers=tuple(callers))


def _callers(project: Project, rule: Invariant, door: Thing, search: _Searches) -> Callers:
    test_folders = project.config.test_folders
    anchor = resolve(project.code, door, rule.component, test_folders, project.extent)
    if isinstance(anchor, Unresolved):
        return Callers(rule.address, door.text, obstacle=anchor.reason)
    path = project.extent.to_own(anchor.target.path)
    try:
        references = _outside(project, anchor, search)
    except UnavailableError as error:
        return Callers(rule.address, door.text, path, obstacle=str(error))
    sites = {r: site_of(r, Standing.RELIANCE, "chokepoint", test_folders) for r in references}
    confirmed = dict.fromkeys(site for r, site in sites.items() if r.confirmed)
    possible = dict.fromkeys(site for site in sites.values() if site not in confirmed)
    obstacles = (unreadable_in(project.code.of(language).corpus) for language in anchor.languages)
    obstacle = next(filter(None, obstacles), "")
    place = rule.address, door.text, path
    return Callers(*place, tuple(confirmed), tuple(possible), obstacle)


def _outside(project: Project, anchor: Anchor, search: _Searches) -> list[Reference]:
    target, found = anchor.target, []
    for language in anchor.languages:
        found += search[language].find([target], patient=True)[target]
    outside = sorted(r for r in found if not target.holds(r.path, r.owner))
    return project.extent.own_references(outside)
