"""Decides, for one file and one target, which mentions refer to the target."""

from collections.abc import Collection, Generator, Iterator
from enum import Enum, auto

from coherence.code.answers import Answers, Spot
from coherence.code.corpus import Corpus
from coherence.code.model import WILDCARD, Binding, Kind, Mention
from coherence.code.sources import Source
from coherence.code.targets import Export, Findings, Offer, Reference, Target


class Ruling(Enum):
    CONFIRMED = auto()
    PARTLY = auto()  # Some of the answers are the target.
    UNANSWERED = auto()
    CLEARED = auto()
    PASSAGE = auto()  # A module that holds an opening: it depends on what is taken from it.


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
        self.findings = Findings(offer, [], set(), set(), {})
        self._corpus, self._answers, self._target = corpus, answers, target
        self._names, self._source, self._offer = names, source, offer
        self._aliases: dict[int, Ruling] = {}  # By the offset of their binding.
        self._seen: set[Mention] = set()
        self._references: dict[tuple[int, str], Reference] = {}

    def steps(self) -> Generator[None, None, None]:
        """Yields after each round of questions, so that other files can be read meanwhile."""
        queue = list(self._offered())
        while queue := [mention for mention in dict.fromkeys(queue) if mention not in self._seen]:
            self._seen.update(queue)
            self._answers.ask(self._source, (m.offset for m in queue if not m.masked))
            for binding in (binding for mention in queue for binding in mention.binds):
                if self._is_followed(binding):
                    self._source.mentions(binding.name)  # While the file's tree is at hand.
            yield
            queue = self._rule_on(queue)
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
        """Returns the mentions of the new names that these give the target."""
        following: list[Mention] = []
        unanswered = []
        for mention in sorted(mentions, key=lambda mention: mention.offset):
            offsets = () if mention.masked else (mention.offset, *mention.chain)
            ruling = self._rule(mention, (self._answers.at(self._source, o) for o in offsets))
            if ruling is Ruling.UNANSWERED and (mention.masked or not mention.faint):
                unanswered.append(mention)
            else:
                following += self._accept(mention, ruling)
        plain = self._answers.plainly(self._source, unanswered) if unanswered else {}
        for mention in unanswered:
            if mention in plain or not mention.masked:
                spots = plain.get(mention) or [self._answers.at(self._source, mention.offset)]
            else:  # Its cast hid nothing.
                spots = [self._answers.at(self._source, mention.offset)]
            following += self._accept(mention, self._rule(mention, iter(spots)))
        return following

    def _rule(self, mention: Mention, answers: Iterator[list[Spot]]) -> Ruling:
        """`answers` holds the mention's, then those of the members that follow it."""
        ruling = self._rule_one(mention, next(answers, []))
        if self._target.name:
            return ruling
        for spots in answers if ruling in (Ruling.PASSAGE, Ruling.UNANSWERED) else ():
            ruling = self._rule_one(mention, spots)
            if ruling not in (Ruling.PASSAGE, Ruling.UNANSWERED):
                break
        return ruling

    def _rule_one(self, mention: Mention, spots: list[Spot]) -> Ruling:
        if mention.kind is Kind.WILDCARD and self._brought_by(spots):
            return Ruling.CONFIRMED
        rulings = [self._rule_spot(mention, spot) for spot in spots]
        if Ruling.CONFIRMED in rulings:
            # A call is also answered with a signature or a constructor, which is no rival.
            is_contested = self._target.is_member and any(
                ruling is Ruling.CLEARED and spot.name in (mention.word, None)
                for ruling, spot in zip(rulings, spots, strict=True)
            )
            return (
                Ruling.PARTLY if is_contested and mention.kind is Kind.MEMBER else Ruling.CONFIRMED
            )
        weaker = (Ruling.PARTLY, Ruling.PASSAGE, Ruling.CLEARED)
        return next((ruling for ruling in weaker if ruling in rulings), Ruling.UNANSWERED)

    def _rule_spot(self, mention: Mention, spot: Spot) -> Ruling:
        if spot.path is None:
            return Ruling.CLEARED
        if spot.source is self._source and not spot.is_module:
            if spot.offset in self._aliases:
                return self._aliases[spot.offset]
            if self._is_own_binding(mention, spot):
                return Ruling.UNANSWERED
        if any(self._is(opening, spot) for opening in self._target.openings):
            return Ruling.CLEARED
        if self._is(self._target, spot):
            has_opening = (
                spot.is_module
                and mention.kind is not Kind.WILDCARD
                and self._leads_to_opening(spot.path)
            )
            return Ruling.PASSAGE if has_opening else Ruling.CONFIRMED
        if spot.is_module or spot.source is self._source or self._is_plain_member(mention):
            return Ruling.CLEARED
        name = Export(spot.path, spot.name or "")
        self.findings.relied_on[name] = name in self._names
        return Ruling.CONFIRMED if name in self._names else Ruling.CLEARED

    def _is_plain_member(self, mention: Mention) -> bool:
        return self._target.is_member and mention.word not in self._offer.aliases

    def _is_own_binding(self, mention: Mention, spot: Spot) -> bool:
        """An import that does not resolve is answered with itself."""
        offsets = {binding.offset for binding in mention.binds}
        is_import = mention.kind is Kind.IMPORT
        return (is_import or spot.offset in offsets) and (
            spot.offset in offsets or self._source.lines.point(spot.offset)[0] == mention.line - 1
        )

    @staticmethod
    def _is(target: Target, spot: Spot) -> bool:
        if spot.path is None or spot.source is None or not target.holds_file(spot.path):
            return False
        if not target.name:
            return True
        declarations = () if spot.is_module else spot.source.declarations_of(target.name)
        return any(spot.offset in declaration.offsets for declaration in declarations)

    def _leads_to_opening(self, module: str) -> bool:
        """Whether an opening lies in a module, or may be imported through it."""
        folder, _, name = module.rpartition("/")
        is_index = self._target.is_package and name.partition(".")[0] in ("__init__", "index")
        return any(
            opening.path == module or (is_index and opening.path.startswith(folder + "/"))
            for opening in self._target.openings
        )

    def _brought_by(self, spots: list[Spot]) -> set[str]:
        modules = {spot.path for spot in spots}
        return {export.name for export in self._offer.wildcards if export.path in modules}

    def _accept(self, mention: Mention, ruling: Ruling) -> list[Mention]:
        if ruling is Ruling.CLEARED or (
            ruling is Ruling.UNANSWERED and self._is_mere_text(mention)
        ):
            return []
        if not mention.certain:
            ruling = Ruling.PARTLY if ruling is Ruling.CONFIRMED else ruling
        is_own_export = mention.form == "export" and self._source.path == self._target.path
        if ruling is not Ruling.PASSAGE and not is_own_export:
            self._note(mention, ruling is Ruling.CONFIRMED)
        if mention.kind is Kind.WILDCARD and ruling is Ruling.CONFIRMED:
            for name in self._brought_by(self._answers.at(self._source, mention.offset)):
                self.findings.exports.add(Export(self._source.path, name))
        return [use for binding in mention.binds for use in self._bind(mention, binding, ruling)]

    def _is_mere_text(self, mention: Mention) -> bool:
        """Whether a mention that nothing resolves is too weak to show as possible."""
        if mention.kind is Kind.WILDCARD:
            return mention not in self._direct_wildcards()
        is_namesake = not self._target.name and mention.kind is Kind.MEMBER
        return mention.faint or is_namesake

    def _direct_wildcards(self) -> list[Mention]:
        found = self._source.mentions(WILDCARD)
        return [] if self._target.name else list(filter(self._may_be_module, found))

    def _note(self, mention: Mention, confirmed: bool) -> None:
        form = "re-export" if mention.form == "export" else mention.form
        reference = Reference(
            self._source.path,
            mention.line,
            mention.owner,
            mention.symbol,
            form,
            mention.top_level,
            confirmed,
            mention.receiver,
            self._source.line(mention.line),
        )
        key = mention.line, f"{form} {mention.owner}"
        if confirmed or key not in self._references:
            self._references[key] = reference

    def _bind(self, mention: Mention, binding: Binding, ruling: Ruling) -> Iterator[Mention]:
        is_whole = mention.kind in (Kind.MODULE, Kind.WILDCARD)
        if not self._is_followed(binding) or (
            ruling is not Ruling.CONFIRMED
            and not mention.form
            and not is_whole
            and ruling is not Ruling.PASSAGE
        ):
            return
        # What is taken through a passage is judged name by name.
        if ruling is not Ruling.PASSAGE:
            self._aliases[binding.offset] = ruling if ruling is Ruling.CONFIRMED else Ruling.PARTLY
        if ruling is Ruling.CONFIRMED and binding.scope is None:
            self.findings.names.add(name := Export(self._source.path, binding.name))
            if binding.exported:
                self.findings.exports.add(name)
        start, end = binding.scope or (0, len(self._source.text))
        for use in self._source.mentions(binding.name):
            is_binding = use.offset == binding.offset or binding in use.binds
            if (is_binding and ruling is not Ruling.CONFIRMED and use.kind is not Kind.NAME) or (
                not is_binding
                and start <= use.offset < end
                and use.kind in (Kind.NAME, Kind.IMPORT)
            ):
                yield use

    def _is_followed(self, binding: Binding) -> bool:
        # `state = self._state` is one use of a member, however often `state` is read after it.
        return not (self._target.is_member and binding.scope)
