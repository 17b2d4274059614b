"""Finds what one file holds of one target: its references, and the new names it gives it."""

from collections.abc import Collection, Generator, Iterator

from msgspec.structs import replace

from coherence.code.answers import Answers
from coherence.code.corpus import Corpus
from coherence.code.judge import Judge, Ruling
from coherence.code.model import WILDCARD, Binding, Kind, Mention
from coherence.code.sources import Source
from coherence.code.targets import Export, Findings, Offer, Reference, Target


def names_module(corpus: Corpus, target: Target, keys: Collection[str]) -> bool:
    """Whether one of an import's keys is the target module, or lies in the target package."""
    own = corpus.layout.keys_of(target.path)
    if not target.is_package:
        return not own.isdisjoint(keys)
    folders = tuple(f"{key}/" for key in own)
    return any(f"{key}/".startswith(folders) for key in keys)


class Examination:
    def __init__(
        self,
        corpus: Corpus,
        answers: Answers,
        target: Target,
        names: Collection[Export],
        source: Source,
        offer: Offer,
    ) -> None:
        self._corpus, self._answers, self._target = corpus, answers, target
        self._source, self._offer = source, offer
        self._judge = Judge(answers, target, names, source, offer)
        self._bound: set[tuple[Binding, Ruling]] = set()
        self._references: dict[tuple[int, str, str], Reference] = {}
        self._offsets: dict[tuple[int, str, str], set[int]] = {}
        self.findings = Findings(offer, [], set(), set(), self._judge.relied_on)

    def steps(self) -> Generator[None, None, None]:
        """Yields after each round of questions, so that other files can be read meanwhile."""
        is_stub = self._corpus.layout.source_for(self._source.path) != self._source.path
        queue = [] if is_stub else list(self._offered())
        while queue:
            self._answers.ask(self._source, (m.offset for m in queue if not m.masked))
            for binding in (binding for mention in queue for binding in mention.binds):
                if self._is_followed(binding):
                    self._source.mentions(binding.name)  # While the file's tree is at hand.
            yield
            queue = self._rule_on(
                sorted(set(queue), key=lambda mention: (mention.offset, mention.line))
            )
        self.findings.references = sorted(self._references.values())

    def _offered(self) -> Iterator[Mention]:
        source, target = self._source, self._target
        if self._offer.direct and target.name:
            declared = self._declaration_offsets()
            for mention in source.mentions(target.word):
                if mention.offset not in declared and self._may_be_symbol(mention):
                    yield mention
        elif self._offer.direct:
            word = source.language.module_word(target.path)
            yield from filter(self._may_be_module, source.mentions(word))
        for alias in sorted(self._offer.aliases):
            yield from (
                m for m in source.mentions(alias) if m.certain and m.kind is not Kind.MODULE
            )
        if self._offer.wildcards:
            yield from source.mentions(WILDCARD)

    def _declaration_offsets(self) -> set[int]:
        if self._source.path != self._target.path:
            return set()
        found = self._source.declarations_of(self._target.name)
        first = [declaration for declaration in found if not declaration.assigned_later] or found[
            :1
        ]
        return {offset for declaration in first for offset in declaration.offsets}

    def _may_be_symbol(self, mention: Mention) -> bool:
        target = self._target
        if not mention.certain and not mention.specifier:  # A key that is worked out.
            module = self._source.language.module_word(target.path)
            return not target.is_member and mention.receiver == module
        if target.is_member:
            in_class = mention.kind is Kind.NAME and self._source.path == target.path
            return mention.kind is Kind.MEMBER or in_class
        return mention.kind is not Kind.MODULE

    def _may_be_module(self, mention: Mention) -> bool:
        if not mention.specifier:
            return mention.kind is Kind.MEMBER and mention.certain
        keys = list(self._corpus.layout.keys_named(self._source.path, mention.specifier))
        return names_module(self._corpus, self._target, keys)

    def _rule_on(self, mentions: list[Mention]) -> list[Mention]:
        """Returns the uses of the new names that these give the target."""
        uses: list[Mention] = []
        doubtful: dict[Mention, Ruling] = {}
        for mention in mentions:
            offsets = () if mention.masked else (mention.offset, *mention.chain)
            ruling = self._judge.rule(mention, (self._answers.at(self._source, o) for o in offsets))
            is_open = ruling is Ruling.UNANSWERED and (mention.masked or not mention.faint)
            if is_open or (mention.cast and ruling is not Ruling.CONFIRMED):
                doubtful[mention] = ruling
            else:
                uses += self._accept(mention, ruling)
        plain = self._answers.plainly(self._source, doubtful) if doubtful else {}
        for mention, first in doubtful.items():
            second = self._judge.rule(mention, iter(plain.get(mention, ())))
            uses += self._accept(mention, first if second is Ruling.UNANSWERED else second)
        return uses

    def _accept(self, mention: Mention, ruling: Ruling) -> list[Mention]:
        if ruling is Ruling.CLEARED or (ruling is Ruling.UNANSWERED and self._is_noise(mention)):
            return []
        if ruling is Ruling.UNANSWERED or (ruling is Ruling.CONFIRMED and not mention.certain):
            ruling = Ruling.PARTLY
        is_own_export = mention.form == "export" and self._source.path == self._target.path
        if ruling is not Ruling.PASSAGE and not is_own_export:
            self._note(mention, ruling is Ruling.CONFIRMED)
        if mention.kind is Kind.WILDCARD and ruling is Ruling.CONFIRMED:
            for name in self._judge.brought_by(self._answers.at(self._source, mention.offset)):
                self.findings.exports.add(Export(self._source.path, name))
        # `x = unknown.get` says too little about `x` to doubt its every use.
        if ruling is Ruling.PARTLY and mention.form != "import":
            return []
        uses = [use for binding in mention.binds for use in self._bind(binding, ruling)]
        return [*self._taken_by(mention), *uses] if ruling is Ruling.PASSAGE else uses

    def _taken_by(self, passage: Mention) -> Iterator[Mention]:
        """What is imported through a passage is judged name by name."""
        for binding in passage.binds if passage.kind is Kind.MODULE else ():
            line = self._source.lines.point(binding.offset)[0] + 1
            taken = {"offset": binding.offset, "line": line, "binds": (binding,), "chain": ()}
            yield replace(
                passage, kind=Kind.IMPORT, word=binding.name, masked=False, faint=True, **taken
            )

    def _is_noise(self, mention: Mention) -> bool:
        """Whether a mention that nothing resolves is too weak to show as possible."""
        if mention.kind is Kind.WILDCARD:
            return bool(self._target.name) or not self._may_be_module(mention)
        return mention.faint or (not self._target.name and mention.kind is Kind.MEMBER)

    def _note(self, mention: Mention, confirmed: bool) -> None:
        form = "re-export" if mention.form == "export" else mention.form
        key = mention.line, form, mention.owner
        if confirmed:
            self._offsets.setdefault(key, set()).add(mention.offset)
        if confirmed or key not in self._references:
            self._references[key] = Reference(
                path=self._source.path,
                line=mention.line,
                owner=mention.owner,
                symbol=mention.symbol,
                form=form,
                top_level=mention.top_level,
                confirmed=confirmed,
                receiver=mention.receiver,
                text=self._source.line(mention.line),
                uses=len(self._offsets.get(key, ())) or 1,
            )

    def _bind(self, binding: Binding, ruling: Ruling) -> Iterator[Mention]:
        if (binding, ruling) in self._bound or not self._is_followed(binding):
            return
        self._bound.add((binding, ruling))
        if ruling is Ruling.CONFIRMED:
            self._judge.aliases[binding.offset] = ruling
        elif ruling is Ruling.PARTLY:
            self._judge.aliases.setdefault(binding.offset, ruling)
        if ruling is Ruling.CONFIRMED and binding.scope is None:
            self.findings.names.add(name := Export(self._source.path, binding.name))
            if binding.exported:
                self.findings.exports.add(name)
        start, end = binding.scope or (0, len(self._source.text))
        for use in self._source.mentions(binding.name):
            is_binding = use.offset == binding.offset or binding in use.binds
            if (
                not is_binding
                and start <= use.offset < end
                and use.kind in (Kind.NAME, Kind.IMPORT)
            ):
                yield use

    def _is_followed(self, binding: Binding) -> bool:
        # `state = self._state` is one use of a member, however often `state` is read after it.
        return not (self._target.is_member and binding.scope)
