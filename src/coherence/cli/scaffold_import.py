"""`coherence scaffold import`: specs from the boundaries that another checker already has."""

import click

from coherence.cli.common import json_option, print_json, project_root
from coherence.model.problems import InputError
from coherence.model.quoting import counted, one_line


@click.command("import")
@click.argument("checker", type=click.Choice(["tach", "import-linter"], case_sensitive=False))
@click.argument("modules", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Draft every module (default).")
@click.option("--write", is_flag=True, help="Write the new specs instead of printing them.")
@json_option
def import_(
    checker: str, modules: tuple[str, ...], everything: bool, write: bool, as_json: bool
) -> None:
    """Draft specs from tach's or import-linter's settings.

    MODULES are dotted names or paths. A spec that exists is never changed: the lines that it
    lacks are printed, and with --write the command then exits 1.
    """
    from coherence.adoption.importing import draft_import, write_drafts
    from coherence.checkers.settings import FILES

    if everything and modules:
        raise InputError("Name modules or give --all, not both.")
    root = project_root()
    drafts = draft_import(root, checker, modules)
    if not drafts.settings:
        raise InputError(f"No settings for {checker} were found in {', '.join(FILES[checker])}.")
    written = write_drafts(root, drafts) if write else []
    left = [draft for draft in drafts.specs if draft.file not in written]
    if as_json:
        print_json(drafts)
    else:
        for file in written:
            click.echo(f"Wrote {one_line(file)}")
        for draft in left:
            what = "exists; add these lines to it" if draft.exists else "would be written"
            click.echo(f"==> {one_line(draft.file)} {what}\n{draft.text}")
        for note in drafts.notes:
            click.echo(f"Note: {note}", err=True)
        is_by_hand = all(draft.exists for draft in left)
        click.echo(_next_step(len(written), len(left), is_by_hand), err=True)
    raise SystemExit(int(write and bool(left)))


def _next_step(written: int, left: int, is_by_hand: bool) -> str:
    if left and is_by_hand:
        return f"Add the lines above to {counted(left, 'spec')}, then `coherence run`."
    if written:
        return "Next: `coherence run`, then `coherence baseline` to freeze what it finds."
    return "Nothing was written. Add --write." if left else "There is nothing to add."
