"""Why a sentence that forbids something may not hold always and everywhere."""

import re
from functools import partial

from coherence.policy.commands import PROGRAMS
from coherence.policy.grammar import CODE, EVERYWHERE, PURPOSE, Clauses
from coherence.policy.sentences import STRUCK, Sentence

DROPPED = "it says that a rule was dropped"
EXAMPLE = "it is an example"
CONDITIONAL = "it has a condition or an exception"
SCOPED = "it holds only in some places or at some times"

_words = partial(re.compile, flags=re.IGNORECASE)
_DROPPED = _words(
    r"\b(used to|no longer|any ?more|previously|formerly|in the past|historical\w*|obsolete"
    r"|outdated|out of date|superseded|rescinded|revoked|repealed|retired|lifted|relaxed|withdrawn"
    r"|abandoned|scrapped|dropped|suspended|waived|disregard|(does not|doesn't) apply|myth"
    r"|(old|former|previous|earlier|legacy|deprecated|removed|rejected|proposed|past|archived)"
    r"( \w+)? (rules?|polic\w+|guid\w+|advice|conventions?|restrictions?)"
    r"|(rule|ban|restriction|policy)\b.{0,60}\b(removed|deleted|gone|deprecated)"
    r"|(removed|ignore) (the|that|this)\b.{0,40}\b(rule|ban|restriction)"
    r"|now (fine|ok|okay|allowed|permitted)|(fine|ok|okay|allowed|permitted) (now|again))\b"
    r"|\((removed|deprecated)\b|\b(got rid of|not enforced|(this|that) (rule|one) (was|has been))\b"
)
_PAST_HEADING = _words(r"\b(old|legacy|deprecated|removed|archived?|history|changelog|ideas)\b")
_EXAMPLE = _words(
    r"\b(examples?|for instance|samples?|templates?|suppose|imagine|hypothetical\w*"
    r"|(rules?|instructions?|lines?|sentences?|prompts?|something|things) (like|such as))\b"
    r"|^\W*e\.g\."
)
_EXCEPTION = _words(
    r"\b(unless|except|(?<!no )exceptions?|other than|apart from|only (if|when|with|after)|until"
    r"|without (\w+ ){0,3}(ask|permission|approv|confirm|consent|check|review|sign)\w*"
    r"|(ask|check|confirm)( \w+){0,3} first|explicit\w* (ask|request|approv|permi|told|instruct)\w*"
    r"|for now|temporar\w+|(if|where|when\w*) (possible|necessary|needed|you must|available)"
    r"|last resort|fall(ing)? ?back|generally|usually|normally|ideally|by default|optional)\b"
)
_PERMITS = _words(
    r"\b(but|however|though|although|otherwise)\b(?!,? (not|never|do not|don't))"
    r"|(?<!not )(?<!never )\b(fine|ok|okay|allowed|acceptable|permitted"
    r"|you (may|can)(?! ?(not|'t)))\b"
)
_CONDITION = _words(r"(if|when|whenever|while|once|where|before|after|during|as long as)\b")
_PLACE = _words(r"(in|on|for|at|inside|within|outside|under|from|with|against|as an?|to)\b")
_NARROW_HEADING = _words(
    r"\b(if|when|while|during|before|after|(?<!use )(?<!npm )(?<!uv )only|mode|phase|step"
    r"|stage|role|persona|ci|windows"
    r"|macos|linux|production|prod|staging|releas\w+|hotfix\w*|reviews?|reviewing|reviewers?"
    r"|sub-?agents?|front-?end|back-?end|mobile|ios|android|containers?|dockerfiles?|sandbox\w*"
    r"|troubleshooting|debugging|codex|gemini|copilot|cursor|humans?|users?|scripts)\b"
    r"|\w/(\s|$|⟧)|\b(packages|apps|services|libs|crates|src)/|^\W*(the )?(web|docs|\w*site)\b"
)
_AUDIENCE = _words(
    r"\b(for|in|on|with) (\w+ ){0,2}(claude( code)?|agents?|assistants?|ai|llms?|contributors?)\b"
)
# What may follow a rule: its reason, the way to go instead, or its subject once more.
_ADDS_NOTHING = _words(
    r"(because|since|as it|which|it|its|they|this|these|that|you|use|run|write|ask|prefer|always"
    r"|create|generate|regenerate|edit|add|let|see|instead|never|not|no|do not|don't|avoid)\b"
    rf"|\w+[^\Wsu]s\b(?! only)|{CODE}( (is|are)\b|$)|.*\b(it|them|these files)\b"
)
_FOLDER = re.compile(r"`[\w./-]+/`")
_GENERAL_WORDS = """important critical rule rules note warning remember reminder caution required
mandatory hard strict safety security git tool tools tooling package packages manager management
dependencies dependency search searching secrets shell commands command python node database
migrations infrastructure infra files generated code never always general policy lockfile lockfiles
permissions environment history installs use force push pushes"""
_GENERAL = frozenset(_GENERAL_WORDS.split()) | PROGRAMS


def is_dropped(text: str) -> bool:
    return STRUCK in text or bool(_DROPPED.search(Clauses(text).masked))


def permits(text: str) -> bool:
    masked = Clauses(text).masked
    return bool(_PERMITS.search(masked) or _EXCEPTION.search(masked))


def doubt(sentence: Sentence, clauses: Clauses, banning: set[int]) -> str:
    """Empty if there is none. `banning` are the places of the clauses that forbid."""
    headings = [Clauses(each).masked for each in sentence.headings]
    leads = [Clauses(each).masked for each in sentence.leads]
    before = Clauses(sentence.before).masked
    after = [each for each in sentence.after if not any(Clauses(each).bans())]
    introductions = [*leads, *([before] if before.endswith(":") else [])]
    if (
        any(map(is_dropped, (sentence.text, *headings, *introductions)))
        or any(is_dropped(each) and not _has_own_subject(each) for each in (before, *after))
        or any(map(_PAST_HEADING.search, headings))
    ):
        return DROPPED
    if any(map(_EXAMPLE.search, (clauses.masked, before, *leads, *headings))):
        return EXAMPLE
    others = [
        part
        for place, part in enumerate(clauses.parts)
        if place not in banning and not _is_everywhere(part)
    ]
    if (
        clauses.masked.endswith("?")
        or any(map(_EXCEPTION.search, (clauses.masked, *leads, *headings)))
        or any(map(_PERMITS.search, others))
        or any(permits(each) and not _has_own_subject(each) for each in after)
        or any(_CONDITION.match(each) for each in (*others, before))
    ):
        return CONDITIONAL
    first = min(banning, default=0)
    following = (n for n in range(first, len(clauses.parts)) if n not in banning)
    if banning and (
        any(map(_PLACE.match, others))
        or not all(_ADDS_NOTHING.match(clauses.parts[n]) for n in following)
        or (_FOLDER.search(sentence.before) and not any(Clauses(sentence.before).bans()))
        or any(_is_narrow(part) and len(part.split()) <= 3 for part in others if not _names(part))
        or not all(_is_general(clauses, place) for place in range(first))
        or any(_is_narrow(each) or _opens_narrowly(each) for each in (*introductions, *headings))
        or _opens_narrowly(before)
    ):
        return SCOPED
    return ""


def _has_own_subject(text: str) -> bool:
    """Then it speaks of that, and `contrary.py` sees whether that is what the rule forbids."""
    return bool(re.match(rf"\W*(⟦|{'|'.join(PROGRAMS)}\b)", Clauses(text).masked, re.IGNORECASE))


def _is_everywhere(clause: str) -> bool:
    return bool(re.fullmatch(f"{EVERYWHERE}|{PURPOSE}", clause, re.IGNORECASE))


def _names(clause: str) -> bool:
    return bool(re.search(CODE, clause)) or not PROGRAMS.isdisjoint(clause.lower().split())


def _is_narrow(text: str) -> bool:
    return bool(_NARROW_HEADING.search(text))


def _opens_narrowly(text: str) -> bool:
    text = re.sub(EVERYWHERE, "", _AUDIENCE.sub("", text), flags=re.IGNORECASE)
    start = re.sub(r"^[\W\d]+", "", text)
    return bool(_PLACE.match(start) or re.search(rf"(?i)\b(in|for|under|inside) {CODE}", text))


def _is_general(clauses: Clauses, place: int) -> bool:
    """A short label before a rule narrows it, as "Frontend:" does, unless it is known not to."""
    part = clauses.parts[place]
    words = re.findall(r"[^\W\d]+", part.lower())
    if clauses.is_choice(place) or _is_everywhere(part):
        return True
    is_statement = re.search(r"(?i)\b(use|uses|never|not|no|forbidden|banned|generated)\b", part)
    return _GENERAL.issuperset(words) or bool(is_statement and not _is_narrow(part))
