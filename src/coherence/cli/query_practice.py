"""`coherence query practice`: the practices, or one of them with how it has gone."""

from collections.abc import Iterator
from contextlib import closing

import click

from coherence.cli import suggestions
from coherence.cli.common import json_option, print_json, project_root
from coherence.journal.index import Index
from coherence.journal.records import Enactment
from coherence.model.quoting import counted, one_line, quoted
from coherence.practices import wording
from coherence.practices.load import load_practices, read_project, select
from coherence.practices.model import Practice
from coherence.practices.standing import is_done, outcomes, state_of

_RECENT = 12


@click.command()
@click.argument("name", required=False, shell_complete=suggestions.practices)
@json_option
def practice(name: str | None, as_json: bool) -> None:
    """List the practices, or show one whole with its last enactments."""
    root = project_root()
    practices = load_practices(root, *read_project(root))
    chosen = practices.all if name is None else (select(practices, name),)
    with closing(Index(root)) as journal:
        history = {each: journal.enactments(each.id) for each in chosen}
    if as_json:
        found = [_as_json(each, enactments) for each, enactments in history.items()]
        print_json(
            {"practices": found, "problems": practices.problems} if name is None else found[0]
        )
        return
    for each, enactments in history.items():
        lines = _in_brief(each, enactments) if name is None else _in_full(each, enactments)
        click.echo("\n".join(lines))
    if practices.problems:
        count = counted(len(practices.problems), "problem")
        click.echo(f"The practice files have {count}. See `coherence spec --check`.")


def _as_json(practice: Practice, enactments: list[Enactment]) -> dict[str, object]:
    return {
        **wording.described(practice, state_of(practice, enactments)),
        "enacted": len(enactments),
        "enactments": enactments[-_RECENT:],
    }


def _standing(practice: Practice, enactments: list[Enactment]) -> str:
    state = "shipped" if practice.is_shipped else state_of(practice, enactments)
    return f"{state}, enacted {counted(len(enactments), 'time')}" if enactments else state


def _in_brief(practice: Practice, enactments: list[Enactment]) -> Iterator[str]:
    yield f"{one_line(practice.id)} ({_standing(practice, enactments)})"
    yield f"  {one_line(practice.sentence)}"
    yield f"  When: {wording.when(practice.triggers)}"


def _in_full(practice: Practice, enactments: list[Enactment]) -> Iterator[str]:
    yield wording.whole(practice)
    if not practice.is_shipped:
        yield f"{one_line(practice.file)}:{practice.line}: {_standing(practice, enactments)}"
    for enactment in enactments[-_RECENT:]:
        results = [(number, result) for number, _, result in outcomes(enactment)]
        done = sum(is_done(result) for _, result in results)
        older = "" if enactment.version == practice.version else ", on another version"
        who = one_line(f"{enactment.id} {enactment.at[:10]} {enactment.agent}")
        yield f"  {who}: {done} of {len(enactment.steps)} done{older}"
        for number, result in results:
            if words := result.evidence or result.because:
                yield f"    {number}. {one_line(result.result)}: {quoted(words)}"
