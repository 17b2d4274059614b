"""The values that shell completion offers. Each source is imported only when Tab is pressed."""

from collections.abc import Callable, Iterable
from contextlib import closing
from functools import wraps
from typing import Any

import click

from coherence.cli.common import project_or_registry

Offers = Iterable[tuple[str, str]]  # Each value, and what it stands for.


def _offering(
    offers: Callable[[click.Context], Offers],
) -> Callable[[click.Context, click.Parameter, str], list[Any]]:
    @wraps(offers)
    def complete(ctx: click.Context, param: click.Parameter, typed: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        return [CompletionItem(v, help=text) for v, text in offers(ctx) if v.startswith(typed)]

    return complete


@_offering
def invariants(ctx: click.Context) -> Offers:
    from coherence.practices.load import read_project
    from coherence.workspace.registry import address_from_top
    from coherence.workspace.roots import adopted_folders

    root = project_or_registry()
    for folder in adopted_folders(root) or ["."]:
        for each in read_project(root / folder)[0].invariants:
            name = each.name if folder == "." else address_from_top(folder, each.address)
            yield name, each.sentence


@_offering
def practices(ctx: click.Context) -> Offers:
    from coherence.practices.load import load_practices, read_project

    root = project_or_registry()
    found = load_practices(root, *read_project(root))
    return ((each.name, each.sentence) for each in (*found.own, *found.shipped))


@_offering
def terms(ctx: click.Context) -> Offers:
    from coherence.lexicon.load import load_lexicon
    from coherence.workspace.config import load_config

    root = project_or_registry()
    concepts = load_lexicon(root, load_config(root)[0]).concepts
    return ((each.name, each.first_sentence) for each in concepts)


@_offering
def records(ctx: click.Context) -> Offers:
    from coherence.journal.index import Filter, Index
    from coherence.journal.records import subject

    with closing(Index(project_or_registry())) as index:
        index.refresh()
        return [(each.id, subject(each)) for each in index.records(Filter(standing=True), 200)]


@_offering
def pages(ctx: click.Context) -> Offers:
    from coherence.adoption.manual import pages

    return ((each.topic, each.title) for each in pages())


@_offering
def config_keys(ctx: click.Context) -> Offers:
    from coherence.settings.keys import leaves

    return ((each.name, each.meaning) for each in leaves())


@_offering
def config_values(ctx: click.Context) -> Offers:
    from coherence.settings.keys import find

    return ((choice, "") for choice in find(ctx.params["key"]).choices)
