"""`coherence scaffold control`: what to do about entrances with no traced control."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import click

from coherence.adoption.controls import Closures, Cluster, clusters
from coherence.adoption.spec_edits import Edit, apply
from coherence.cli.common import agent_option, json_option, print_json, session_option, work_option
from coherence.cli.map_text import caveats, listed
from coherence.cli.query_common import problems_note
from coherence.cli.query_structure import confirm_options, surveyed
from coherence.cli.recording import callers_writer
from coherence.cli.scaffold_entrances import shown_edits
from coherence.journal.records import Decision
from coherence.model.problems import InputError, UnavailableError
from coherence.model.quoting import counted, one_line, quoted, visible, with_texts
from coherence.model.spelling import suggest
from coherence.structure.atlas import Atlas
from coherence.structure.folders import above
from coherence.structure.gaps import GAPS, Gaps, accepted_gaps, gap_of, standing_for
from coherence.structure.model import NO_TRACED_CONTROL, Entrance, Map
from coherence.workspace.roots import from_root

_CLUSTERS, _NAMES, _LONE = 8, 4, 15  # Shown unless the whole is asked for.
_BECAUSE = "These entrances are older than the baseline, and are yet to be looked at."


class Wish(NamedTuple):
    """How to close the gaps. Each is empty unless it was given."""

    form: str
    guard: str
    invariant: str
    protects: str
    reason: str


@click.command()
@click.argument("names", metavar="[ENTRANCE]...", nargs=-1)
@click.option("--all", "every", is_flag=True, help="Every gap beyond the baseline.")
@click.option("--component", metavar="FOLDER", help="Only the gaps under this folder.")
@click.option("--whole", is_flag=True, help="Leave nothing out, not even the baseline's gaps.")
@click.option(
    "--as",
    "form",
    type=click.Choice(["invariant", "guard", "name", "none"]),
    help="Draft a new rule, a `guard:`, its name in a test's `entrances:`, or a waiver.",
)
@click.option("--guard", help="The chokepoint, as `symbol` or `symbol in file`.")
@click.option("--invariant", help="For --as name: the rule whose test covers it.")
@click.option("--protects", help="For --as invariant: what only the chokepoint may use.")
@click.option("--reason", help="Why it needs no control, or why the baseline is taken.")
@click.option("--write", is_flag=True, help="Change the specs instead of printing the lines.")
@click.option("--baseline", is_flag=True, help="Accept today's gaps. A baseline only shrinks.")
@confirm_options
@json_option
@session_option
@agent_option
@work_option
def control(
    names: tuple[str, ...],
    every: bool,
    component: str | None,
    whole: bool,
    form: str | None,
    guard: str | None,
    invariant: str | None,
    protects: str | None,
    reason: str | None,
    write: bool,
    baseline: bool,
    confirm: bool | None,
    seconds: float | None,
    as_json: bool,
    **caller: str | None,
) -> None:
    """Show what the entrances with no traced control share, and draft what would close the gap.

    Without --as, exits 1 if a gap is beyond the baseline.
    """
    form = form or ("guard" if guard else "name" if invariant else None)
    wish = Wish(*((text or "").strip() for text in (form, guard, invariant, protects, reason)))
    if baseline and (names or component or form or write):
        raise click.UsageError("--baseline covers the whole project, and takes only --reason.")
    if not baseline:
        _check_usage(bool(names), every or bool(component), wish, write)
    with surveyed((), (), confirm, seconds) as (atlas, _, drawn):
        if not baseline:
            gaps, accepted = _chosen(atlas.root, drawn, names, component, whole)
            found = list(clusters(atlas, gaps))
    if baseline:
        sys.exit(_take_baseline(atlas, drawn, wish.reason or _BECAUSE, as_json, caller))
    edits = _edits(Closures(atlas), found, wish) if form and gaps else []
    if write and edits:
        apply(atlas.root, edits)
    if as_json:
        rows = [{"rule": c.rule, "helper": c.door, "entrances": _names(c)} for c in found]
        answer = {"gaps": rows, "baselined": len(accepted), "drafts": edits, "notes": drawn.notes}
        print_json(with_texts(answer | {"written": write and bool(edits)}, visible))
    else:
        lines = _drafted(edits, write) if edits else _described(found, accepted, bool(form), whole)
        click.echo("\n".join([*lines, *caveats(drawn), *problems_note(atlas.specs)]).strip())
    sys.exit(int(not form and any(gap.id not in accepted for gap in gaps)))


def _check_usage(is_named: bool, is_wide: bool, wish: Wish, write: bool) -> None:
    form = wish.form
    faults = (
        (is_named == is_wide, "Name entrances, or give --all or --component, or --baseline."),
        (write and not form, "Say with --as what to write."),
        (form == "guard" and not wish.guard, "--as guard needs --guard."),
        (form == "none" and not wish.reason, "--as none needs a --reason."),
        (form != "none" and bool(wish.reason), "--reason goes with --as none or --baseline."),
        (form != "invariant" and bool(wish.protects), "--protects goes with --as invariant."),
        (form in ("none", "name") and not is_named, f"--as {form} needs each entrance named."),
    )
    if fault := next((message for is_wrong, message in faults if is_wrong), None):
        raise click.UsageError(fault)


def _chosen(
    root: Path, drawn: Map, names: Sequence[str], component: str | None, whole: bool
) -> tuple[list[Entrance], set[str]]:
    """The gaps that were asked about, and the ids of those in the baseline."""
    if names:
        gaps = [each for each in dict.fromkeys(_find(drawn, name) for name in names) if each.gap]
        return gaps, {gap.id for gap in gaps if gap.baselined}
    folder = from_root(root, component) if component else "."
    if not (root / folder).is_dir():
        raise InputError(f"{quoted(folder)} is not a folder. Give a component's.")
    gaps = [each for each in drawn.entrances if each.gap and folder in above(each.file)]
    shown = [gap for gap in gaps if whole or not gap.baselined]
    return shown, {gap.id for gap in gaps if gap.baselined}


def _find(drawn: Map, name: str) -> Entrance:
    sought = " ".join(name.split()).casefold()
    found = [e for e in drawn.entrances if sought in (e.id.casefold(), e.name.casefold())]
    found = found or [e for e in drawn.entrances if sought and sought in e.name.casefold()]
    if len(found) == 1:
        return found[0]
    if found:
        options = listed([each.id for each in found], 5, False)
        raise InputError(f"Several entrances match {quoted(name)}: {options}.")
    fix = suggest(
        name, [e.name for e in drawn.entrances], "`coherence query spine --all` lists them."
    )
    raise InputError(f"No entrance is named {quoted(name)}. {fix}")


def _edits(closures: Closures, found: list[Cluster], wish: Wish) -> list[Edit]:
    gaps = [gap for cluster in found for gap in cluster.entrances]
    if wish.form == "none":
        return closures.waived(gaps, wish.reason)
    if wish.form == "name":
        return closures.named(gaps, wish.invariant)
    if wish.form == "guard":
        return closures.guarded(gaps, wish.guard)
    if wish.guard:
        return closures.ruled(Cluster(gaps), wish.guard, wish.protects)
    # One rule at a time, for the most gaps: each takes a person's thought.
    largest = next((cluster for cluster in found if not cluster.rule), None)
    return closures.ruled(largest, "", wish.protects) if largest else []


def _names(cluster: Cluster) -> list[str]:
    return [gap.name for gap in cluster.entrances]


def _drafted(edits: list[Edit], is_written: bool) -> Iterator[str]:
    if not is_written:
        yield from shown_edits(edits)
        yield "\n--write makes these changes."
        return
    files = listed(list(dict.fromkeys(edit.file for edit in edits)), 8, False)
    todo = "Fill in each <placeholder>, then" if any(" <" in e.text for e in edits) else "Next:"
    yield f"Changed {files}. {todo} `coherence run` and `coherence query spine`."


def _described(
    found: list[Cluster], accepted: set[str], wants_draft: bool, whole: bool
) -> Iterator[str]:
    gaps = [gap for cluster in found for gap in cluster.entrances]
    held = sum(gap.id in accepted for gap in gaps)
    said = f"{counted(len(gaps), 'entrance')} with {NO_TRACED_CONTROL}"
    if len(accepted) > held:
        said += f" beyond the {len(accepted)} in the baseline"
    yield said + (f", {held} in the baseline." if held else ".")
    shared = [cluster for cluster in found if cluster.rule or cluster.helper]
    for cluster in shared if whole else shared[:_CLUSTERS]:
        yield from _shared(cluster, whole)
    if rest := [] if whole else shared[_CLUSTERS:]:
        yield f"\n--whole shows {sum(len(c.entrances) for c in rest)} that share other helpers."
    for cluster in found[len(shared) :]:
        yield f"\nNothing named like a check is on the route of {len(cluster.entrances)}:"
        lone = cluster.entrances if whole else cluster.entrances[:_LONE]
        yield from (f"  {one_line(e.name)}  {one_line(e.file)}:{e.line}" for e in lone)
        if more := len(cluster.entrances) - len(lone):
            yield f"  --whole shows {more} more"
        yield "  Look at each. If it is meant to be open, say why: ENTRANCE --as none --reason WHY."
    if len(gaps) > held and not accepted and not wants_draft:
        yield "\n--baseline accepts today's gaps, so that only new ones are listed."


def _shared(cluster: Cluster, whole: bool) -> Iterator[str]:
    count = len(cluster.entrances)
    if cluster.rule:
        what = f"{quoted(cluster.rule)}, which is not verified"
        step = "`coherence run` says what that rule lacks."
    elif cluster.helper and cluster.helper.file:
        what, step = quoted(cluster.door), "--as invariant drafts a chokepoint there."
    else:
        what, step = (
            f"a library's {quoted(cluster.door)}",
            "--as invariant drafts a rule for a test.",
        )
    yield f"\n{count} {'passes' if count == 1 else 'pass'} {what}:"
    yield f"  {listed(_names(cluster), _NAMES, whole)}"
    yield f"  {step}"


def _take_baseline(
    atlas: Atlas, drawn: Map, because: str, as_json: bool, caller: dict[str, str | None]
) -> int:
    """Returns the exit status."""
    if problems := atlas.specs.problems:
        raise InputError(f"Nothing was recorded, because the specs have problems.\n{problems[0]}")
    if unreadable := atlas.detection.unreadable:
        raise UnavailableError(f"Nothing was recorded: {quoted(unreadable[0])} cannot be read.")
    gaps = [entrance for entrance in drawn.entrances if entrance.gap]
    writer = callers_writer(caller["session"], caller["agent"], caller["work"], atlas.root)
    with closing(writer.index):
        known = accepted_gaps(writer.index.answers(GAPS.topic))
        held = standing_for(drawn.entrances, known)
        if not known.records:
            held = {gap.id: gap_of(gap) for gap in gaps}
        kept, records = frozenset(held.values()), known.records
        if is_recorded := kept != known.gaps:
            chose = GAPS.chose(Gaps(tuple(sorted(kept))))
            records += (writer.write(Decision, chose=chose, because=because).id,)
    beyond = [gap.name for gap in gaps if gap.id not in held]
    if as_json:
        answer = {"gaps": sorted(kept), "beyond": beyond, "records": records}
        print_json(with_texts(answer | {"recorded": is_recorded}, visible))
    else:
        click.echo(f"The baseline holds {counted(len(kept), 'gap')}.")
        if is_recorded:
            click.echo("Commit .coherence/ so that everyone has it.")
        if beyond:
            click.echo(f"It only shrinks, so these stay beyond it: {listed(beyond, _LONE, False)}.")
    return int(bool(beyond))
