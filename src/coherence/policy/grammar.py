"""What a sentence forbids. A clause counts only if every word of it is understood."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from coherence.policy.commands import (
    FORCE_PUSH,
    PROGRAMS,
    SUBCOMMANDS,
    are_rivals,
    command_in,
    has_rivals,
    is_harmful,
)
from coherence.policy.sentences import SPAN


class Ban(NamedTuple):
    tool: str  # "Bash", "Read" or "Edit".
    subject: str  # A command, or what may be a path.


def _any(words: str) -> str:
    return f"(?:{'|'.join(sorted(map(re.escape, words.split()), key=len, reverse=True))})"


CODE = r"⟦\d+⟧"
_AND = r"(?:,? (?:and/or|and|or|nor) |, ?| ?/ ?)"
_PROGRAM = _any(" ".join(PROGRAMS))
_BARE_COMMAND = (
    rf"(?:{_PROGRAM}|find(?= command))(?: {_any(SUBCOMMANDS)}| --?[a-z][\w-]*)*"
    rf"(?![\w.-]|/(?!{_PROGRAM}\b))"
)
_BARE_PATH = r"(?=[\w*~-]*+[/.])[\w.*~/-]++|[\w-]++(?= (?:folder|directory)\b)"
_ACTS = {
    r"(?:git )?force[ -]?push(?:es|ing|ed)?|push(?:ing)? (?:with )?(?:--)?force": FORCE_PUSH,
    r"hard[ -]resets?": "git reset --hard",
}
# Atomic, or a long list could be split in exponentially many ways.
_THING = rf"(?>{'|'.join(_ACTS)}|{CODE}|{_BARE_COMMAND}|{_BARE_PATH})(?![\w-])"
_BEFORE = (
    r"(?:(?:(?:any |the )?(?:generated )?(?:files?|code|contents?)|anything) "
    r"(?:in|inside|under|within|of|from) "
    r"|(?:(?:any )?commands?|anything|inline (?:python|code|scripts?)) (?:with|via|using) )?"
    r"(?:(?:the|an?|any|our|bare|plain|raw|generated) ){0,2}"
)
_NOUN = r"(?: (?:commands?|files?|folders?|director(?:y|ies)|cli|one-liners?))?"
_ITEM = re.compile(rf"{_BEFORE}({_THING})({_NOUN})", re.IGNORECASE)
_ONE = rf"{_BEFORE}{_THING}{_NOUN}"
_THINGS = rf"(?P<things>{_ONE}(?:{_AND}{_ONE}){{0,12}})"
EVERYWHERE = (
    r"(?:ever|at all(?: times)?|here|anywhere|everywhere|please|yourself|directly|manually|by hand"
    r"|exclusively|always|instead|under any circumstances?|for any reason|for (?:any|every)thing"
    r"|(?:in|for|on|within) (?:this|the|our) (?:repo|repository|project|codebase|monorepo)"
    r"|(?:to|on) any branch|by (?:an )?agents?|for inline (?:python|code|scripts?))"
)
PURPOSE = (
    r"(?:(?:for|to|as) (?:all |the |our )?(?:python |code |text )?(?:search\w*|install\w*|manag\w+"
    r"|packages?|dependenc\w+|python)(?: (?:code|files|text|packages|dependencies|manage\w+))?)"
)
_TAIL = rf"(?:,? {EVERYWHERE})*"
_SWAP_TAIL = rf"(?:,? (?:{EVERYWHERE}|{PURPOSE}))*"
_WHO = r"(?:(?:please|and|but|so|also|you|we|agents?|claude|this (?:project|repo\w*)),? )*"
_NOT = (
    r"(?:(?:must|should|shall|may|will) ?(?:not|never|n't)|do(?:es)? ?(?:not|n't|nt)|never"
    r"|under no circumstances(?: should you)?|(?:are|is) (?:not allowed|forbidden) to)"
)
_VERBS = {
    "Bash": r"us(?:e|ed|ing)|run(?:ning)?|execut(?:e|ed|ing)|invok(?:e|ed|ing)|call|do|perform",
    "Read": r"read(?:ing)?(?: from)?|open(?:ed|ing)?|view(?:ed|ing)?|access(?:ed|ing)?|cat"
    r"|look (?:at|into|in)",
    "Edit": r"(?:hand-)?edit(?:s|ed|ing)?(?: to)?|modif(?:y|ied|ying)|chang(?:e|ed|ing)"
    r"|touch(?:ed|ing)?|alter(?:ed|ing)?|writ(?:e|ing) (?:to|into)|make (?:any )?changes (?:to|in)",
    "": r"(?:commit|delete|remove|print|log|share|expose|copy|create|rename|move|suggest)\w{0,4}",
}
_VERB = rf"(?:(?:manually|directly|ever) )?(?:{'|'.join(_VERBS.values())})"
_DOING = rf"(?P<verbs>{_VERB}(?:{_AND}{_VERB}){{0,4}})"
_FORBIDDEN = (
    r"(?:strictly |absolutely )?(?:forbidden|banned|prohibited|disallowed|off[ -]limits"
    r"|(?:not|never) (?:allowed|permitted))"
)
_CHOICE = rf"(?P<choice>{CODE}(?: tool)?|(?:the )?[\w-]+(?: tool)?)(?: only)?{_SWAP_TAIL}"
_USE = (
    rf"(?:{PURPOSE}, )?{_WHO}(?:(?:always|only|must|should) )*(?:uses?|run|(?P<soft>prefer)"
    r"|(?:search|install|manage)(?: packages| dependencies| code)? with)(?: only| using)?"
)
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_WHO}(?:{_NOT}(?:,? ever,?)?|(?P<soft>avoid)) (?:{_DOING} )?{_THINGS}{_TAIL}",
        rf"(?:{_DOING} |use of )?{_THINGS} (?:is|are) {_FORBIDDEN}{_TAIL}",
        rf"{_THINGS} {_NOT} be {_DOING}{_TAIL}",
        rf"{_THINGS} (?:is|are) (?P<fixed>read-only){_TAIL}",
        rf"(?:{_USE} )?{_CHOICE},? (?:instead of|rather than|over|in place of|(?:and |but )?not"
        rf"|(?:and )?never) {_THINGS}{_SWAP_TAIL}",
        rf"(?:instead of|rather than) {_THINGS} {_USE} {_CHOICE}",
        rf"{_THINGS} (?:is|are) (?P<closed>off[ -]limits){_TAIL}",
        rf"(?P<opening>no) (?:{_DOING} )?{_THINGS}(?: allowed)?{_TAIL}",
    )
]
_TWO_RULES = re.compile(
    rf"(?P<first>{_WHO}{_NOT} (?:{_VERB} )?{_ONE}),? or (?P<second>{_VERB} {_ONE}{_TAIL})",
    re.IGNORECASE,
)
_CHOOSES = re.compile(rf"(?:{_USE} )?{_CHOICE}", re.IGNORECASE)
_CONTRAST = re.compile(r"(not|instead of|rather than) ", re.IGNORECASE)
_REFERS_BACK = re.compile(
    rf"{_WHO}{_NOT} {_DOING}(?: (?:it|them|these|this file|these files))?{_TAIL}", re.IGNORECASE
)
_DESCRIBED = re.compile(
    rf"{_THINGS}(?: (?:is|are) (?:auto-?)?(?:generated|vendored)\b.*)?", re.IGNORECASE
)
_INTRODUCES = re.compile(
    rf"(?:{_WHO}(?:{_NOT}|don'ts)(?: {_DOING})?|(?P<is_label>{_FORBIDDEN}))"
    r"(?: (?:any of )?(?:these|this|the following))?"
    rf"(?P<noun> (?:(?:git|shell) )?(?:commands?|operations|tools|files|paths|folders))?{_TAIL}",
    re.IGNORECASE,
)
_BREAK = re.compile(
    r"\s*(?:[;()\u2014→]|:(?= |$)| (?:--?|\u2013|->) |,? (?=(?:because|since)\b)"
    r"|(?<=⟧),? or (?=(?:create|commit|add)\b)"
    r"|(?:,|,? and|,? so) (?=(?:never|do not|don't|no|avoid|use|always|it|they|as it|which)\b))\s*",
    re.IGNORECASE,
)


class Clauses:
    """A sentence's clauses, with a mark in place of each piece of code or quotation."""

    def __init__(self, text: str) -> None:
        text = re.sub(r"(?i)(?<=\bpush with )`(--force)`", r"\1", text)
        text = re.sub(r"(?i)^((?:instead of|rather than) [^,]+),(?= use)", r"\1", text)
        text = re.sub(r"(?i)\bripgrep \(`?rg`?\)", "`rg`", text)
        self.spans = [span[1:-1] for span in re.findall(SPAN, text)]
        numbers = iter(range(len(self.spans)))
        self.masked = re.sub(SPAN, lambda _: f"⟦{next(numbers)}⟧", re.sub("[⟦⟧]", " ", text))
        trimmed = (
            re.sub(r"^(\[.\]|[^\w⟦.~*/])+|[^\w⟧/*]+$", "", part)
            for part in _BREAK.split(self.masked)
        )
        self.parts = [each for part in trimmed if part for each in _each_verb(part)]

    def bans(self, introduction: str = "") -> Iterator[tuple[int, Ban]]:
        """Each with its clause's place. `introduction` is what a list's items complete."""
        opening = _opening(introduction)
        for place, part in enumerate(self.parts):
            found = self._bans(part, place)
            if not found and place and _CONTRAST.match(part):  # "Use pnpm (not npm)".
                chosen = self.parts[place - 1 if re.match(_USE, self.parts[place - 1], re.I) else 0]
                found = self._bans(f"{chosen} {part}", place)
            if not found and opening:
                found = self._bans(f"{opening} {part}", place)
            if not found and (back := _REFERS_BACK.fullmatch(part)) and self._is_about_one(place):
                described = _DESCRIBED.fullmatch(self.parts[0])
                found = self._named(described["things"], back["verbs"]) if described else []
            yield from ((place, ban) for ban in found)
            opening = _opening(part)

    def is_choice(self, place: int) -> bool:
        """Whether the clause only names a program to use, as "pnpm only" does."""
        match = _CHOOSES.fullmatch(self.parts[place])
        return bool(match and command_in(self._spelled(match["choice"]).lower()))

    def _is_about_one(self, place: int) -> bool:
        between = " ".join(self.parts[1:place]).lower()
        return place > 0 and bool(re.fullmatch(r"((auto-?)?generated( \w+){0,3})?", between))

    def _bans(self, clause: str, place: int) -> list[Ban]:
        for match in filter(None, (form.fullmatch(clause) for form in _FORMS)):
            parts = match.groupdict()
            choice = self._spelled(parts.get("choice") or "")
            if parts.get("opening") and place and not (self.is_choice(0) or self._has_label()):
                continue  # "It runs in a sandbox (no sudo)" describes.
            implied = "edit" if parts.get("fixed") else ""
            if parts.get("closed"):  # To reading too only if it is secret.
                implied = "read" if ".env" in self._spelled(parts["things"]) else "edit"
            verbs = parts.get("verbs") or implied
            found = self._named(parts["things"], verbs, choice)
            if match.re is _FORMS[0] and re.search(r"(?<!,) and ", parts["things"]):
                continue  # It may forbid only the two together.
            if parts.get("opening") and "⟦" not in clause:  # "No Python" is about a language.
                found = [b for b in found if is_harmful(b.subject) or has_rivals(b.subject)]
            if choice and not re.search(rf"(?i)\b{_USE} ", clause):
                found = [ban for ban in found if are_rivals(choice, ban.subject)]
            if parts.get("soft"):  # A preference leaves room, unless nothing is lost by the ban.
                found = [b for b in found if are_rivals(choice, b.subject) or is_harmful(b.subject)]
            if found:
                return found
        return []

    def _has_label(self) -> bool:
        return self.masked.partition(":")[0].strip().endswith(self.parts[0])

    def _named(self, things: str, verbs: str, choice: str = "") -> list[Ban]:
        tools = [t for t, v in _VERBS.items() if t and re.search(rf"\b(?:{v})\b", verbs, re.I)]
        is_run = bool(re.search(r"(?i)\b(run|execut)", verbs))
        found = []
        for item in _ITEM.finditer(things):
            text, noun = self._spelled(item[1]), item[2].strip().lower()
            act = next((a for words, a in _ACTS.items() if re.fullmatch(words, item[1], re.I)), "")
            if not item[1].startswith("⟦") and text.lower().partition(" ")[0] in PROGRAMS:
                lower = text.lower() if text.isupper() else text[0].lower() + text[1:]
                # "Prisma" is a product, and only "prisma" its command.
                text = lower if is_harmful(lower) or has_rivals(lower) or " " in lower else text
            is_command = is_run or noun.startswith("command") or are_rivals(choice, text)
            command = act or command_in(text, is_command)
            if command and ("Bash" in tools or not verbs) and not noun.startswith(("f", "d")):
                if not choice or " " in command or _can_be_run(choice):
                    found.append(Ban("Bash", command))
            elif not act:
                text += "/" * (noun.startswith(("fo", "d")) and not text.endswith("/"))
                text += "*" * (text == ".env" and noun == "files")
                found += [Ban(tool, text) for tool in tools if tool != "Bash"]
        return found

    def _spelled(self, text: str) -> str:
        return re.sub(r"⟦(\d+)⟧", lambda match: self.spans[int(match[1])], text).strip()


def _each_verb(clause: str) -> list[str]:
    """Two rules that share one "never", if the second ends the clause and nothing narrows both."""
    match = _TWO_RULES.fullmatch(clause)
    return [match["first"], f"never {match['second']}"] if match else [clause]


def _can_be_run(choice: str) -> bool:
    """`findOne` in place of `find` is no choice of programs."""
    return choice.lower().endswith(" tool") or bool(command_in(choice.lower(), is_run=True))


def _opening(clause: str) -> str:
    """What "Never run the following:" or "Forbidden commands" puts before each item."""
    match = _INTRODUCES.fullmatch(clause)
    if not match:
        return ""
    is_run = re.search(r"commands?$", match["noun"] or "", re.IGNORECASE)
    verbs = match["verbs"] or ("run" if is_run else "")
    return "never" if verbs.lower() == "do" else f"never {verbs}".strip()
