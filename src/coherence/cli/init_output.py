"""What `coherence init` prints."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from coherence.adoption.chores import chores
from coherence.adoption.init import Adoption, Written
from coherence.adoption.proposals.rules import Proposal
from coherence.hosts.registry import HOSTS
from coherence.model.quoting import counted, one_line, quoted, shell_word

_NAMED = 3  # Of a longer list, in a line of evidence.
_COMPONENTS = 12


def findings(adoption: Adoption) -> Iterator[str]:
    survey = adoption.survey
    kinds = Counter(f"{each.framework} {each.kind}" for each in adoption.entrances)
    rows = {
        "Languages": (f"{name} ({counted(n, 'file')})" for name, n in survey.languages.items()),
        "Tests": (f"{t.runner} in {t.folder} ({counted(t.files, 'file')})" for t in survey.tests),
        "Agents": (f"{HOSTS[name].title} ({sign})" for name, sign in survey.hosts.items()),
        "Checkers": (f"{name} ({', '.join(d.settings)})" for name, d in adoption.imports.items()),
        "Components": adoption.components,
        "Entrances": (counted(number, kind) for kind, number in kinds.most_common()),
    }
    for title, items in rows.items():
        yield f"{title:<12}{_some(items, _COMPONENTS) or 'none found'}"


def planned(adoption: Adoption) -> Iterator[str]:
    yield "\nTo set up:" if adoption.changes else "\nThere is nothing left to set up."
    for change in adoption.changes:
        yield f"  {_some(change.files, _NAMED)}: {change.purpose}"


def introduction(proposals: Sequence[Proposal], is_chosen: bool) -> Iterator[str]:
    if proposals and not is_chosen:
        yield f"\n{counted(len(proposals), 'proposed rule')}, the best first."
        yield "Each names something costly that your code reaches through one door (`chokepoint`)."
        yield "Keep a rule if you would object to new code that went around that door."
    elif not is_chosen:
        yield "\nNo new rule to propose: nothing costly was found behind one door."


def described(proposal: Proposal) -> Iterator[str]:
    shown, callers = proposal.evidence, proposal.callers
    place = f"{one_line(shown.file)}:{shown.line}"
    yield f"\n{one_line(proposal.id)}"
    sign = f"{one_line(shown.what)} at {place}" if shown.what else f"going by its name, at {place}"
    yield f"  Cost: {proposal.cost} ({sign})"
    yield f"  Relied on by {counted(len(callers), 'file')}: {_some(callers, _NAMED)}"
    for lines, noun, plural in (
        (proposal.bypasses, "bypass", "bypasses"),
        (proposal.possible, "possible site", ""),
    ):
        if lines:
            places = _some((f"{line.file}:{line.line}" for line in lines), _NAMED)
            yield f"  {counted(len(lines), noun, plural)} today: {places}"
    if not proposal.bypasses:
        yield f"  No {'confirmed ' * bool(proposal.possible)}bypass today"
    yield from (f"    {line}" for line in proposal.bullet.splitlines())


def outcome(
    adoption: Adoption, proposals: Sequence[Proposal], is_set_up: bool, accepted: Sequence[Written]
) -> Iterator[str]:
    yield ""
    yield from (f"Note: {note}" for note in adoption.notes)
    written = [file for change in adoption.changes if is_set_up for file in change.files]
    if written:
        yield f"Wrote {_some(written, _COMPONENTS)}."
    for rule in accepted:
        yield f"Added {quoted(rule.address)} at {one_line(rule.file)}:{rule.line}."
    if not written and not accepted:
        yield "Nothing was written."
    here = os.path.relpath(adoption.root)
    is_inside = os.path.realpath(".").startswith(f"{adoption.root}/") or here == "."
    yield "\nNext:" if is_inside else f"\nNext, in {one_line(here)}:"
    for command, why in _next_steps(adoption, proposals, is_set_up, accepted):
        yield f"  {command:<32}  # {why}"
    yield "\nWhat stays manual:"
    yield from (f"  - {chore}" for chore in chores(adoption))


def record(
    adoption: Adoption, proposals: Sequence[Proposal], is_set_up: bool, accepted: Sequence[Written]
) -> dict[str, object]:
    survey = adoption.survey
    steps = _next_steps(adoption, proposals, is_set_up, accepted)
    groups = Counter((each.framework, each.kind) for each in adoption.entrances)
    return {
        "languages": survey.languages,
        "unread": survey.unread,
        "tests": survey.tests,
        "hosts": survey.hosts,
        "checkers": {name: drafts.settings for name, drafts in adoption.imports.items()},
        "components": [{"folder": f, "files": n} for f, n in adoption.components.items()],
        "entrances": [{"framework": f, "kind": k, "count": n} for (f, k), n in groups.items()],
        "changes": [
            {"files": change.files, "purpose": change.purpose, "written": is_set_up}
            for change in adoption.changes
        ],
        "proposals": proposals,
        "accepted": accepted,
        "notes": adoption.notes,
        "next": [command for command, _ in steps],
        "manual": list(chores(adoption)),
    }


def _next_steps(
    adoption: Adoption, proposals: Sequence[Proposal], is_set_up: bool, accepted: Sequence[Written]
) -> Iterator[tuple[str, str]]:
    is_pending = bool(adoption.changes) and not is_set_up
    # Until a folder is listed, a command in it would act on the whole repository.
    again = "coherence init ." if is_pending and adoption.root != adoption.top else "coherence init"
    if is_pending:
        yield f"{again} --yes", "set up, and accept no rule"
    if len(accepted) < len(proposals):
        yield f"{again} --accept ID", "keep a rule, by the ID on its first line"
    for rule in (each for each in accepted if each.bypasses):
        frozen = counted(rule.bypasses, "bypass", "bypasses")
        command = f"coherence baseline --invariant {shell_word(rule.address)}"
        yield command, f"freeze its {frozen}, so that only new ones fail"
    if accepted or adoption.project.rules or (is_set_up and adoption.imports):
        yield "coherence run", "check the rules"
    if accepted:
        yield "coherence spec", "see what each needs to become an invariant, such as `kinds:`"
    if is_set_up and adoption.hosts:
        yield "coherence doctor", "see that the hooks answer"
    yield "coherence scope", "see the map"
    if accepted or (is_set_up and adoption.changes):
        yield "git status", "review what was written, and commit it"


def _some(items: Iterable[str], most: int) -> str:
    every = list(items)
    more = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(map(one_line, every[:most])) + more
