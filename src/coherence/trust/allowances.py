"""Risks that someone accepted and said why: in a comment, or in the config."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from coherence.model.problems import Problem
from coherence.model.quoting import one_line, quoted
from coherence.model.spelling import suggest
from coherence.trust.rules.model import Rule
from coherence.trust.rules.table import BY_ID
from coherence.workspace.config import TrustAllowance
from coherence.workspace.registry import is_within

_OPENS = r"(?:#|//|/\*|<!--)\s*"
_OURS = re.compile(
    rf"{_OPENS}trust:\s*allow\s+(?P<rules>[a-z]+\.[\w-]+(?:\s*,\s*[a-z]+\.[\w-]+)*)(?P<rest>.*)",
    re.IGNORECASE,
)
_BANDITS = re.compile(r"#\s*no(?:sec|qa)\b:?(?P<codes>(?:[\s,]*[A-Z]+\d+)+)(?P<rest>[^#]*)")
_AROUND_REASON = re.compile(r"^[\s:,-]*(?:because\b:?)?|(?:\*/\}?|-->)?\s*$", re.IGNORECASE)
_STRING = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`|(#|//|/\*|<!--)""")


class Allowances:
    def __init__(self, path: str, lines: list[str], listed: Iterable[TrustAllowance]) -> None:
        self._path, self._lines = path, lines
        self._listed = [each for each in listed if covers(each, path)]
        self._used: set[tuple[int, str]] = set()

    def reason(self, rule: Rule, numbers: Iterable[int], by_comment: bool) -> str:
        """`numbers` are the lines that a comment may stand on, or alone above."""
        for number in numbers if by_comment else ():
            above = self._lines[number - 2].lstrip() if number > 1 else ""
            is_alone = re.match(rf"\{{?{_OPENS}", above) is not None
            for each in (number, number - 1) if is_alone else (number,):
                if because := self._in_comment(rule, each):
                    return because
        reasons = (each.because.strip() for each in self._listed if each.rule == rule.id)
        return one_line(next(filter(None, reasons), ""))

    def problems(self) -> Iterable[Problem]:
        """Comments that allow nothing. Ask once every risk has been put to `reason`."""
        for number, line in enumerate(self._lines, 1):
            found = _OURS.search(_comment(line)) if "allow" in line else None
            for id in _ids(found) if found else ():
                if found and (fault := fault_of(id, _reason(found), (number, id) in self._used)):
                    yield Problem(self._path, number, *fault)

    def _in_comment(self, rule: Rule, number: int) -> str:
        comment = _comment(self._lines[number - 1])
        if (ours := _OURS.search(comment)) and rule.id in _ids(ours):
            self._used.add((number, rule.id))
            return _reason(ours)
        for theirs in _BANDITS.finditer(comment):
            for code in re.findall(r"\b[BS]\d+", theirs["codes"]):
                if code[1:] in rule.bandit.split():
                    return _reason(theirs) or f"{code} is waived here"
        return ""


def fault_of(id: str, because: str, is_used: bool) -> tuple[str, str] | None:
    """What is wrong with an allowance, and the fix."""
    if id not in BY_ID:
        return f"There is no rule {quoted(id)}.", suggest(id, BY_ID, "See `trust --rules`.")
    if not because:
        return f"Allowing {id} needs a reason.", "Say why it is safe, after `because`."
    return None if is_used else (f"This allows no finding of {id}.", "Correct it, or take it out.")


def covers(allowance: TrustAllowance, path: str) -> bool:
    given = allowance.path.removeprefix("./").rstrip("/")
    return bool(given) and (is_within(path, given) or fnmatchcase(path, given))


def _comment(line: str) -> str:
    return next((line[each.start() :] for each in _STRING.finditer(line[:2000]) if each[1]), "")


def _ids(found: re.Match[str]) -> list[str]:
    return re.split(r"\s*,\s*", found["rules"].lower())


def _reason(found: re.Match[str]) -> str:
    return one_line(_AROUND_REASON.sub("", found["rest"]))
