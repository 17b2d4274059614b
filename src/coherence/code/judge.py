"""Decides from a server's answer whether one mention refers to a target."""

from collections.abc import Collection, Iterable, Iterator
from enum import Enum, auto

from coherence.code.answers import Answers, Spot
from coherence.code.model import Declaration, Kind, Mention
from coherence.code.sources import Source
from coherence.code.targets import Export, Offer, Target

_DEEPEST_ANCESTRY = 12


class Ruling(Enum):
    CONFIRMED = auto()
    PARTLY = auto()  # Some of the answers are the target.
    UNANSWERED = auto()
    CLEARED = auto()
    PASSAGE = auto()  # A module that holds an opening: it depends on what is taken from it.


_UNDECIDED = (Ruling.PASSAGE, Ruling.UNANSWERED)


class Judge:
    """For one target in one file."""

    def __init__(
        self,
        answers: Answers,
        target: Target,
        names: Collection[Export],
        source: Source,
        offer: Offer,
    ) -> None:
        self.aliases: dict[int, Ruling] = {}  # The file's own, by the offset of their binding.
        self.relied_on: dict[Export, bool] = {}
        self._answers, self._target, self._names = answers, target, names
        self._source, self._offer = source, offer

    def rule(self, mention: Mention, answers: Iterator[list[Spot]]) -> Ruling:
        """`answers` holds the mention's, then those of the members that follow it."""
        ruling = self._rule_answer(mention, next(answers, []))
        while not self._target.name and ruling in _UNDECIDED:
            if (spots := next(answers, None)) is None:
                break
            ruling = self._rule_answer(mention, spots)
        return ruling

    def brought_by(self, spots: list[Spot]) -> set[str]:
        """The target's names that a wildcard import of this module takes."""
        modules = {spot.path for spot in spots}
        return {export.name for export in self._offer.wildcards if export.path in modules}

    def _rule_answer(self, mention: Mention, spots: list[Spot]) -> Ruling:
        target = self._target
        if mention.kind is Kind.WILDCARD and self.brought_by(spots):
            return Ruling.CONFIRMED
        if any(_is(opening, spot) for opening in target.openings for spot in spots):
            return Ruling.CLEARED
        rulings = [self._rule_spot(mention, spot) for spot in spots]
        if Ruling.CONFIRMED in rulings:
            # A call is also answered with a signature or a constructor, which is no rival.
            has_rival = any(
                ruling is Ruling.CLEARED and spot.name in (mention.word, None)
                for ruling, spot in zip(rulings, spots, strict=True)
            )
            return Ruling.PARTLY if has_rival and self._is_member_use(mention) else Ruling.CONFIRMED
        if not spots and target.is_package and mention.kind is Kind.MODULE and mention.binds:
            return Ruling.PASSAGE  # A folder with no module of its own has no definition.
        weaker = (Ruling.PARTLY, Ruling.PASSAGE, Ruling.CLEARED)
        return next((ruling for ruling in weaker if ruling in rulings), Ruling.UNANSWERED)

    def _rule_spot(self, mention: Mention, spot: Spot) -> Ruling:
        if spot.path is None:
            return Ruling.CLEARED
        if spot.source is self._source and not spot.is_module:
            if self._is_own_binding(mention, spot):
                return Ruling.UNANSWERED
            if spot.offset in self.aliases:
                return self.aliases[spot.offset]
        if _is(self._target, spot):
            is_passage = spot.is_module and mention.kind is not Kind.WILDCARD
            return (
                Ruling.PASSAGE if is_passage and self._has_opening(spot.path) else Ruling.CONFIRMED
            )
        if self._is_member_use(mention):
            return Ruling.CONFIRMED if self._is_inherited_field(spot) else Ruling.CLEARED
        if spot.is_module or spot.source is self._source:
            return Ruling.CLEARED
        name = Export(spot.path, spot.name or "")
        self.relied_on[name] = name in self._names
        return Ruling.CONFIRMED if name in self._names else Ruling.CLEARED

    def _is_member_use(self, mention: Mention) -> bool:
        is_alias = mention.word in self._offer.aliases
        return self._target.is_member and mention.kind is Kind.MEMBER and not is_alias

    def _is_own_binding(self, mention: Mention, spot: Spot) -> bool:
        """An import that does not resolve is answered with itself."""
        is_same_line = self._source.lines.point(spot.offset)[0] == mention.line - 1
        return any(spot.offset == binding.offset for binding in mention.binds) or (
            mention.kind is Kind.IMPORT and is_same_line and mention.form != "export"
        )

    def _has_opening(self, module: str) -> bool:
        """Whether an opening lies in a module, or may be imported through it."""
        folder, _, name = module.rpartition("/")
        is_index = self._target.is_package and name.partition(".")[0] in ("__init__", "index")
        return any(
            opening.path == module or (is_index and opening.path.startswith(folder + "/"))
            for opening in self._target.openings
        )

    def _is_inherited_field(self, spot: Spot) -> bool:
        """A subclass's own declaration is the answer, yet it fills the target's slot."""
        source = spot.source
        if not (self._target.is_field and source):
            return False
        members = (d for d in source.declarations(self._target.word) if spot.offset in d.offsets)
        return self._descends(source, members, 0)

    def _descends(self, source: Source, heirs: Iterable[Declaration], depth: int) -> bool:
        owner = Target(self._target.path, self._target.name.rpartition(".")[0])
        if depth > _DEEPEST_ANCESTRY or source.path.startswith("/"):
            return False
        offsets = (offset for heir in heirs for offset in heir.bases)
        bases = (base for offset in offsets for base in self._answers.at(source, offset))
        return any(
            _is(owner, base)
            or self._descends(base.source, base.source.declarations_of(base.name), depth + 1)
            for base in bases
            if base.source and base.name and not base.is_module
        )


def _is(target: Target, spot: Spot) -> bool:
    if spot.path is None or spot.source is None or not target.holds_file(spot.path):
        return False
    if not target.name:
        return True
    declarations = () if spot.is_module else spot.source.declarations_of(target.name)
    return any(spot.offset in declaration.offsets for declaration in declarations)
