"""`coherence query status`, `invariants` and `component`."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import click
from msgspec.structs import asdict

from coherence.cli.common import json_option, project_root
from coherence.cli.query_common import (
    check_now,
    findings,
    headline,
    problems_note,
    read_specs,
    rule,
    tally,
)
from coherence.cli.record_output import show_json
from coherence.journal.runs import Verdict
from coherence.model.problems import InputError
from coherence.model.quoting import one_line, quoted
from coherence.model.spelling import suggest
from coherence.spec.bearing import bearing_on, component_of
from coherence.spec.model import Component, Entrance, Specs
from coherence.spec.status import Status, worst_first
from coherence.workspace.roots import from_root

_TIES = {
    "bypass": "bypasses its chokepoint",
    "protected": "holds what it protects",
    "chokepoint": "holds its chokepoint",
    "reference": "takes part in it",
    "caller": "uses its chokepoint",
    "component": "is in its component",
}


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Check every invariant now, and record nothing."""
    root = project_root()
    specs = read_specs(root)
    statuses = worst_first(check_now(root, specs.invariants).statuses.values())
    lines = [line for each in statuses for line in (headline(each), *findings(each))]
    lines += ["", f"{tally(statuses)}."] if statuses else ["No invariant is declared."]
    _answer({"invariants": statuses} if as_json else None, lines, specs, statuses)


@click.command()
@click.argument("paths", nargs=-1, required=True)
@json_option
def invariants(paths: tuple[str, ...], as_json: bool) -> None:
    """Show the invariants that bear on these files or folders."""
    root = project_root()
    asked = list(dict.fromkeys(from_root(root, path) for path in paths))
    specs = read_specs(root)
    statuses, entries = check_now(root, specs.invariants, callers_in=asked)
    ties: dict[Status, dict[str, tuple[str, ...]]] = {}
    for path in asked:
        for invariant, how in bearing_on(specs, path, entries).items():
            ties.setdefault(statuses[invariant], {})[path] = how
    found = worst_first(ties)
    # A check that did not run found no references, so its invariant cannot be ruled out.
    unknown = [s for s in statuses.values() if s not in ties and s.protects and _is_blind(s)]
    lines = [f"{one_line(path)} does not exist." for path in asked if not (root / path).exists()]
    lines += [line for each in found for line in _bearing(each, ties[each])]
    lines += [] if found else [f"No invariant is known to bear on {one_line(', '.join(asked))}."]
    lines += [f"Not checked, so it may bear too: {one_line(each.address)}" for each in unknown]
    rows = [asdict(each) | {"ties": ties[each]} for each in found]
    value = {"paths": asked, "invariants": rows, "unchecked": unknown}
    _answer(value if as_json else None, lines, specs, [*found, *unknown])


@click.command()
@click.argument("folder", default=".")
@json_option
def component(folder: str, as_json: bool) -> None:
    """Show the component that holds a folder or file: its intent, entrances and invariants."""
    root = project_root()
    specs = read_specs(root)
    found = _component_at(root, specs, folder)
    own = [invariant for invariant in specs.invariants if invariant.component == found.folder]
    statuses = worst_first(check_now(root, own).statuses.values())
    entrances = [entrance for entrance in specs.entrances if entrance.component == found.folder]
    inner = [
        each.folder
        for each in specs.components
        if each != found and component_of(set(specs.components) - {each}, each.folder) == found
    ]
    value = asdict(found) | {"components": inner, "entrances": entrances, "invariants": statuses}
    lines = list(_component(found, inner, entrances))
    lines += [line for s in statuses for line in ("", headline(s), *rule(s), *findings(s))]
    _answer(value if as_json else None, lines, specs, statuses)


def _answer(
    value: dict[str, object] | None, lines: list[str], specs: Specs, statuses: Iterable[Status]
) -> None:
    if value is None:
        click.echo("\n".join([*lines, *problems_note(specs)]))
    else:
        show_json(value | {"problems": specs.problems})
    if specs.problems or any(each.is_amiss or each.has_lapsed for each in statuses):
        raise SystemExit(1)


def _is_blind(status: Status) -> bool:
    check = status.checks[0]
    return check.verdict is not Verdict.PASS and not check.bypasses


def _bearing(status: Status, ties: dict[str, tuple[str, ...]]) -> Iterator[str]:
    yield headline(status)
    yield from rule(status)
    for path, how in ties.items():
        closest = [tie for tie in how if tie != "component"] or how
        yield f"  {one_line(path)} {', '.join(_TIES[tie] for tie in closest)}."
    yield from findings(status)


def _component_at(root: Path, specs: Specs, given: str) -> Component:
    path = from_root(root, given)
    if (root / path).exists() and (found := component_of(specs.components, path)):
        return found
    folders = [each.folder for each in specs.components]
    begin = 'Begin with: coherence scaffold component . "<what it is for>"'
    hint = suggest(given, folders) if folders else begin
    raise InputError(f"No component holds {quoted(given)}. {hint}")


def _component(
    found: Component, inner: list[str], entrances: Collection[Entrance]
) -> Iterator[str]:
    yield f"{one_line(found.title)} ({one_line(found.file)})"
    yield one_line(found.intent, 2000)
    for heading, names in (("Owners", found.owners), ("Components in it", inner)):
        if names:
            yield f"{heading}: {one_line(', '.join(names), 2000)}"
    for entrance in entrances:
        handler = f" ({one_line(entrance.handler.text)})" if entrance.handler else ""
        yield f"Entrance {one_line(entrance.name)}{handler}: {one_line(entrance.sentence)}"
