"""A baseline of entrances with no traced control that has grown."""

from collections.abc import Iterator

from coherence.journal.index import Index
from coherence.model.quoting import quoted
from coherence.model.weakenings import Weakening, weakening_id
from coherence.structure.gaps import GAPS, accepted_gaps
from coherence.weakening.comparison import Comparison
from coherence.weakening.records import file_of, records_at


def grown_gaps(comparison: Comparison, journal: Index) -> Iterator[Weakening]:
    """A first baseline adopts the project as it stands. Only a retraction lets a later one grow."""
    now = accepted_gaps(journal.answers(GAPS.topic))
    if not now.gaps:
        return
    earlier = accepted_gaps(records_at(comparison.commit, GAPS.topic, '"retraction"'))
    # One that only moved to another component has left its old place.
    moved = {name for _, name in earlier.gaps - now.gaps}
    grown = sorted(n for _, n in now.gaps - earlier.gaps if n not in moved)
    if earlier.records and grown:
        files = [file_of(comparison.project.root, id) for id in now.records]
        yield Weakening(
            id=weakening_id("baseline", GAPS.topic, grown),
            kind="baseline",
            file=files[-1],
            sentence="The baseline of entrances with no traced control has grown by "
            f"{quoted(', '.join(grown))}.",
            subject=GAPS.topic,
            causes=tuple(files),
        )
