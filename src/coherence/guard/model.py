"""A rule of the guard, and its objection to a call."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from coherence.shell.model import Command
from coherence.shell.options import Arguments

if TYPE_CHECKING:
    from coherence.guard.repository import Repository
    from coherence.guard.situation import Situation


ASK = "leave it to a person"


class Call(NamedTuple):
    """A command that fits a rule. Its operands are those after the rule's verbs."""

    command: Command
    given: Arguments
    cwd: str | None
    situation: "Situation"

    @property
    def operands(self) -> list[str]:
        return [word.text for word in self.given.operands]

    @property
    def repository(self) -> "Repository | None":
        """The one that it runs in, if that is on this machine."""
        return None if self.command.remote else self.situation.repository_at(self.cwd)

    @property
    def expects_to_fail(self) -> bool:
        """It hides its errors, as a cleanup does of what may not be there."""
        return any(each.descriptor == 2 or each.operator == "&>" for each in self.command.redirects)

    @property
    def is_http_delete(self) -> bool:
        methods = self.given.values("-X --request --method")
        return any(word.text.upper() == "DELETE" for word in methods)


# False if nothing is at stake. A text names what is.
Probe = Callable[[Call], bool | str]


class Rule(Struct, frozen=True):
    id: str
    harm: str  # Follows "It would".
    instead: str  # The safe way.
    # Forms between commas. Each is a program and its verbs, where `a|b` is either, `*` is any
    # text and `...` is any words. Empty for a rule that a family's own code applies.
    when: str = ""
    needs: str = ""  # One of these options, between spaces. `&` joins several such lists.
    unless: str = ""  # Any of these options.
    valued: str = ""  # Options that take a value.
    probe: Probe | None = None


class Objection(Struct, frozen=True):
    rule: Rule
    subject: str  # The command, or the file being written.
    stake: str = ""

    @property
    def shown(self) -> str:
        """The subject, fit to repeat. An exception is matched against the subject itself."""
        from coherence.model.secrets.places import without_passwords  # Slow to compile.

        return without_passwords(self.subject[:10_000])


def objection(rule: Rule, command: Command, stake: str = "") -> Objection:
    redirects = (f"{each.operator} {each.target.text[:80]}" for each in command.redirects)
    return Objection(rule, " ".join([*command.argv, *redirects]), stake)
