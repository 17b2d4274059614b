"""`coherence lexicon`: the vocabulary, and the check of the names that it rejects."""

import sys
from collections.abc import Iterator
from itertools import groupby

import click

from coherence.cli.common import json_option, print_json, project_root
from coherence.cli.main import LazyGroup
from coherence.cli.progress import ProgressBar
from coherence.lexicon.baseline import beyond
from coherence.lexicon.compact import compact
from coherence.lexicon.finder import Hit
from coherence.lexicon.model import Lexicon
from coherence.lexicon.vocabulary import Vocabulary
from coherence.model.problems import InputError
from coherence.model.quoting import counted, one_line, quoted
from coherence.workspace.roots import from_root

VERBS = {
    "show": "lexicon:show",
    "coverage": "lexicon_terms:coverage",
    "draft": "lexicon_terms:draft",
    "review": "lexicon_terms:review",
    "ready": "lexicon_terms:ready",
    "similar": "lexicon_terms:similar",
    "propose": "lexicon_changes:propose",
    "apply": "lexicon_changes:apply",
    "recover": "lexicon_changes:recover",
    "baseline": "lexicon_changes:baseline",
    "changes": "lexicon_changes:changes",
}
_MOST_PLACES = 10

paths_argument = click.argument("paths", nargs=-1)


class Verbs(LazyGroup):
    table = VERBS

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_bare = not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names)
        return super().parse_args(ctx, ["show", *args] if is_bare else args)


@click.group(cls=Verbs)
def lexicon() -> None:
    """Show the project's vocabulary. With --check [PATHS], find the names that it rejects."""


@click.command()
@paths_argument
@click.option("--check", is_flag=True, help="Find rejected names. Exits 1 on one not frozen.")
@click.option("--all", "everything", is_flag=True, help="With --check, list every place.")
@json_option
def show(paths: tuple[str, ...], check: bool, everything: bool, as_json: bool) -> None:
    """What `coherence lexicon` does with no command."""
    vocabulary = Vocabulary(project_root())
    if check:
        sys.exit(_check(vocabulary, paths, everything, as_json))
    known = vocabulary.lexicon
    if paths:
        raise InputError("Paths are for --check. For one term, use `coherence query lexicon`.")
    if as_json:
        entries = known.entries
        shown = {"file": known.file, "project": entries.project, "concepts": known.concepts}
        print_json(shown | {"rejected": list(known.bans.values()), "problems": known.problems})
    else:
        none = "No concept is declared. `coherence lexicon coverage` lists the terms that recur."
        click.echo("\n".join([compact(known, sys.maxsize) or none, *map(str, known.problems)]))
    sys.exit(1 if known.problems else 0)


def chosen_paths(vocabulary: Vocabulary, given: tuple[str, ...]) -> list[str]:
    paths = [from_root(vocabulary.root, text) for text in given]
    for path in (path for path in paths if not (vocabulary.root / path).exists()):
        raise InputError(f"{quoted(path)} does not exist. Give a file or folder of the project.")
    return paths


def _check(vocabulary: Vocabulary, paths: tuple[str, ...], everything: bool, as_json: bool) -> int:
    with ProgressBar("Reading"):
        known, scan = vocabulary.lexicon, vocabulary.scan(chosen_paths(vocabulary, paths))
    new = beyond(vocabulary.root, scan.hits, vocabulary.baselines) if scan.hits else []
    frozen, problems = len(scan.hits) - len(new), [*known.problems, *scan.unread]
    if as_json:
        print_json(
            {
                "findings": as_findings(new, known),
                "frozen": frozen,
                "inRecords": as_findings(scan.in_records, known),
                "problems": problems,
            }
        )
        return 1 if new or problems else 0
    lines = [*map(str, problems), *described(new, known, everything)]
    if in_records := scan.in_records:
        lines.append("In records, which cannot be edited and so fail nothing:")
        shown = in_records if everything else in_records[-3:]
        lines += [
            f"  {hit.place}: {quoted(hit.name)} in {one_line(hit.text, 100)}" for hit in shown
        ]
    summary = (
        f"{counted(len(new), 'use')} of a rejected name" if new else "No rejected name is used"
    )
    summary += f", beyond {frozen} frozen." if frozen else "."
    if known.bans or not problems:
        lines.append(summary if known.bans else "No name is rejected, so there is nothing to find.")
    click.echo("\n".join(lines))
    return 1 if new or problems else 0


def as_findings(hits: list[Hit], known: Lexicon) -> list[dict[str, object]]:
    return [
        {"file": hit.file, "line": max(hit.line, 1), "name": hit.name, "spelled": hit.spelled}
        | {"text": hit.text, "use": (ban := known.bans[hit.name]).concept, "because": ban.because}
        for hit in hits
    ]


def described(hits: list[Hit], known: Lexicon, everything: bool = False) -> Iterator[str]:
    for name, group in groupby(sorted(hits, key=lambda hit: hit.name), key=lambda hit: hit.name):
        ban = known.bans[name]
        places = list({(hit.file, hit.line): hit for hit in group}.values())
        shown = places if everything else places[:_MOST_PLACES]
        yield f"{click.style(quoted(name), bold=True)} is rejected: {ban.advice}."
        if ban.because:
            yield f"  Why: {one_line(ban.because)}"
        yield from (f"  {hit.place}: {one_line(hit.text, 120)}" for hit in shown)
        if more := len(places) - len(shown):
            yield f"  and {more} more: `coherence lexicon --check --all`"
