"""Reviews the working tree against a base: one project, or every folder of a registry."""

import os
import posixpath
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from msgspec.structs import replace

from coherence.code.typescript import toolchain
from coherence.enforcement.project import Project
from coherence.enforcement.report import Report, Result
from coherence.journal.runs import Instrument
from coherence.model.problems import UnavailableError
from coherence.model.quoting import quoted
from coherence.review.comparison import Comparison
from coherence.review.model import NOT_RUN, Item, Review, Section
from coherence.review.past import check_copy, copy_at, differences
from coherence.review.sections import SECTIONS
from coherence.spec.model import Invariant
from coherence.weakening.rules import rules_at
from coherence.workspace.base import Base, NoHistoryError, resolve_base
from coherence.workspace.git import git, is_repository
from coherence.workspace.registry import address_from_top, top_of
from coherence.workspace.roots import adopted_folders, daemon_and_folder, registry_problems

Check = Callable[[Path], Report]


def review_branch(root: Path, given: str | None, check: Check) -> Review:
    """`check` gives a project's results as they are now."""
    items: dict[str, list[Item]] = {row.key: [] for row in SECTIONS}
    name, commit = given or "the default branch", None
    try:
        base = _base(root, given)
        name, commit = base.name, base.commit
        for folder, comparison in _compare(root, base, check):
            for row in SECTIONS:
                items[row.key] += (_within(folder, item) for item in row.read(comparison))
    except UnavailableError as error:
        items[NOT_RUN].append(Item(message=str(error), fails=True))
    sections = [Section(row.key, row.title, items[row.key], row.is_alert) for row in SECTIONS]
    return Review(name, commit, sections, root.relative_to(top_of(root)).as_posix())


def _base(root: Path, given: str | None) -> Base:
    try:
        return resolve_base(root, given)
    except NoHistoryError:
        if given is not None or not is_repository(root):
            raise
    # Before the first commit, everything is new.
    return Base(git(root, "hash-object", "-t", "tree", "--stdin").decode().strip(), "nothing")


def _compare(root: Path, base: Base, check: Check) -> Iterator[tuple[str, Comparison]]:
    top, folders = top_of(root), adopted_folders(root)
    with ExitStack() as stack:
        # Today's code is checked while the base is copied and checked.
        pool = stack.enter_context(ThreadPoolExecutor(1))
        reports = {folder: pool.submit(check, root / folder) for folder in folders or ["."]}
        changed = differences(top, base.commit)
        copy = stack.enter_context(copy_at(top, base.commit, changed)) if changed else None
        registry = os.path.relpath(daemon_and_folder(root)[0], root)
        for folder in dict.fromkeys((registry, ".", *folders)):
            with closing(Project((root / folder).resolve())) as project:
                project.refresh(thorough=True)
                if folder not in reports:  # A registry has no rules, but it can be weakened.
                    problems = registry_problems(root) if folders else ()
                    report = Report((), tuple(problems), Instrument("none", "none"))
                    yield folder, Comparison(project, base, report, {})
                else:
                    past = _past(project, base, copy, reports[folder])
                    yield folder, Comparison(project, base, reports[folder].result(), past)


def _past(
    project: Project, base: Base, copy: Path | None, report: Future[Report]
) -> dict[Invariant, Result]:
    if copy is None:
        results = {result.address: result for result in report.result().results}
        return {rule: results[rule.address] for rule in project.rules}
    earlier = rules_at(project.root, base.commit).invariants
    rules = list(dict.fromkeys(rule for rule in (*earlier, *project.rules) if rule.is_searched))
    past = check_copy(copy, project.root, rules, project.specs.boundaries) if project.rules else {}
    if any(result.entry.reason == toolchain.MISSING for result in past.values()):
        report.result()  # Today's check fetches the server.
        return check_copy(copy, project.root, rules, project.specs.boundaries)
    return past


def _within(folder: str, item: Item) -> Item:
    if not (item.file or item.invariant) and folder != ".":
        return replace(item, notes=(*item.notes, f"In {quoted(folder)}"))
    return replace(
        item,
        file=item.file and posixpath.normpath(f"{folder}/{item.file}"),
        invariant=item.invariant and address_from_top(folder, item.invariant),
    )
