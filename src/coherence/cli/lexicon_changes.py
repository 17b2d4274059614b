"""`coherence lexicon propose`, `apply`, `recover`, `baseline` and `changes`."""

import json
import sys
from collections import Counter
from typing import Any, get_args

import click

from coherence.cli.common import agent_option, json_option, print_json, project_root, session_option
from coherence.cli.lexicon import as_findings, described
from coherence.cli.recording import (
    because_option,
    callers_writer,
    human_option,
    id_argument,
    recording,
)
from coherence.journal.records import Decision, Record
from coherence.journal.refusals import refusal
from coherence.journal.writer import Writer
from coherence.lexicon import proposals
from coherence.lexicon.amendments import Action, Change
from coherence.lexicon.baseline import NAMES, beyond, frozen, is_covered
from coherence.lexicon.load import require_sound
from coherence.lexicon.survey import survey
from coherence.lexicon.vocabulary import Vocabulary
from coherence.model.problems import InputError
from coherence.model.quoting import counted, one_line, quoted

_NOTED_TERMS, _LEADING_TERMS = 200, 30


def _entry(ctx: click.Context, option: click.Parameter, text: str | None) -> dict[str, Any]:
    try:
        entry = json.loads(text or "{}")
    except ValueError as error:
        raise InputError(f"--entry is not JSON: {error}.") from error
    if not isinstance(entry, dict):
        raise InputError("--entry must be a JSON object, with a concept's fields.")
    return entry


@click.command()
@click.argument("action", type=click.Choice(get_args(Action)))
@click.argument("name", metavar="CONCEPT", type=str.strip)
@click.argument("value", default="", type=str.strip)
@click.option("--definition", default="", help="For declare and define.")
@click.option("--because", default="", help="Why a name is rejected. Agents are told.")
@click.option("--entry", callback=_entry, help="More of the concept's fields, as JSON.")
@click.option("--qualify", is_flag=True, help="Rename without rejecting the old name.")
@click.option("--drop", multiple=True, help="For define: properties.<key> or detail.<key>.")
@json_option
def propose(as_json: bool, **fields: Any) -> None:
    """Preview a change to the lexicon. VALUE is the alias, rejected name or new name."""
    change = Change(**fields)
    preview = proposals.propose(Vocabulary(project_root()), change)
    proposal, files = preview.proposal, Counter(hit.file for hit in preview.added)
    if as_json:
        counts = {"findings": len(preview.added), "files": len(files), "cleared": preview.cleared}
        flags = {"needsHuman": proposal.needs_a_person, "enforced": preview.is_enforced}
        print_json({"id": proposal.id, "change": change} | counts | flags)
        return
    lines = [f"{proposal.id}: {change.action} {one_line(f'{change.name} {change.value}')}"]
    if not preview.is_enforced:
        lines.append(
            f"{quoted(change.value)} would be shown to agents but not looked for: it is accepted "
            "in another sense, or is a phrase and no name."
        )
    elif files or change.action in ("reject", "rename", "retire"):
        found = counted(len(preview.added), "finding")
        lines.append(f"It would cause {found}, in {counted(len(files), 'file')}.")
        lines += [f"  {count:>4}  {one_line(file)}" for file, count in files.most_common(5)]
        lines += [f"  Such as {h.place}: {one_line(h.text, 100)}" for h in preview.added[:3]]
    lines += [f"It would clear {counted(preview.cleared, 'finding')}."] if preview.cleared else []
    human = ' --human "<what a person said>"' if proposal.needs_a_person else ""
    lines.append(f'Next: coherence lexicon apply {proposal.id} --because "<why>"{human}')
    click.echo("\n".join(lines))


@click.command()
@id_argument
@because_option("Why this change.")
@click.option("--over", multiple=True, help="What you rejected instead. Repeatable.")
@human_option
@recording
def apply(writer: Writer, **fields: Any) -> Record:
    """Write a proposal into the lexicon, and record the decision."""
    return proposals.apply(Vocabulary(writer.root), writer, **fields)


@click.command()
@session_option
@agent_option
def recover(session: str | None, agent: str | None) -> None:
    """Finish an apply that was interrupted."""
    writer = callers_writer(session, agent)
    record = proposals.recover(Vocabulary(writer.root), writer)
    click.echo(f"Finished, as decision {record.id}." if record else "No apply was interrupted.")


@click.command()
@click.option("--because", default="these names were in use before they were rejected")
@recording
def baseline(writer: Writer, because: str) -> Record:
    """Freeze today's findings, so that only new ones fail. It never grows for a name."""
    vocabulary = Vocabulary(writer.root)
    known, scan, earlier = (
        require_sound(vocabulary.lexicon),
        vocabulary.scan(),
        vocabulary.baselines,
    )
    if scan.unread:
        raise refusal(str(scan.unread[0]))
    new = {hit for hit in beyond(writer.root, scan.hits, earlier) if is_covered(hit.name, earlier)}
    kept = [hit for hit in scan.hits if hit not in new]
    terms = (each.term for each in survey(vocabulary)[:_NOTED_TERMS])
    chose = NAMES.chose(frozen(kept, known.bans, terms))
    record = writer.write(Decision, chose=chose, because=because)
    said = f"Froze {counted(len(kept), 'finding')}."
    said += f" {len(new)} more came after the first baseline, and still fail." if new else ""
    click.echo(said, err=True)
    return record


@click.command()
@json_option
def changes(as_json: bool) -> None:
    """Show the findings and the undefined terms that came after the baseline."""
    vocabulary = Vocabulary(project_root())
    known, baselines = require_sound(vocabulary.lexicon), vocabulary.baselines
    if not baselines:
        raise InputError("There is no baseline yet. Record one with `coherence lexicon baseline`.")
    new = beyond(vocabulary.root, vocabulary.scan().hits, baselines)
    noted = set(baselines[-1].unknown)
    terms = [each for each in survey(vocabulary)[:_LEADING_TERMS] if each.term not in noted]
    if as_json:
        print_json({"findings": as_findings(new, known), "terms": terms})
    else:
        lines = list(described(new, known))
        lines += [f"New undefined terms: {', '.join(t.term for t in terms)}."] if terms else []
        click.echo("\n".join(lines) or "Nothing is new since the baseline.")
    sys.exit(1 if new else 0)
