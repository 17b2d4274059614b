"""`coherence economy`: what to read before changing some files."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import click

from coherence.cli.common import json_option, print_json, project_root
from coherence.cli.progress import ProgressBar
from coherence.cli.query_common import problems_note
from coherence.model.problems import InputError
from coherence.model.quoting import counted, one_line, quoted
from coherence.model.spelling import suggest
from coherence.structure.cost.changes import changed_paths
from coherence.structure.cost.economy import Economy, Reading, Reason, closest_first
from coherence.structure.cost.sources import Sources
from coherence.workspace.registry import is_within
from coherence.workspace.roots import from_root

_SHOWN = 40  # Files, as text.
_REASONS, _NAMES = 2, 3  # Of one file, and of one reason.
_WORDING = {
    "given": "to be changed",
    "spec": "spec of {of}",
    "invariant": "states {names}, which bears on {of}",
    "chokepoint": "chokepoint of {names}",
    "protected": "protected by {names}",
    "oracle": "test of {names}, which runs {of}",
    "defines": "defines {names} for {of}",
    "uses": "uses {names} from {of}",
    "other spec": "spec of {of}",
}
_WITHOUT_NAMES = {"defines": "imported by {of}", "uses": "imports {of}"}


@click.command()
@click.argument("paths", nargs=-1)
@click.option("--changed", is_flag=True, help="Add the files that differ from HEAD.")
@click.option("--since", metavar="REF", help="Add those changed since the merge base with REF.")
@click.option(
    "--limit",
    type=click.IntRange(1),
    help=f"List only the closest so many. Default: {_SHOWN}, or all with --json.",
)
@json_option
def economy(
    paths: tuple[str, ...], changed: bool, since: str | None, limit: int | None, as_json: bool
) -> None:
    """List what to read before changing these files or folders, with reasons and tokens."""
    if not (paths or changed or since is not None):
        raise click.UsageError("Name a file or a folder, or add --changed.")
    root = project_root()
    named = [from_root(root, path) for path in paths]
    changes = changed_paths(root, since) if changed or since is not None else set()
    with closing(Sources(root, gone=[*changes, *named])) as sources, ProgressBar() as bar:
        given = {file for path in named for file in _files_at(root, sources, path)}
        given |= {path for path in changes if sources.would_own(path)}
        found = Economy(sources, bar.show)
        readings = found.predict(given)
    limit = limit or (None if as_json else _SHOWN)
    kept = closest_first(readings)
    shown, rest = sorted(kept[:limit], key=lambda each: each.path), kept[limit or len(kept) :]
    unreadable = found.neighbours.unreadable
    if as_json:
        answer = {"given": sorted(given), "entries": shown, "tokens": _tokens(readings)}
        left_out = {"files": len(rest), "tokens": _tokens(rest)}
        notes = {"unreadable": unreadable, "problems": sources.specs.problems}
        print_json(answer | {"leftOut": left_out} | notes)
    else:
        lines = [*_describe(shown, rest, is_single=len(given) == 1)] if given else []
        lines += [f"{one_line(p)} could not be read: {one_line(e)}" for p, e in unreadable.items()]
        click.echo("\n".join([*(lines or ["Nothing has changed."]), *problems_note(sources.specs)]))
    if unreadable:
        raise SystemExit(1)


def _files_at(root: Path, sources: Sources, path: str) -> list[str]:
    """A folder stands for its code."""
    if path in sources.tree.files:
        return [path]
    if found := [file for file in sources.code if is_within(file, path)]:
        return found
    if (root / path).exists():
        raise InputError(f"{quoted(path)} is ignored, or holds no code. Give a source file.")
    hint = suggest(path, list(sources.code)[:20_000], "For a new file, give its folder.")
    raise InputError(f"There is no {quoted(path)}. {hint}")


def _tokens(readings: Sequence[Reading]) -> int:
    return sum(each.tokens for each in readings)


def _describe(shown: list[Reading], rest: list[Reading], is_single: bool) -> Iterator[str]:
    tokens = _tokens(shown) + _tokens(rest)
    yield f"To read: {counted(len(shown) + len(rest), 'file')}, about {tokens:,} tokens."
    width = max((len(f"{each.tokens:,}") for each in shown), default=0)
    for each in shown:
        reasons = list(dict.fromkeys(_worded(reason, is_single) for reason in each.reasons))
        more = [f"and {len(reasons) - _REASONS} more"] if reasons[_REASONS:] else []
        name = one_line(each.path) + " (test)" * each.test
        yield f"  {each.tokens:>{width},}  {name}: {'; '.join([*reasons[:_REASONS], *more])}"
    if rest:
        size = f"{counted(len(rest), 'less closely tied file')}, {_tokens(rest):,} tokens"
        yield f"Not listed: {size}. Raise --limit, or add --json."


def _worded(reason: Reason, is_single: bool) -> str:
    form = (not reason.names and _WITHOUT_NAMES.get(reason.kind)) or _WORDING[reason.kind]
    is_rule = reason.kind not in _WITHOUT_NAMES
    names = ", ".join(map(quoted if is_rule else one_line, reason.names[:_NAMES]))
    names += f" and {len(reason.names) - _NAMES} more" if reason.names[_NAMES:] else ""
    of = "it" if is_single and "spec" not in reason.kind else one_line(reason.of)
    return form.format(of="the root" if of == "." else of, names=names)
