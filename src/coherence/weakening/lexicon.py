"""Rejected names that are looked for less than they were, and a lexicon baseline that has grown."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec import Struct

from coherence.journal.baselines import baseline_topic
from coherence.journal.index import Index
from coherence.journal.records import Decision
from coherence.lexicon.amendments import Change
from coherence.lexicon.load import lexicon_path
from coherence.lexicon.model import Ban, enforceable
from coherence.lexicon.words import forms_of, spoken
from coherence.model.quoting import counted, quoted
from coherence.model.weakenings import Weakening, weakening_id
from coherence.weakening.comparison import Comparison
from coherence.weakening.records import file_of, records_at

_APPLIED, _BASELINE = "lexicon apply ", "lexicon baseline"


class _Applied(Struct, frozen=True):
    change: Change


def lifted_names(comparison: Comparison, journal: Index) -> Iterator[Weakening]:
    """However it came about: an entry removed or qualified, a name accepted, the file gone."""
    before, after = comparison.before, comparison.after
    kept = set(after.bans)
    lost = [b for b in before.bans if b not in kept and not any(_covers(k, b) for k in kept)]
    changes = list(_changes_by_a_person(comparison, journal)) if lost else []
    files = lexicon_path(after.config), lexicon_path(before.config)
    for ban in (ban for ban in lost if not any(_lifts(change, ban) for change in changes)):
        is_narrowed = any(each.name == ban.name for each in kept)
        what = "is now rejected only in code" if is_narrowed else "is no longer rejected"
        yield Weakening(
            id=weakening_id("rejected name", ban.name, is_narrowed),
            kind="rejected name",
            file=files[0],
            sentence=f"The name {quoted(ban.name)} {what}.",
            subject=ban.name,
            causes=(*files, *comparison.configs),
        )


def _covers(new: Ban, old: Ban) -> bool:
    """`client` also finds `clients` and `api client`."""
    is_found = any(f" {' '.join(form)} " in f" {old.name} " for form in forms_of(new.name))
    return is_found and new.only_in_code <= old.only_in_code


def _changes_by_a_person(comparison: Comparison, journal: Index) -> Iterator[Change]:
    """One that the base had is spent: its name may have been rejected again."""
    spent = {record.id for record in records_at(comparison.commit, _APPLIED)}
    for record in journal.standing(Decision):
        topic = baseline_topic(record) or ""
        if record.human and topic.startswith(_APPLIED) and record.id not in spent:
            with suppress(msgspec.DecodeError):
                yield msgspec.json.decode(record.chose.removeprefix(topic), type=_Applied).change


def _lifts(change: Change, ban: Ban) -> bool:
    if change.action in ("reject", "retire"):
        return False
    if "rejected" in change.entry and spoken(change.name) == spoken(ban.concept):
        return True
    lists = (each for each in change.entry.values() if isinstance(each, list | dict))
    given = [change.name, change.value, *(str(name) for each in lists for name in each)]
    names = {name for text in given for name, _ in enforceable(text)}
    return any(" ".join(form) == ban.name for name in names for form in forms_of(name))


def grown_names(comparison: Comparison, journal: Index) -> Iterator[Weakening]:
    """Baselines intersect, so only a retraction lets a name's grow."""
    standing = journal.answers(_BASELINE)
    if not standing or not comparison.before.bans:
        return
    # Most looks should not wait for the finder to load.
    from coherence.lexicon.baseline import NAMES, beyond, is_covered
    from coherence.lexicon.vocabulary import Vocabulary

    earlier = NAMES.read(records_at(comparison.commit, _BASELINE, '"retraction"'))
    now, root = NAMES.read(standing), comparison.project.root
    if not (retracted := sorted(earlier.keys() - now.keys())):
        return
    was = list(earlier.values())
    hits = [hit for hit in Vocabulary(root).scan(["."]).hits if is_covered(hit.name, was)]
    if grown := sorted(set(beyond(root, hits, was)) - set(beyond(root, hits, list(now.values())))):
        # A later one only shrinks it, and so leaves an approval standing.
        first = next((id for id in now if id not in earlier), next(iter(now)))
        places = ", ".join(dict.fromkeys(f"{hit.spelled} in {hit.file}" for hit in grown))
        yield Weakening(
            id=weakening_id("baseline", _BASELINE, retracted, first),
            kind="baseline",
            file=file_of(root, first),
            sentence=f"The lexicon's baseline has grown by {counted(len(grown), 'finding')}: "
            f"{quoted(places)}.",
            subject=_BASELINE,
        )
