"""Whether an edit added a bypass of the project's invariants."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from coherence.edits.model import Flaw, Standing
from coherence.enforcement.report import Result
from coherence.journal.runs import Verdict
from coherence.model.quoting import one_line, quoted

Check = Callable[[], Sequence[Result]]  # The way in knows how to reach the daemon.


def standing_of(results: Sequence[Result]) -> Standing:
    return Standing(
        {r.address: dict(Counter(place.file for place in r.bypasses)) for r in results},
        {
            r.address: one_line(r.entry.reason)
            for r in results
            if r.entry.verdict is Verdict.NOT_RUN
        },
    )


def added_bypasses(before: Standing, results: Sequence[Result], own: set[str]) -> Iterator[Flaw]:
    """Only in the edit's own files, and not for a bypass that merely moved among them."""
    for result in results:
        earlier = before.bypasses.get(result.address)
        places = [place for place in result.bypasses if place.file in own]
        if earlier is None or len(places) <= sum(earlier.get(file, 0) for file in own):
            continue
        now = Counter(place.file for place in places)
        for place in (p for p in places if now[p.file] > earlier.get(p.file, 0)):
            message = f"{quoted(place.text, 120)} bypasses {quoted(result.entry.name)}."
            fix = f"{result.remedy[0].upper()}{result.remedy[1:]}. Why: {quoted(result.because)}"
            yield Flaw("bypass", message, fix, place.file, place.line)
