"""`coherence query observed`, and what `run --observe` adds to a run."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click
from msgspec.structs import asdict, replace

from coherence.cli.common import json_option, print_json, project_root
from coherence.cli.progress import ProgressBar
from coherence.cli.query_common import problems_note, read_specs
from coherence.enforcement.report import Report
from coherence.journal.runs import Verdict
from coherence.model.problems import InputError
from coherence.model.quoting import counted, one_line, quoted
from coherence.structure.cost.changes import changed_paths
from coherence.structure.cost.observations import Observation, observe, read_observations
from coherence.structure.cost.observed import ObservedInterface, observed_interfaces
from coherence.workspace.registry import is_within
from coherence.workspace.roots import from_root

_SHOWN = 20  # Files under one oracle, and interfaces.
_NOTHING = "Nothing to observe: no invariant here names a test with `via:`."


@click.command()
@click.argument("component", required=False)
@click.option("--failures", is_flag=True, help="Only what the failing tests ran.")
@click.option("--since", metavar="REF", help="Only files changed since the merge base with REF.")
@json_option
def observed(component: str | None, failures: bool, since: str | None, as_json: bool) -> None:
    """Show what the oracles' tests ran at the last `run --observe`, and across which interfaces."""
    root = project_root()
    specs, folder = read_specs(root), from_root(root, component) if component else "."
    if not (root / folder).exists():
        raise InputError(f"There is no {quoted(folder)}. Give a component's folder.")
    changed = None if since is None else changed_paths(root, since)

    def is_wanted(path: str) -> bool:
        return is_within(path, folder) and (changed is None or path in changed)

    every = read_observations(root, specs.invariants)
    found = [each for each in every if not failures or each.verdict is Verdict.FAIL]
    with ProgressBar("Reading the map"):
        interfaces = observed_interfaces(root, found, is_wanted)
    interfaces = [each for each in interfaces if each.co_executed or not failures]
    found = [replace(o, ran={p: ran for p, ran in o.ran.items() if is_wanted(p)}) for o in found]
    if as_json:
        return print_json({"observations": _as_values(found), "interfaces": interfaces})
    lines = [line for each in found for line in (_heading(each), *_files(each))]
    if every and not found:
        lines.append("No observed test failed.")
    if any(each.standing != "current" for each in every):
        lines.append("Next: run `coherence run --observe`.")
    lines = [*(lines or [_NOTHING]), *_interfaces(interfaces), *problems_note(specs)]
    return click.echo("\n".join(lines))


def observe_run(
    root: Path, report: Report, each: bool, timeout: float, quiet: bool
) -> list[dict[str, object]]:
    with ProgressBar("Running the tests under coverage"):
        found = observe(root, report.oracles, (r.entry for r in report.results), each, timeout)
    if not quiet:
        click.echo("\n".join(map(_heading, found)) or _NOTHING)
    return _as_values(found)


def _as_values(observations: Sequence[Observation]) -> list[dict[str, object]]:
    return [
        {key: value for key, value in asdict(each).items() if key != "loaded"}
        | {
            "ran": [
                {"file": path, "function": f.name, "line": f.first, "lastLine": f.last}
                for path, functions in each.ran.items()
                for f in functions
            ]
        }
        for each in observations
    ]


def _heading(each: Observation) -> str:
    name = one_line(each.invariant)
    if each.standing != "current":
        return f"Observation of {name}: {each.standing}. {one_line(each.reason, 600)}"
    functions = counted(sum(map(len, each.ran.values())), "function")
    failed = "" if each.counts else " The test failed, so this does not count toward mass."
    return f"Observation of {name}: ran {functions} in {counted(len(each.ran), 'file')}.{failed}"


def _files(each: Observation) -> Iterator[str]:
    ran = list(each.ran.items()) if each.standing == "current" else []
    for path, functions in ran[:_SHOWN]:
        names = dict.fromkeys(f.name or f"the function at line {f.first}" for f in functions)
        yield f"  {one_line(path)}: {one_line(', '.join(names), 160)}"
    if ran[_SHOWN:]:
        yield f"  and {len(ran) - _SHOWN} more; --json lists them"


def _interfaces(interfaces: list[ObservedInterface]) -> Iterator[str]:
    if interfaces:
        crossed = sum(bool(each.co_executed) for each in interfaces)
        yield f"\nOne test ran both ends of {crossed} of {counted(len(interfaces), 'interface')}:"
    for each in sorted(interfaces, key=lambda each: (-each.co_executed, -each.sites))[:_SHOWN]:
        share = f"{each.co_executed} of {counted(each.sites, 'site')} co-executed"
        yield f"  {one_line(each.source)} -> {one_line(each.target)}: {share}"
    if interfaces[_SHOWN:]:
        yield f"  and {len(interfaces) - _SHOWN} more; --json lists them"
