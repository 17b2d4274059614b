"""`coherence run --status`: where each invariant stood when it was last checked."""

from pathlib import Path

import click

from coherence.cli.common import print_json
from coherence.cli.query_common import read_specs
from coherence.cli.run_output import label, label_of
from coherence.journal.runs import Verdict
from coherence.model.quoting import one_line
from coherence.oracles.renames import history_of
from coherence.oracles.standing import latest_now
from coherence.spec.select import select
from coherence.spec.states import is_green, lacks, refutation_note, state_of


def print_status(root: Path, names: tuple[str, ...], as_json: bool) -> int:
    """Returns the exit status."""
    specs = read_specs(root)
    history = history_of(root, specs.invariants)
    latest = latest_now(root, specs.invariants, history)
    entries = {key: recorded.entry for key, recorded in latest.items()}
    invariants = select(specs.invariants, names)
    rows, holds = [], True
    for invariant in invariants:
        keys = [(invariant.component, invariant.name, form) for form in invariant.forms]
        records = [latest[key] for key in keys if key in latest]
        holds &= all(is_green(record.entry) for record in records)
        state, owed = state_of(invariant, entries), lacks(invariant, entries)
        rows.append(
            {
                "component": invariant.component,
                "name": invariant.name,
                "state": state,
                "lacks": owed,
                "latest": records,
            }
        )
        if not as_json:
            worst = (r.entry for r in records if not is_green(r.entry))
            first = next(worst, records[0].entry if records else None)
            verdict = label_of(first) if first else label(Verdict.NOT_RUN)
            standing = f"{state}, lacks {', '.join(owed)}" if owed else state
            click.echo(f"{verdict}  {one_line(invariant.address)} ({standing})")
            for record in records:
                click.echo(f"  {one_line(record.at)}: {one_line(record.entry.reason)}")
                if note := refutation_note(record.entry):
                    click.echo(f"  {note}")
                for place in record.entry.bypasses:
                    click.echo(f"  {one_line(place.file)}:{place.line}: {one_line(place.symbol)}")
    if as_json:
        print_json({"invariants": rows, "damage": history.damage})
    elif not rows:
        click.echo("No invariant is declared.")
    for problem in () if as_json else history.damage:
        click.echo(problem)
    return int(not holds)
