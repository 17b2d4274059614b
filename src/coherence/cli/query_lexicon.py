"""`coherence query lexicon`."""

import sys
from collections.abc import Iterator

import click

from coherence.cli import suggestions
from coherence.cli.common import json_option, print_json, project_root
from coherence.lexicon.load import load_lexicon, tool_lexicon
from coherence.lexicon.model import Concept
from coherence.lexicon.words import forms_of, words_of
from coherence.model.quoting import one_line, quoted
from coherence.model.spelling import suggest
from coherence.workspace.config import load_config


@click.command()
@click.argument("term", nargs=-1, required=True, shell_complete=suggestions.terms)
@json_option
def lexicon(term: tuple[str, ...], as_json: bool) -> None:
    """What a TERM means here, or what to say in its place."""
    root, asked = project_root(), " ".join(term)
    known = load_lexicon(root, load_config(root)[0])
    ban = next((b for b in known.bans.values() if words_of(asked) in forms_of(b.name)), None)
    own = known.find(ban.concept if ban else asked)
    concept = own or (None if ban else tool_lexicon().find(asked))
    layer = "project" if own or ban else concept and "tool"
    if as_json:
        print_json({"term": asked, "layer": layer, "rejected": ban, "concept": concept})
    elif layer:
        lines = [f"{quoted(ban.name)} is rejected: {ban.advice}."] if ban else []
        lines += [f"  Why: {one_line(ban.because)}"] if ban and ban.because and not own else []
        lines += ["A term of Coherence's own."] if layer == "tool" else []
        click.echo("\n".join([*lines, *(_described(concept) if concept else ())]))
    else:
        names = [name for each in known.concepts for name in each.names]
        hint = suggest(asked, names, "`coherence lexicon review <term>` shows how it is used.")
        click.echo(
            "\n".join([f"{quoted(asked)} is not defined. {hint}", *map(str, known.problems)])
        )
    sys.exit(0 if layer else 1)


def _described(concept: Concept) -> Iterator[str]:
    yield f"{one_line(concept.name)}: {one_line(concept.definition, 2000)}"
    lists = {
        "Also": concept.aliases,
        "Instances": concept.instances,
        "Related": concept.related,
        "Not to be confused with": concept.not_to_be_confused_with,
    }
    yield from (f"  {label}: {one_line(', '.join(v), 600)}" for label, v in lists.items() if v)
    yield from (f"  {one_line(f'{key}: {value}')}" for key, value in concept.properties.items())
    for each in concept.alternatives:
        yield f"  Not {quoted(each.text)}" + (f": {one_line(each.because)}" if each.because else "")
