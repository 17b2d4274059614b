"""Reviews the working tree against a base: one project, or every folder of a registry."""

import posixpath
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from coherence.code.typescript import toolchain
from coherence.enforcement.report import Report
from coherence.model.problems import UnavailableError
from coherence.review.comparison import Comparison
from coherence.review.model import NOT_RUN, Item, Review, Section
from coherence.review.past import check_copy, copy_at, differences
from coherence.review.sections import SECTIONS
from coherence.spec.model import Specs
from coherence.workspace.base import Base, NoHistoryError, resolve_base
from coherence.workspace.git import git, is_repository
from coherence.workspace.registry import top_of
from coherence.workspace.roots import adopted_folders, registry_problems

Check = Callable[[Path], Report]
ReadSpecs = Callable[[Path], Specs]


def review_branch(root: Path, given: str | None, check: Check, read: ReadSpecs) -> Review:
    """`check` and `read` give a project's results and specs as they are now."""
    items: dict[str, list[Item]] = {row.key: [] for row in SECTIONS}
    name, commit = given or "the default branch", None
    try:
        base = _base(root, given)
        name, commit = base.name, base.commit
        for folder, comparison in _compare(root, base, check, read):
            for row in SECTIONS:
                items[row.key] += (_within(folder, item) for item in row.read(comparison))
    except UnavailableError as error:
        items[NOT_RUN].append(Item(message=str(error), fails=True))
    for problem in registry_problems(root) if adopted_folders(root) else ():
        message = f"{problem.message} {problem.fix}"
        items[NOT_RUN].append(
            Item(message=message, fails=True, file=problem.file, line=problem.line)
        )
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


def _compare(
    root: Path, base: Base, check: Check, read: ReadSpecs
) -> Iterator[tuple[str, Comparison]]:
    top, folders = top_of(root), adopted_folders(root) or (".",)
    with ExitStack() as stack:
        # Today's code is checked while the base is copied and checked.
        pool = stack.enter_context(ThreadPoolExecutor(1))
        reports = {folder: pool.submit(check, root / folder) for folder in folders}
        changed = differences(top, base.commit)
        copy = stack.enter_context(copy_at(top, base.commit, changed)) if changed else None
        for folder, report in reports.items():
            own = root / folder
            invariants = read(own).invariants
            rules = [invariant for invariant in invariants if invariant.chokepoint]
            past = check_copy(copy, top, own, rules) if copy else None
            now = report.result()
            reasons = {result.entry.reason for result in past.results.values()} if past else ()
            if copy and toolchain.MISSING in reasons:  # Today's check has fetched it by now.
                past = check_copy(copy, top, own, rules)
            yield folder, Comparison(own, base, invariants, now, past)


def _within(folder: str, item: Item) -> Item:
    return replace(item, file=posixpath.normpath(f"{folder}/{item.file}")) if item.file else item
