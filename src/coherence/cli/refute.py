"""`coherence refute`: show that an oracle's test fails when its invariant is broken."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import click
from msgspec.structs import asdict, replace

from coherence.cli import suggestions
from coherence.cli.common import (
    agent_option,
    json_option,
    print_json,
    project_or_registry,
    session_option,
    timeout_option,
)
from coherence.cli.each_project import holders_of
from coherence.cli.query_common import read_specs
from coherence.cli.recording import callers_writer
from coherence.journal.refusals import check_texts
from coherence.journal.runs import ORACLE, Instrument, Refutation, Run, Verdict
from coherence.journal.stamp import now, stamp
from coherence.journal.store import append_run
from coherence.model.problems import InputError
from coherence.model.quoting import one_line, quoted
from coherence.oracles import patches
from coherence.oracles.check import entry_of
from coherence.oracles.discovery import read_suite
from coherence.oracles.refuting import Attempt, Refuter
from coherence.oracles.renames import history_of, key_of
from coherence.oracles.standing import entries_now, fingerprint_of
from coherence.spec.model import Invariant
from coherence.spec.select import select
from coherence.spec.states import VACUOUS, state_of
from coherence.workspace.registry import address_from_top
from coherence.workspace.roots import adopted_folders

_NEXT = {
    "red": "Undo the break, then `coherence run`: a pass completes the refutation.",
    "green": "Break what the invariant forbids, or make the test notice. Nothing was recorded. "
    "If the test starts Python in a copy, it must pass PYTHONPATH on, or the original runs.",
    VACUOUS: "Restore the test's assertions. Until then the oracle is `not run`.",
    "stale": "Make the break again on today's code, and give it to `coherence refute --patch`.",
}
_NO_PATCH = (
    "No patch was kept, since no uncommitted change could be singled out as the break. To make it "
    "replayable, `git add` your other work before you break the code, or use --patch."
)


class Told(NamedTuple):
    invariant: str
    result: str
    reason: str
    patch: str | None  # As kept.


@click.command()
@click.argument(
    "name", metavar="[INVARIANT]", required=False, shell_complete=suggestions.invariants
)
@click.option("--broke", help="What was broken. Alone: the break is in the working tree now.")
@click.option(
    "--patch",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="A break to try in a throw-away copy. `-` is standard input.",
)
@click.option("--replay", is_flag=True, help="Try the kept break again. Default: every oracle's.")
@click.option("--no-record", is_flag=True, help="Write nothing to the project: for CI.")
@timeout_option
@json_option
@session_option
@agent_option
def refute(
    name: str | None,
    broke: str | None,
    patch: str | None,
    replay: bool,
    no_record: bool,
    timeout: float,
    as_json: bool,
    session: str | None,
    agent: str | None,
) -> None:
    """Show that an invariant's test fails when the code is broken.

    Exits 1 if a test did not go red, or could not run.
    """
    if replay == bool(broke or patch) or not (name or replay):
        raise InputError(
            'Give an invariant with --broke "<what>" or --patch FILE, or use --replay.'
        )
    check_texts({"broke": broke} if broke else {})
    top = project_or_registry()
    chosen, given = _chosen(top, name), _read_patch(patch) if patch else None
    told: list[Told] = []
    for folder, oracles in chosen.items():
        writer = callers_writer(session, agent, root=top / folder)
        with closing(writer.index):
            author = None if no_record else (writer.session, writer.agent)
        bench = _Bench(top / folder, timeout, author)
        for oracle in oracles:
            each = (
                bench.replay(oracle, bool(name)) if replay else bench.refute(oracle, broke, given)
            )
            if each:
                told.append(each._replace(invariant=address_from_top(folder, oracle.address)))
    if as_json:
        print_json({"refutations": [each._asdict() for each in told]})
    else:
        click.echo("\n".join(map(_describe, told)) or "No oracle has a kept break to replay.")
    sys.exit(0 if all(each.result in ("witnessed", "red") for each in told) else 1)


class _Bench:
    def __init__(self, root: Path, timeout: float, author: tuple[str, str] | None) -> None:
        self._root, self._timeout, self._author = root, timeout, author
        self._suite = read_suite(root)

    def refute(self, oracle: Invariant, broke: str | None, patch: bytes | None) -> Told:
        refuter = Refuter(self._suite, oracle.via, self._timeout)
        attempt = refuter.round(patch) if patch else refuter.witness()
        if attempt.result not in ("witnessed", "red"):
            return Told(oracle.address, attempt.result, attempt.reason, None)
        self._record(oracle, attempt, broke or "the kept patch")
        return Told(oracle.address, attempt.result, attempt.reason, attempt.patch.decode() or None)

    def replay(self, oracle: Invariant, is_named: bool) -> Told | None:
        history = history_of(self._root, [oracle])
        kept = history.refutations.get(key_of(oracle))
        if kept is None or kept.patch is None:
            reason = "It has no kept break. Give one to `coherence refute --patch`."
            known = entries_now(self._root, [oracle], history).get(key_of(oracle))
            is_owed = is_named or (known and known.lapse)
            return Told(oracle.address, "not run", reason, None) if is_owed else None
        attempt = Refuter(self._suite, oracle.via, self._timeout).round(kept.patch.encode())
        if attempt.result in ("witnessed", "green"):
            self._record(oracle, attempt, kept.broke, kept)
        result = VACUOUS if attempt.result == "green" else attempt.result
        return Told(oracle.address, result, attempt.reason, kept.patch)

    def _record(
        self, oracle: Invariant, attempt: Attempt, broke: str, kept: Refutation | None = None
    ) -> None:
        if self._author is None:
            return
        made: dict[str, Any] = asdict(stamp(self._root, *self._author))
        is_red = attempt.result != "green"
        record = Refutation(
            **made,
            kind="refutation" if is_red else "replay",
            component=oracle.component,
            name=oracle.name,
            form=ORACLE,
            broke=broke,
            verdict=Verdict.FAIL if is_red else Verdict.PASS,
            reason=attempt.reason,
            fingerprint=fingerprint_of(self._root, oracle.via, attempt.files),
            files=attempt.files,
            patch=attempt.patch.decode() or None,
            restored=attempt.result == "witnessed",
        )
        if not kept or _gist(kept) != _gist(record):
            append_run(self._root, record)
        if attempt.green:  # The round's first step was a check of the working tree.
            history = history_of(self._root, [oracle])
            entry = entry_of(self._root, oracle, attempt.green, history)
            state = state_of(oracle, history.latest_entries() | {key_of(oracle): entry})
            entries = (replace(entry, state=state),)
            made |= {
                "at": now(),
                "instrument": Instrument("none", "none"),
                "latency": entry.latency,
            }
            append_run(self._root, Run(**made, invariants=entries))


def _gist(record: Refutation) -> object:
    return record.verdict, record.fingerprint, record.restored


def _chosen(top: Path, name: str | None) -> dict[str, list[Invariant]]:
    """By folder: "." for a project, or those that a registry has adopted."""
    names, folders = (name,) if name else (), adopted_folders(top)
    asked = holders_of(top, names) if folders and name else dict.fromkeys(folders or ["."], names)
    found = {
        folder: [each for each in select(read_specs(top / folder).invariants, own) if each.via]
        for folder, own in asked.items()
    }
    addresses = [address_from_top(f, each.address) for f, own in found.items() for each in own]
    if name and not addresses:
        raise InputError(f"{quoted(name)} has no `via:`. `coherence run` refutes a chokepoint.")
    if name and len(addresses) > 1:
        choices = ", ".join(map(quoted, addresses))
        raise InputError(f"Several invariants are named {quoted(name)}. Give one of {choices}.")
    return {folder: oracles for folder, oracles in found.items() if oracles}


def _read_patch(path: str) -> bytes:
    with click.open_file(path, "rb") as file:
        patch = patches.cleaned(file.read())
    if b"@@" not in patch and b"diff --git" not in patch:
        raise InputError(f"{quoted(path)} is not a patch. Make one with `git diff > break.patch`.")
    if cause := patches.why_not_kept(patch):
        raise InputError(f"{quoted(path)} cannot be kept: {cause}. Make a smaller break.")
    return patch


def _describe(told: Told) -> str:
    lines = [one_line(told.reason, 700), _NEXT.get(told.result, "")]
    lines += [_NO_PATCH] if told.result == "red" and not told.patch else []
    heading = f"{click.style(f'{told.result:<9}', bold=True)}  {one_line(told.invariant)}"
    return "\n  ".join([heading, *filter(None, lines)])
