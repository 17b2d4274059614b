"""`coherence mass`: the code that no enforcement reaches."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cache

import click
from msgspec import to_builtins

from coherence.cli.common import json_option, print_json, project_root
from coherence.cli.each_project import in_each_project
from coherence.cli.progress import ProgressBar
from coherence.cli.query_common import check_now, problems_note
from coherence.journal.runs import Verdict
from coherence.model.quoting import counted, one_line
from coherence.structure.cost.mass import Amount, FolderMass, Mass, weigh
from coherence.structure.cost.observations import Observation, read_observations
from coherence.structure.cost.sizes import read_sizes
from coherence.structure.cost.sources import Sources

_COMPONENTS, _PLACES = 30, 8  # Shown.


@click.command()
@json_option
@in_each_project
def mass(as_json: bool) -> None:
    """Show how much of each component's code no enforcement reaches. It never fails a build."""
    root = project_root()
    with closing(Sources(root)) as sources, ExitStack() as stack:
        # The bar's thread must start after the workers that measure have been forked.
        bar = cache(lambda: stack.enter_context(ProgressBar()))
        sizes, unreadable = read_sizes(sources, lambda *progress: bar().show(*progress))
        bar().show("Checking the rules")
        invariants = sources.specs.invariants
        entries = check_now(root, [each for each in invariants if each.chokepoint]).entries.values()
        observed = read_observations(root, invariants)
        found = weigh(sources, sizes, entries, observed)
    unknown = {f"{e.component}/{e.name}": e.reason for e in entries if e.verdict is Verdict.NOT_RUN}
    unknown |= {each.invariant: _why_unknown(each) for each in observed if not each.counts}
    if as_json:
        notes = {"reachUnknown": unknown, "unreadable": unreadable}
        return print_json(to_builtins(found) | notes | {"problems": sources.specs.problems})
    lines = [*_describe(found)]
    lines += _some("Not counted, since their reach is unknown:", _pairs(unknown))
    lines += _some("Left out, since they could not be read:", _pairs(unreadable))
    if any(each.standing in ("never", "stale") for each in observed):
        lines.append("Next: run `coherence run --observe`, so that what the tests run counts.")
    return click.echo("\n".join([*lines, *problems_note(sources.specs)]))


def _why_unknown(observation: Observation) -> str:
    return observation.reason or "Its test failed when it was observed."


def _describe(found: Mass) -> Iterator[str]:
    total, left = found.total, found.unreached
    if not total.files:
        yield "There is no Python, TypeScript or JavaScript code here, apart from any tests."
        return
    # Rounded down, so that 100% means all of it.
    share = left.lines * 100 // max(total.lines, 1)
    yield f"No enforcement reaches {left.lines:,} of {total.lines:,} lines ({share}%).\n"
    heading = "Component", "Unreached lines", "Files", "Symbols", "Test lines"
    rows = [heading, *map(_row, found.components[:_COMPONENTS])]
    widths = [max(len(row[column]) for row in rows) for column in range(len(heading))]
    for name, *cells in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
    if rest := found.components[_COMPONENTS:]:
        yield f"and {len(rest):,} more; --json lists them"
    files = [
        f"{one_line(each.path)}: {_of(each.unreached.lines, each.total.lines)} lines"
        for each in found.files
        if each.unreached.lines
    ]
    yield from _some("Files with the most unreached code:", files)
    folders = [f"{one_line(each.folder)}: {_size(each.total)}" for each in found.without_spec]
    yield from _some("Folders of three or more code files with no spec of their own:", folders)


def _row(each: FolderMass) -> tuple[str, ...]:
    total, left = each.total, each.unreached
    return (
        one_line(each.folder, 60) + ("" if each.spec else " (no spec)"),
        *map(
            _of, (left.lines, left.files, left.symbols), (total.lines, total.files, total.symbols)
        ),
        f"{each.tests.lines:,}",
    )


def _of(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,}"


def _size(amount: Amount) -> str:
    return f"{counted(amount.files, 'file')}, {amount.lines:,} lines"


def _pairs(reasons: dict[str, str]) -> list[str]:
    return [f"{one_line(name)}: {one_line(reason)}" for name, reason in reasons.items()]


def _some(heading: str, lines: Sequence[str]) -> list[str]:
    more = [f"and {len(lines) - _PLACES:,} more; --json lists them"] if lines[_PLACES:] else []
    return [f"\n{heading}", *(f"  {line}" for line in (*lines[:_PLACES], *more))] if lines else []
