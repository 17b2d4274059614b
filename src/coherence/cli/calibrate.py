"""`coherence calibrate`: how well `economy` predicts what agents read."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import get_args

import click

from coherence.cli.common import json_option, print_json, project_root
from coherence.cli.each_project import in_each_project
from coherence.cli.progress import ProgressBar
from coherence.model.quoting import counted, one_line
from coherence.structure.cost.calibration import Outcome, Sample, Totals, compare, totals, turns
from coherence.structure.cost.economy import Economy
from coherence.structure.cost.sources import Sources
from coherence.workspace.touches import read_touches

_SHOWN, _MISSED = 10, 5  # Turns, and files.
_NOTHING = (
    "Nothing to compare yet: no agent has changed a file here and then stopped. "
    "The hooks note what is read; `coherence hooks status` shows whether they are installed."
)


@click.command()
@click.option("--session", help="Only this session with its subagents, or this subagent.")
@json_option
@in_each_project
def calibrate(session: str | None, as_json: bool) -> None:
    """Compare what `economy` predicts with what agents did read, for each turn that wrote."""
    root = project_root()
    every = turns(read_touches(root))
    chosen = [turn for turn in every if session in (None, turn.actor.session, turn.actor.id)]
    samples = []
    if chosen:
        written = {path for turn in chosen for path in turn.patch}
        with closing(Sources(root, gone=written)) as sources, ProgressBar() as bar:
            samples = compare(sources, Economy(sources, bar.show), chosen)
    outcomes = {o: totals([s for s in samples if s.outcome == o]) for o in get_args(Outcome)}
    if as_json:
        print_json({"totals": totals(samples), "outcomes": outcomes, "samples": samples})
    else:
        click.echo("\n".join(_describe(samples, outcomes)) if samples else _NOTHING)


def _describe(samples: list[Sample], outcomes: dict[str, Totals]) -> Iterator[str]:
    yield _summary(totals(samples))
    yield from (f"  {name}: {_summary(each)}" for name, each in outcomes.items() if each.samples)
    missed = Counter(path for sample in samples for path in sample.unpredicted)
    if missed:
        yield "\nMost often read without being predicted:"
    for path, count in missed.most_common(_MISSED):
        yield f"  {one_line(path)}: {counted(count, 'turn')}"
    yield "\nLatest turns:"
    for each in reversed(samples[-_SHOWN:]):
        who = f"{one_line(each.agent, 40)} {one_line(each.subagent or each.session, 40)}"
        outcome = f"{each.outcome} ({one_line(each.because)})" if each.because else each.outcome
        yield f"  {each.at[:16]}Z {who} changed {one_line(', '.join(each.patch), 100)}: {outcome}"
        yield (
            f"    {len(each.overlap)} predicted and read, {len(each.unpredicted)} read but not "
            f"predicted, {len(each.unread)} predicted but not read"
        )


def _summary(found: Totals) -> str:
    parts = [counted(found.samples, "turn")]
    if found.coverage is not None:
        parts.append(f"{found.coverage:.0%} of reads were predicted")
    if found.coverage_beyond_patch is not None:
        parts[-1] += f" ({found.coverage_beyond_patch:.0%} beyond the changed files)"
    return "; ".join([*parts, f"{found.unread_per_sample:.1f} predicted files a turn went unread."])
