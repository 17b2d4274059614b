"""Makes a command fit to keep for ever, and to pass around.

`model.secrets` refuses and reports, so it takes only what looks real. Nothing is refused here, so
whatever stands in a password's place is masked, however weak.
"""

import re

from coherence.model.quoting import quoted, visible

LONGEST = 2000
_READ_ON = 8192  # Half a secret is no longer recognised, so the cut comes after the masking.
_NAME = (
    r"(?i:(?:pass(?:word|wd|phrase)|(?<![a-z])pass|[_.-]pwd|secret|token|credentials?|[_-]auth"
    r"|(?:api|access|private|secret|signing|encryption|master)[_-]?key(?:_base)?))"
)
_VALUE = r"""(?P<value>"[^"]{1,512}"|'[^']{1,512}'|\\"[^"]{1,512}"|[^\s"';&|<>]+)"""
_LATER = r"\b[^\n;&|]{0,300}?\s"
_PLACES = (
    rf"""{_NAME}\\?["']?(?:=| = |: ?(?=\\?["'])|: ){_VALUE}""",
    rf"(?<!\S)--?(?:[\w-]{{1,30}}?)?{_NAME} +(?!-){_VALUE}",
    rf"\b(?:mysql\w*|mariadb[\w-]*|7z){_LATER}-p{_VALUE}",
    rf"\b(?:sshpass|login|mongo\w*){_LATER}-p *{_VALUE}",
    rf"\bredis-cli{_LATER}-a +{_VALUE}",
    rf"""\bcurl{_LATER}(?:-[a-zA-Z]{{0,5}}u|--user)[ =]?["']?[^\s:]{{1,128}}:{_VALUE}""",
    r"""://[^\s:/"']{0,128}:(?P<value>[^\s/"']{1,256})@""",
    r"""(?i:authorization: ?(?:\w+ )?|cookie: ?)(?P<value>[^"'\n]+)""",
    r"""(?i:password|identified by) (?P<value>'[^']{1,512}')""",
    rf"\b(?:set|config)\b[^\n;&|]{{0,100}}?{_NAME} +(?:--body +|-b +)?(?!-){_VALUE}",
)
_PATTERNS = [re.compile(place) for place in _PLACES]
_HINT = re.compile(
    r"pass|pwd|secret|token|credential|auth|key|cookie|identified|://| -[pa]|curl", re.IGNORECASE
)
_IS_NO_SECRET = re.compile(r"""\\?["']?(?:\[masked\b|\$[({]|\$[A-Z_]+\\?["']?$)""")


def masked(text: str) -> str:
    shown = visible(text[: LONGEST + _READ_ON])[: 2 * LONGEST]
    for pattern in _PATTERNS if _HINT.search(shown) else ():
        shown = pattern.sub(_without_value, shown)
    is_whole = len(text) <= LONGEST and len(shown) <= 2 * LONGEST
    return shown if is_whole else f"{shown[:LONGEST]}… ({len(text):,} characters)"


def _without_value(found: re.Match[str]) -> str:
    if _IS_NO_SECRET.match(found["value"]):
        return found[0]
    start, end = (at - found.start() for at in found.span("value"))
    return f"{found[0][:start]}[masked]{found[0][end:]}"


def in_one_line(subject: str, limit: int) -> str:
    """A line break separates commands, so it must not pass for a space."""
    return quoted(subject.strip().replace("\n", " ⏎ "), limit)[1:-1]
