"""`coherence query`: questions about the project. Each is imported only when it is asked."""

import click

from coherence.cli.main import LazyGroup

# Name -> "module:attribute" within this package.
QUESTIONS: dict[str, str] = {
    "status": "query_invariants:status",
    "invariants": "query_invariants:invariants",
    "relies-on": "query_relies_on:relies_on",
    "component": "query_invariants:component",
    "economy": "economy:economy",
    "observed": "observed:observed",
    "structure": "query_structure:structure",
    "spine": "query_structure:spine",
    "order": "query_order:order",
    "lexicon": "query_lexicon:lexicon",
    "practice": "query_practice:practice",
}


class Questions(LazyGroup):
    table = QUESTIONS


@click.group(cls=Questions)
def query() -> None:
    """Ask about the project's invariants, components and work."""
