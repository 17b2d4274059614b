"""`coherence status`: the project on one screen, with what needs a person first."""

import shutil
from collections.abc import Iterator
from contextlib import closing

import click

from coherence.cli import activity
from coherence.cli.common import json_option, project_or_registry, project_root
from coherence.cli.each_project import in_each_project
from coherence.cli.record_output import show_json
from coherence.cli.status_sections import SECTIONS, Need, Row, Section, Sources
from coherence.model.problems import CoherenceError
from coherence.model.quoting import one_line

_LINES = 4  # Of one section, and of its needs.


@click.command()
@click.option("--weekly", is_flag=True, help="Only agents' last 7 days, day by day.")
@json_option
def status(weekly: bool, as_json: bool) -> None:
    """Show what needs you, and where the project stands. Exit 1 if something does."""
    if not weekly:
        return _standing(as_json=as_json)
    week, sessions = activity.read(project_or_registry())
    if as_json:
        return show_json({"week": week, "sessions": sessions})
    return click.echo("\n".join(activity.weekly(week, sessions)))


@in_each_project
def _standing(as_json: bool) -> None:
    with closing(Sources(project_root())) as sources:
        sections = {row: _read(row, sources) for row in SECTIONS}
    needs = [need for section in sections.values() for need in section.needs]
    if as_json:
        show_json({"needs": needs} | {row.key: section.value for row, section in sections.items()})
    else:
        click.echo("\n".join([*_needs(sections), *_sections(sections)]))
    if needs:
        raise SystemExit(1)


def _read(row: Row, sources: Sources) -> Section:
    """A section that cannot be read hides no other."""
    try:
        return row.read(sources)
    except (CoherenceError, OSError) as error:
        need = Need(f"Cannot read the {row.key}: {one_line(str(error), 600)}", "coherence doctor")
        return Section(None, needs=[need])


def _needs(sections: dict[Row, Section]) -> Iterator[str]:
    if not any(section.needs for section in sections.values()):
        yield click.style("Nothing needs you.", fg="green", bold=True)
        return
    yield click.style("Needs you", fg="red", bold=True)
    for row, section in sections.items():
        for need in section.needs[:_LINES]:
            yield f"  {need.what}"
            yield click.style(f"    {need.command}", dim=True)
        yield from _rest(row, len(section.needs))


def _sections(sections: dict[Row, Section]) -> Iterator[str]:
    width = shutil.get_terminal_size((120, 24)).columns
    for row, section in sections.items():
        if section.heading:
            yield ""
            yield click.style(section.heading, bold=True)
            yield from (f"  {one_line(line, width - 2)}" for line in section.lines[:_LINES])
            yield from _rest(row, len(section.lines))


def _rest(row: Row, count: int) -> Iterator[str]:
    if count > _LINES:
        yield f"  and {count - _LINES} more: coherence {row.more}"
