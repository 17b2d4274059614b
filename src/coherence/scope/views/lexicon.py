"""The project's concepts, the terms that it has not defined, and Coherence's own."""

from msgspec.structs import replace

from coherence.lexicon.load import load_lexicon, tool_lexicon
from coherence.lexicon.model import Concept, Lexicon, Rejected, enforceable
from coherence.lexicon.words import Words, forms_of, words_of
from coherence.scope.sources import Sources
from coherence.scope.surveyor import Survey
from coherence.scope.view import Query, View

_MOST_FILES_OF_A_SNAPSHOT = 3000  # Beyond that, a survey would take longer than all the rest.


def read(sources: Sources, query: Query) -> dict[str, object]:
    lexicon = load_lexicon(sources.root, sources.project.config)
    return {
        "concepts": _concepts(lexicon),
        "rejected": [_rejected(lexicon, each) for each in lexicon.rejected_outright],
        "survey": _survey(sources, lexicon),
        "own": _concepts(tool_lexicon()),
        "problems": lexicon.problems,
    }


def _survey(sources: Sources, lexicon: Lexicon) -> Survey | None:
    """None while the first one runs."""
    tree, surveyor = sources.project.search.tree, sources.surveyor
    if not sources.is_live and len(sources.project.tree.files) > _MOST_FILES_OF_A_SNAPSHOT:
        return Survey(fault="A snapshot of so large a project leaves out its undefined terms.")
    surveyor.keep_up((lexicon.accepted, set(lexicon.bans)), (tree.mark, sources.journal.version))
    if not sources.is_live:
        surveyor.collect(wait=True)
    if (found := surveyor.latest) is None:
        return None
    terms = tuple(each for each in found.terms if words_of(each.term) not in lexicon.accepted)
    return replace(found, terms=terms, total=found.total - len(found.terms) + len(terms))


def _concepts(lexicon: Lexicon) -> list[dict[str, object]]:
    named = {form: c.name for c in lexicon.concepts for name in c.names for form in forms_of(name)}
    named |= {words_of(concept.name): concept.name for concept in lexicon.concepts}
    ordered = sorted(lexicon.concepts, key=lambda concept: concept.name.casefold())
    return [_concept(lexicon, concept, named) for concept in ordered]


def _concept(lexicon: Lexicon, concept: Concept, named: dict[Words, str]) -> dict[str, object]:
    def links(names: tuple[str, ...]) -> list[dict[str, str | None]]:
        return [{"text": name, "concept": named.get(words_of(name))} for name in names]

    return {
        "name": concept.name,
        "definition": concept.definition,
        "aliases": concept.aliases,
        "instances": concept.instances,
        "related": links(concept.related),
        "distinct": links(concept.not_to_be_confused_with),
        "rejected": [_rejected(lexicon, each) for each in concept.alternatives],
        "protected": concept.protected,
    }


def _rejected(lexicon: Lexicon, rejected: Rejected) -> dict[str, object]:
    is_checked = any(name in lexicon.bans for name, _ in enforceable(rejected.text))
    return {"name": rejected.text, "because": rejected.because, "isChecked": is_checked}


VIEW = View("lexicon", "Lexicon", read)
