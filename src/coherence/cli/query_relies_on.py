"""`coherence query relies-on`: what would feel a change to a chokepoint."""

from collections.abc import Iterator
from pathlib import Path

import click
from msgspec import Struct

from coherence.cli import suggestions
from coherence.cli.common import json_option, print_json, project_root
from coherence.cli.query_common import problems_note, read_specs
from coherence.daemon.calls import request_run
from coherence.enforcement.report import Callers
from coherence.journal.runs import Site
from coherence.model.quoting import counted, one_line
from coherence.spec.bearing import component_of
from coherence.spec.model import Specs
from coherence.spec.select import select_doors
from coherence.workspace.roots import from_root


class Reliance(Struct):
    chokepoint: str
    file: str
    invariants: list[str]
    components: list[str]  # Those that hold a confirmed site.
    sites: tuple[Site, ...]
    possible: tuple[Site, ...]
    incomplete: str | None  # The cause.


@click.command("relies-on")
@click.argument("chokepoint", shell_complete=suggestions.invariants)
@json_option
def relies_on(chokepoint: str, as_json: bool) -> None:
    """List every use of a chokepoint, given by its symbol, its file or its invariant."""
    root = project_root()
    specs = read_specs(root)
    doors = select_doors(specs.invariants, _rooted(root, chokepoint))
    chosen = {(invariant.address, door.text) for invariant, door in doors}
    report = request_run(root, {address for address, _ in chosen}, callers_in=["."])
    answers: dict[tuple[str, str], Reliance] = {}
    for callers in (each for each in report.callers if (each.invariant, each.door) in chosen):
        answer = answers.setdefault((callers.door, callers.file), _reliance(callers, specs))
        answer.invariants.append(callers.invariant)
    if as_json:
        print_json({"chokepoints": list(answers.values()), "problems": specs.problems})
    else:
        lines = [line for answer in answers.values() for line in _describe(answer)]
        click.echo("\n".join([*lines, *problems_note(specs)]))
    if specs.problems or any(answer.incomplete for answer in answers.values()):
        raise SystemExit(1)


def _rooted(root: Path, name: str) -> str:
    return from_root(root, name) if Path(name).is_file() else name


def _reliance(callers: Callers, specs: Specs) -> Reliance:
    holders = (component_of(specs.components, file) for file in {s.file for s in callers.sites})
    folders = sorted({holder.folder for holder in holders if holder})
    found = callers.sites, callers.possible, callers.obstacle or None
    return Reliance(callers.door, callers.file, [], folders, *found)


def _describe(answer: Reliance) -> Iterator[str]:
    yield f"{one_line(answer.chokepoint)}, chokepoint of {one_line(', '.join(answer.invariants))}"
    for sites, doubt in ((answer.sites, ""), (answer.possible, "possible, not confirmed")):
        for site in sites:
            notes = ", ".join(filter(None, (site.form, "test" * site.test, doubt)))
            place = f"{one_line(site.file)}:{site.line}: {one_line(site.symbol)}"
            yield f"  {place} ({notes})" if notes else f"  {place}"
    if answer.incomplete:
        yield f"  Not complete: {one_line(answer.incomplete, 600)}"
    elif answer.sites:
        files = counted(len({site.file for site in answer.sites}), "file")
        within = (
            f"; components: {one_line(', '.join(answer.components))}" if answer.components else ""
        )
        yield f"  {counted(len(answer.sites), 'use')} in {files}{within}"
    else:
        yield "  No use is confirmed."
