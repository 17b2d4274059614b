"""A lexicon's concepts, and which of its rejected names can be enforced."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from msgspec import Struct

from coherence.lexicon.words import Words, digest, forms_of, spoken, words_of
from coherence.model.problems import Problem
from coherence.model.quoting import quoted

_QUALIFIER = re.compile(r"\(([^()]*)\)\s*\Z")
_FUNCTION_WORDS = """a an the and or but nor not no of in on at to for from by with without as into
per via over under than is are be it its this that each every"""
_NEVER_IN_A_NAME = frozenset(_FUNCTION_WORDS.split())
_MOST_WORDS = 3


class Rejected(Struct, frozen=True, omit_defaults=True):
    """Files spell the alternative under any of the first three keys."""

    alternative: str = ""
    name: str = ""
    concept: str = ""
    because: str = ""

    @property
    def text(self) -> str:
        return (self.alternative or self.name or self.concept).strip()


class Concept(Struct, frozen=True, omit_defaults=True):
    name: str = ""
    definition: str = ""
    aliases: tuple[str, ...] = ()
    instances: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    not_to_be_confused_with: tuple[str, ...] = ()
    rejected: tuple[str | Rejected, ...] = ()
    properties: dict[str, Any] = {}
    protected: bool = False
    status: Any = None
    detail: Any = None
    provenance: Any = None

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)

    @property
    def alternatives(self) -> list[Rejected]:
        return list(map(_rejected, self.rejected))

    @property
    def first_sentence(self) -> str:
        return re.split(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?])\s", self.definition.strip())[0]


class TrustLevel(Struct, frozen=True):
    name: str = ""


class Entries(Struct, frozen=True):
    """The file, without its metadata."""

    project: str = ""
    concepts: tuple[Concept, ...] = ()
    rejected: tuple[str | Rejected, ...] = ()
    trust_levels: tuple[str | TrustLevel, ...] = ()


class Ban(Struct, frozen=True):
    """A rejected name that is looked for."""

    name: str  # Its words, in lower case.
    concept: str  # The one to use. Empty if the project rejects the name with none in its place.
    because: str
    only_in_code: bool

    @property
    def advice(self) -> str:
        return f"say {quoted(self.concept)}" if self.concept else "use another name"


class Lexicon(Struct, frozen=True, dict=True):
    file: str
    entries: Entries
    problems: tuple[Problem, ...] = ()
    also_accepted: tuple[str, ...] = ()

    @property
    def concepts(self) -> tuple[Concept, ...]:
        return self.entries.concepts

    @property
    def rejected_outright(self) -> list[Rejected]:
        """The names with no concept in their place."""
        return list(map(_rejected, self.entries.rejected))

    @cached_property
    def accepted(self) -> frozenset[Words]:
        """With their plurals."""
        names = [self.entries.project, *self.also_accepted]
        names += [t if isinstance(t, str) else t.name for t in self.entries.trust_levels]
        for concept in self.concepts:
            names += [*concept.names, *concept.instances, *concept.properties]
        return frozenset(form for name in names for form in forms_of(name))

    @cached_property
    def bans(self) -> dict[str, Ban]:
        """By name. One that is accepted in another sense is not, since text shows no sense."""
        listed = [(c.name, each) for c in self.concepts for each in c.alternatives]
        listed += [("", each) for each in self.rejected_outright]
        found: dict[str, Ban] = {}
        for concept, rejected in listed:
            for name, only_in_code in enforceable(rejected.text):
                if words_of(name) not in self.accepted:
                    found.setdefault(name, Ban(name, concept, rejected.because, only_in_code))
        return found

    @cached_property
    def basis(self) -> str:
        """Equal for two lexicons that find the same."""
        bans = sorted((ban.name, ban.only_in_code) for ban in self.bans.values())
        ends = {form[-1] for name in self.bans for form in forms_of(name)}
        return digest(repr((bans, sorted(p for p in self.accepted if not ends.isdisjoint(p)))))

    def find(self, term: str) -> Concept | None:
        """By its name, else by an alias."""
        words = words_of(term)
        exact = (c for c in self.concepts if words_of(c.name) == words)
        loose = (c for c in self.concepts if any(words in forms_of(name) for name in c.names))
        return next(exact, None) or next(loose, None)


def enforceable(alternative: str) -> Iterator[tuple[str, bool]]:
    """The names in it, each with whether only code binds it. The rest describes a design."""
    text, is_qualified = alternative.strip(), False
    while qualifier := _QUALIFIER.search(text):
        is_qualified |= qualifier[1].startswith("as ") or len(qualifier[1].split()) <= 2
        text = text[: qualifier.start()]
    for part in text.split(" / "):
        typed = part.lower().split()
        is_name = "," not in part and _NEVER_IN_A_NAME.isdisjoint(typed)
        if is_name and len(typed) <= _MOST_WORDS and spoken(part):
            yield spoken(part), is_qualified and len(words_of(part)) == 1


def _rejected(entry: str | Rejected) -> Rejected:
    return Rejected(entry) if isinstance(entry, str) else entry
