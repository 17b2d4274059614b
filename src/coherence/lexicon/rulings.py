"""What people ruled about a term's sense in each component, and whether that still stands."""

from collections import defaultdict
from typing import Literal

from msgspec import Struct

from coherence.code.document import Lines
from coherence.journal.baselines import Baseline
from coherence.journal.records import Decision
from coherence.journal.refusals import refusal
from coherence.journal.writer import Writer
from coherence.lexicon.matcher import Matcher, plain
from coherence.lexicon.scope import is_ours, read_text
from coherence.lexicon.terms import declared_names
from coherence.lexicon.vocabulary import Vocabulary
from coherence.lexicon.words import digest, spoken
from coherence.model.problems import InputError
from coherence.model.quoting import one_line, quoted
from coherence.spec.bearing import component_of
from coherence.spec.load import load_specs
from coherence.workspace.parallel import spread

Disposition = Literal["confirmed", "not-domain", "deferred", "defect"]
SETTLING = ("confirmed", "not-domain")
_SHOWN = 3


class Ruling(Struct, frozen=True):
    term: str
    component: str
    evidence: str
    disposition: Disposition


class Context(Struct, frozen=True):
    """One component's use of a term."""

    component: str
    evidence: str  # Changes with the term's definition and with the names declared after it.
    uses: int
    names: tuple[str, ...]
    lines: tuple[str, ...]
    standing: str  # A disposition, "open" or "reopened".


RULINGS = Baseline("lexicon review", Ruling)


def latest_rulings(vocabulary: Vocabulary) -> dict[tuple[str, str], Ruling]:
    """By term and component."""
    found = RULINGS.read(vocabulary.journal.answers(RULINGS.topic)).values()
    return {(ruling.term, ruling.component): ruling for ruling in found}


def not_of_the_domain(vocabulary: Vocabulary) -> set[str]:
    rulings = latest_rulings(vocabulary).values()
    others = {ruling.term for ruling in rulings if ruling.disposition != "not-domain"}
    return {ruling.term for ruling in rulings} - others


def contexts(vocabulary: Vocabulary, term: str) -> list[Context]:
    if not (name := spoken(term)):
        raise InputError(f"{quoted(term)} holds no word. Give a term.")
    specs = load_specs(vocabulary.root, vocabulary.config, vocabulary.files)
    matcher, rulings = Matcher([name]), latest_rulings(vocabulary)
    files = sorted(f for f in vocabulary.files if is_ours(f) and f != vocabulary.lexicon.file)
    uses: dict[str, list[tuple[int, list[str], str]]] = defaultdict(list)
    read = spread(lambda path: _uses(matcher, path, read_text(f"{vocabulary.root}/{path}")), files)
    for path, use in zip(files, read, strict=True):
        if use[0]:
            component = component_of(specs.components, path)
            uses[component.folder if component else "."].append(use)
    concept, found = vocabulary.lexicon.find(term), []
    for folder, each in sorted(uses.items()):
        names = tuple(sorted({name for _, names, _ in each for name in names}))
        evidence = digest(name, folder, concept.definition if concept else "", *names)[:8]
        ruling = rulings.get((name, folder))
        standing = ruling.disposition if ruling and ruling.evidence == evidence else "reopened"
        lines = tuple(line for *_, line in sorted(each, key=lambda u: -u[0])[:_SHOWN])
        count = sum(count for count, *_ in each)
        found.append(Context(folder, evidence, count, names, lines, standing if ruling else "open"))
    return found


def lacks(vocabulary: Vocabulary, term: str) -> list[str]:
    """What keeps a term from being settled."""
    found = contexts(vocabulary, term)
    lacking = [f"{c.standing} in {c.component}" for c in found if c.standing not in SETTLING]
    needs_definition = not found or any(each.standing != "not-domain" for each in found)
    is_undefined = needs_definition and not vocabulary.lexicon.find(term)
    return ["not defined", *lacking] if is_undefined else lacking


def record_ruling(
    vocabulary: Vocabulary, writer: Writer, ruling: Ruling, because: str, human: str | None
) -> Decision:
    known = {each.component: each for each in contexts(vocabulary, ruling.term)}
    again = "See `coherence lexicon review <term>`."
    if ruling.component not in known:
        raise refusal(f"{quoted(ruling.component)} does not use {quoted(ruling.term)}. {again}")
    if ruling.evidence != known[ruling.component].evidence:
        raise refusal(f"That is not the present evidence. {again}")
    if ruling.disposition in SETTLING and not human:
        raise refusal("A person settles a sense. Ask one, and give their words with --human.")
    return writer.write(Decision, chose=RULINGS.chose(ruling), because=because, human=human)


def _uses(matcher: Matcher, path: str, raw: bytes) -> tuple[int, list[str], str]:
    text = plain(raw)
    if not (spans := matcher.spans(text)):
        return 0, [], ""
    names = [name for name in declared_names(text) if matcher.spans(name.encode())]
    index = Lines(text).point(spans[0].start)[0]
    line = raw.splitlines()[index].decode(errors="replace").strip()
    return len(spans), names, one_line(f"{path}:{index + 1}: {line}", 200)
