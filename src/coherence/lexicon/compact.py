"""The lexicon as an agent is given it, cut down to fit."""

from collections.abc import Iterator
from itertools import accumulate, takewhile

from coherence.lexicon.model import Concept, Lexicon
from coherence.model.quoting import quoted

_HEADING = "The project's vocabulary. Use these names in code and prose, never the rejected ones:"
_LOOK_UP = "`coherence query lexicon <term>`"


def compact(lexicon: Lexicon, room: int) -> str:
    """Whole if it fits; else without definitions; else as many names as fit."""
    concepts = sorted(lexicon.concepts, key=lambda concept: not concept.protected)
    loose = [ban.name for ban in lexicon.bans.values() if not ban.concept]
    rest = [f"- Also rejected: {quoted(', '.join(loose))}"] if loose else []
    if not concepts and not rest:
        return ""
    for defines, note in ((True, []), (False, [f"Definitions were left out: {_LOOK_UP}."])):
        lines = list(_within((f"- {_entry(c, defines)}" for c in concepts), room))
        text = "\n".join([_HEADING, *lines, *rest, *note])
        if len(lines) == len(concepts) and len(text) <= room:
            return text
    names = list(_within((quoted(c.name, 60) for c in concepts), room - 2 * len(_HEADING) - 60))
    more = f" and {len(concepts) - len(names)} more concepts" if concepts[len(names) :] else ""
    left_out = f"Definitions, rejected names{more} were left out: {_LOOK_UP}."
    return "\n".join([_HEADING, " ".join(names), left_out])


def _entry(concept: Concept, defines: bool) -> str:
    text = concept.name
    text += f" (also {', '.join(concept.aliases)})" if concept.aliases else ""
    text += f": {concept.first_sentence[:240]}" if defines else ""
    rejected = [each.text for each in concept.alternatives]
    return quoted(text, 400) + (f" Not {quoted(', '.join(rejected), 160)}" if rejected else "")


def _within(texts: Iterator[str], room: int) -> Iterator[str]:
    sized = accumulate(texts, lambda at, text: (at[0] + len(text) + 1, text), initial=(0, ""))
    return (text for _, text in takewhile(lambda at: at[0] <= room, sized) if text)
