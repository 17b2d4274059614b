"""`coherence lexicon coverage`, `draft`, `review`, `ready` and `similar`."""

import json
import sys
from pathlib import Path
from typing import get_args

import click

from coherence.cli import suggestions
from coherence.cli.common import agent_option, json_option, print_json, project_root, session_option
from coherence.cli.lexicon import chosen_paths, paths_argument
from coherence.cli.progress import ProgressBar
from coherence.cli.recording import callers_writer, human_option
from coherence.lexicon import rulings
from coherence.lexicon.load import require_sound
from coherence.lexicon.similar import DEFAULT_MODEL, near_duplicates, nearest
from coherence.lexicon.survey import survey
from coherence.lexicon.vocabulary import Vocabulary
from coherence.lexicon.words import spoken
from coherence.model.problems import InputError
from coherence.model.quoting import counted, one_line, quoted
from coherence.workspace.atomic import replace_file
from coherence.workspace.roots import from_root

limit_option = click.option("--limit", type=click.IntRange(1), default=30, show_default=True)


@click.command()
@paths_argument
@limit_option
@json_option
def coverage(paths: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Rank the terms that recur and have no definition."""
    vocabulary = Vocabulary(project_root())
    with ProgressBar("Reading"):
        terms = survey(vocabulary, chosen_paths(vocabulary, paths))
    if as_json:
        return print_json({"terms": terms[:limit], "total": len(terms)})
    if not terms:
        return click.echo("No term recurs without a definition.")
    width = max(len(each.term) for each in terms[:limit])
    click.echo(f"{'Term':<{width}}  Files  Such as")
    for each in terms[:limit]:
        click.echo(f"{each.term:<{width}}  {each.files:>5}  {one_line(each.examples[0])}")
    return click.echo('Next: coherence lexicon propose declare <term> --definition "<meaning>"')


@click.command()
@paths_argument
@limit_option
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="A new file to write.")
@json_option
def draft(paths: tuple[str, ...], limit: int, out: Path | None, as_json: bool) -> None:
    """Print those terms as a lexicon whose definitions are left to a person."""
    vocabulary = Vocabulary(project_root())
    concepts = [
        {"name": each.term, "definition": "", "detail": {"seen in": each.examples}}
        for each in survey(vocabulary, chosen_paths(vocabulary, paths))[:limit]
    ]
    text = json.dumps({"concepts": concepts}, indent=2)
    if out is None:
        return click.echo(text)
    if out.exists():
        raise InputError(f"{quoted(str(out))} exists, and is left as it is. Name a new file.")
    replace_file(out, f"{text}\n".encode())
    said = f"Wrote {counted(len(concepts), 'term')}. Define those that matter, and delete the rest."
    return click.echo(text if as_json else said)


@click.command()
@click.argument("term", shell_complete=suggestions.terms)
@click.option("--component", help="The folder that a ruling is for.")
@click.option("--evidence", help="The key that `review` showed for it.")
@click.option("--disposition", type=click.Choice(get_args(rulings.Disposition)))
@click.option("--because", help="Why that ruling.")
@human_option
@session_option
@agent_option
@json_option
def review(
    term: str,
    component: str | None,
    evidence: str | None,
    disposition: rulings.Disposition | None,
    because: str | None,
    human: str | None,
    session: str | None,
    agent: str | None,
    as_json: bool,
) -> None:
    """Show how each component uses a TERM, or record a ruling on one of them."""
    vocabulary = Vocabulary(project_root())
    if component and evidence and disposition:
        folder = "." if component == "." else from_root(vocabulary.root, component)
        ruling = rulings.Ruling(spoken(term), folder, evidence, disposition)
        because = because or f"{ruling.term} in {folder}: {disposition}"
        writer = callers_writer(session, agent)
        record = rulings.record_ruling(vocabulary, writer, ruling, because, human)
        return print_json(record) if as_json else click.echo(f"Recorded decision {record.id}.")
    if component or evidence or disposition:
        raise InputError("A ruling needs all of --component, --evidence and --disposition.")
    contexts = rulings.contexts(vocabulary, term)
    if as_json:
        return print_json({"term": spoken(term), "contexts": contexts})
    for each in contexts:
        uses = counted(each.uses, "use")
        click.echo(f"{one_line(each.component)}: {each.standing}, {uses}, evidence {each.evidence}")
        names = [f"Names: {one_line(', '.join(each.names))}"] if each.names else []
        click.echo("\n".join(f"  {line}" for line in (*names, *each.lines)))
    rule = "To rule on one, add --component <folder> --evidence <key> --disposition <ruling>."
    return click.echo(rule if contexts else f"The project does not use {quoted(term)}.")


@click.command()
@click.option("--terms", required=True, help="Separated by commas.")
@json_option
def ready(terms: str, as_json: bool) -> None:
    """Exit 0 if a person has settled each term's sense wherever it is used."""
    vocabulary = Vocabulary(project_root())
    lacks = {term: rulings.lacks(vocabulary, term) for term in map(str.strip, terms.split(","))}
    if as_json:
        print_json({"ready": not any(lacks.values()), "terms": lacks})
    for term, each in lacks.items() if not as_json else ():
        click.echo(f"{quoted(term)}: {one_line('; '.join(each), 600) or 'settled'}")
    sys.exit(1 if any(lacks.values()) else 0)


@click.command()
@click.argument("text", required=False)
@click.option("--model", default=DEFAULT_MODEL, show_default=True, help="A name or a folder.")
@click.option("--least", type=click.FloatRange(0, 1), default=0.6, show_default=True)
@limit_option
@json_option
def similar(text: str | None, model: str, least: float, limit: int, as_json: bool) -> None:
    """List pairs of concepts at --least this alike, or the five nearest to a TEXT."""
    concepts = require_sound(Vocabulary(project_root()).lexicon).concepts
    if not concepts:
        raise InputError("No concept is declared, so there is nothing to compare.")
    found = nearest(text, concepts, model)[:5] if text else near_duplicates(concepts, model, least)
    if as_json:
        return print_json({"similar": found[:limit]})
    lines = [
        f"{each.score:.2f}  {quoted(each.concept)}" + ("" if text else f" {quoted(each.other)}")
        for each in found[:limit]
    ]
    return click.echo("\n".join(lines) or "No two concepts are that alike.")
