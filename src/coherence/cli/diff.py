"""`coherence diff`: what a branch did, for its reviewer."""

import sys
from collections.abc import Callable
from functools import partial

import click

from coherence.cli.checking import check_fetching
from coherence.cli.common import json_option, print_json, project_or_registry
from coherence.cli.record_output import show, show_json
from coherence.journal.runs import Verdict
from coherence.model.problems import InputError
from coherence.review.branch import review_branch
from coherence.review.formats import as_annotations, as_markdown, as_text
from coherence.review.model import Review
from coherence.review.sarif import as_sarif


def _print_json(review: Review) -> None:
    sections = {section.key: section.items for section in review.sections}
    show_json({"base": review.base, "commit": review.commit, "verdict": review.verdict} | sections)


_FORMATS: dict[str, Callable[[Review], None]] = {
    "text": lambda review: show(as_text(review)),
    "json": _print_json,
    "markdown": lambda review: show(as_markdown(review)),
    "github": lambda review: show(as_annotations(review)),
    "sarif": lambda review: print_json(as_sarif(review)),
}


@click.command()
@click.argument("base", required=False)
@click.option(
    "--format", "form", type=click.Choice(_FORMATS, case_sensitive=False), help="Default: text."
)
@click.option("--no-server", is_flag=True, help="Check in this process and leave no daemon.")
@json_option
def diff(base: str | None, form: str | None, no_server: bool, as_json: bool) -> None:
    """Show what the working tree has done since it left BASE (default: the default branch).

    Exits 1 on a new bypass, an unapproved weakening, or a check that could not run.
    """
    if as_json and form not in (None, "json"):
        raise InputError(f"Give --json or --format {form}, not both.")
    check = partial(check_fetching, names=(), use_daemon=not no_server)
    review = review_branch(project_or_registry(), base, check)
    _FORMATS["json" if as_json else form or "text"](review)
    sys.exit(0 if review.verdict is Verdict.PASS else 1)
