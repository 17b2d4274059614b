"""`coherence why`: the invariants, decisions and defects that bear on a path or a symbol."""

import re
from collections.abc import Iterator
from pathlib import Path

import click

from coherence.cli.common import json_option, project_root
from coherence.cli.record_output import fates, show, show_json, whole
from coherence.journal.index import Filter, Index
from coherence.journal.paths import clean
from coherence.journal.records import Decision, Defect, Lesson, Record, texts
from coherence.journal.store import latest_entries
from coherence.model.quoting import one_line
from coherence.spec.bearing import bearing_on
from coherence.spec.load import load_specs
from coherence.spec.model import Invariant, Specs, Thing
from coherence.spec.values import read_thing
from coherence.workspace.config import load_config
from coherence.workspace.listing import Exclusions, list_files
from coherence.workspace.roots import from_root

_SHOWN = 20  # Records of each kind.
_ONLY_NEARBY = ("component",)
_DOTTED = re.compile(r"[\w$]+(?:\.[\w$]+)+")


@click.command()
@click.argument("target", metavar="PATH_OR_SYMBOL")
@click.option("--all", "is_all", is_flag=True, help=f"Not only the last {_SHOWN} of each kind.")
@json_option
def why(target: str, is_all: bool, as_json: bool) -> None:
    """Show the invariants, decisions and defects that bear on a path or a symbol.

    It checks nothing: places in the code are those of the last recorded run.
    """
    root = project_root()
    index = Index(root)
    index.refresh_soon()
    config, _ = load_config(root)
    files = list_files(root, Exclusions(root, config.ignore))
    specs = load_specs(root, config, files)
    symbol, paths = _meant(root, target, files)
    invariants = _invariants(root, specs, symbol, paths)
    records = _records(index, symbol, paths)
    decisions = [record for record in records if isinstance(record, Decision)]
    defects = [record for record in records if isinstance(record, Defect)]
    lessons = [record for record in records if isinstance(record, Lesson)]
    if as_json:
        rows = [_value(invariant, ties) for invariant, ties in invariants.items()]
        found = {"invariants": rows, "decisions": decisions, "defects": defects}
        found |= {"lessons": lessons}
        return show_json(
            {"symbol": symbol, "paths": paths, **found, "answers": fates(index, defects)}
        )
    if symbol and paths:
        show([f"{one_line(symbol)} is declared in {one_line(', '.join(paths))}."])
    show(line for invariant, ties in invariants.items() for line in _rule(invariant, ties))
    for some in (decisions, defects, lessons):
        shown = some if is_all else some[-_SHOWN:]
        fate = fates(index, shown)
        show(line for record in shown for line in whole(record, fate.get(record.id, "")))
        if len(shown) < len(some):
            show([f"{len(some) - len(shown)} earlier {some[0].kind}s are left out. Add --all."])
    if not invariants and not records:
        show([f"No invariant, decision or defect bears on {one_line(target)}."])
    if not (paths and (root / paths[0]).exists()):
        show([f"{one_line(target)} is neither a path nor a symbol of this project."])
    return None


def _meant(root: Path, target: str, files: list[str]) -> tuple[str | None, list[str]]:
    """The symbol, if it is one, and the paths to ask about."""
    path = _path(root, target, files)
    thing = read_thing(re.sub(r"^(.+?)::?([^\W\d][\w.$]*)$", r"\2 in \1", target.strip()))
    if thing.kind == "prose" and _DOTTED.fullmatch(thing.text):
        thing = Thing(thing.text, "symbol", thing.text)  # With its module, which a spec never has.
    if thing.kind != "symbol" or (root / path).exists():
        return None, [path]
    if thing.path:
        return thing.name, [_path(root, thing.path, files)]
    if declaring := _declaring(root, files, thing.name):
        return max(declaring.values(), key=len), list(declaring)
    # README.md reads as a member of a class, and may be a file that has been deleted.
    return (None, [path]) if "." in thing.name else (thing.name, [])


def _declaring(root: Path, files: list[str], name: str) -> dict[str, str]:
    from coherence.daemon.calls import declaring_if_warm

    if (found := declaring_if_warm(root, name)) is not None:
        return found
    from coherence.code.declaring import declaring_files  # The parsers are slow to import.

    return declaring_files(root, files, name)


def _path(root: Path, given: str, files: list[str]) -> str:
    """Without a line number. As in a spec, the end of a path will do if only one file has it."""
    path = clean(from_root(root, given))
    if (root / path).exists():
        return path
    ending = f"/{clean(given)}"
    alike = [file for file in files if file.endswith(ending)]
    return alike[0] if len(alike) == 1 else path


def _invariants(
    root: Path, specs: Specs, symbol: str | None, paths: list[str]
) -> dict[Invariant, tuple[str, ...]]:
    found: dict[Invariant, tuple[str, ...]] = {}
    for invariant in specs.invariants if symbol else ():
        if form := invariant.chokepoint:
            for tie, things in (("protected", (form.protects,)), ("chokepoint", form.doors)):
                if any(symbol in (thing.name, *thing.name.split(".")) for thing in things):
                    found.setdefault(invariant, (tie,))
    latest = latest_entries(root) if specs.invariants else {}
    for path in paths:
        for invariant, ties in bearing_on(specs, path, latest).items():
            found.setdefault(
                invariant, ("same file",) if symbol and ties[0] != "component" else ties
            )
    return dict(sorted(found.items(), key=lambda pair: pair[1] == _ONLY_NEARBY))


def _records(index: Index, symbol: str | None, paths: list[str]) -> list[Record]:
    found: set[Record] = {record for path in paths for record in index.about(path, below=True)}
    if symbol and any(map(str.isalnum, symbol)):
        named = re.compile(rf"(?<![\w$]){re.escape(symbol)}(?![\w$])")
        near = index.search(f'"{symbol}"', 300, Filter(("decision", "defect"), standing=True))
        found.update(record for record in near if named.search(_said(record)))
    return sorted(found, key=lambda record: (record.at, record.id))


def _said(record: Record) -> str:
    stamp = (record.session, record.agent, record.binding)
    return "\n".join(text for text in texts(record) if text not in stamp)


def _value(invariant: Invariant, ties: tuple[str, ...]) -> dict[str, object]:
    names = ("component", "name", "sentence", "because", "file", "line")
    return {name: getattr(invariant, name) for name in names} | {"ties": ties}


def _rule(invariant: Invariant, ties: tuple[str, ...]) -> Iterator[str]:
    yield one_line(
        f"§ {invariant.address} invariant  {invariant.file}:{invariant.line}  ({', '.join(ties)})"
    )
    yield f"    {one_line(invariant.sentence, 2000)}"
    if ties == _ONLY_NEARBY:
        return
    if form := invariant.chokepoint:
        yield f"    protects: {one_line(form.protects.text)}"
        yield f"    chokepoint: {one_line(', '.join(door.text for door in form.doors))}"
    if invariant.because:
        yield f"    because: {one_line(invariant.because, 2000)}"
