"""Tells a real credential from a placeholder, a documented example or a name."""

import re
from itertools import pairwise

_STAND_INS = (
    *("example", "sample", "dummy", "placeholder", "redacted", "changeme", "change_me"),
    *("change-me", "your_", "your-", "_here", "-here", "insecure", "notreal", "foobar", "deadbeef"),
    *("xxxxx", "*****", ".....", "0000000", "1234567", "abcdefg", "abc123", "a1b2c3"),
)
_TEMPLATE = r"^[$%@]\(?\w+\)?[s%]?$|\$[({]|\{\w*\}|\{\{|^[<\[{].*[>\]}]$|^[*.x…]+$|^\[masked"
_STAND_IN_PASSWORD = r"(?i)pass|pwd|^pw$|secret|token|key$|^(?:test|foo|bar|baz|guest|admin|root)"
_NOBODYS_HOST = r"(?i)^(?:localhost|127\.[\d.]+|[\w-]+|.*\.(?:test|invalid|local))$|example"
_DOTTED_NAME = r"[A-Za-z_]+(?:\.[A-Za-z_]+)+"
_UUID = r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_COMMIT = r"(?i:token)\W.{0,40}\b[\da-f]{40}$"  # Under `api_key`, forty hex digits are a key.
_PLACE_OR_HASH = r"\w+://|[~.]*/[a-z.]+/|\$\w+\$|\w*(?:sha\d+|md5|crypt|argon2)[$:-]"
_WORD = r"[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])"
_UNSPEAKABLE = r"(?i)[^aeiouy]{5}|^[^aeiouy]{4}|q[^ul]|[jvz][^aeiouy]"
# The tail of a name whose value is about a secret and is not one.
_ABOUT = (
    r"(?i)(?:id|name|url|uri|path|file|dir|type|hash|digest|sha\d*|arn|field|header|endpoint"
    r"|prefix|regex|pattern|chars|alphabet|salt|version|ref|address|izer)s?$"
)
_NOT_CREDENTIAL = r"(?i)(?:page|next|continuation|sync|csrf|cancel|public|dummy|fake|example)[_-]?$"
_EXAMPLE_CLAIMS = "eyJzdWIiOiIxMjM0NTY3ODkw"  # {"sub":"1234567890", from jwt.io.


def is_issued(match: re.Match[str]) -> bool:
    """For a format whose prefix already says much."""
    value = match["secret"]
    tail = value[len(value) // 3 :]
    return not _stands_in(value) and len(set(tail)) > 5 and _spoken_share(tail) < 0.9


def is_key_material(match: re.Match[str]) -> bool:
    body = match["body"]
    return len(set(body)) > 24 and re.search(r"[A-Za-z\d+/]{40}", body) is not None


def is_signed_token(match: re.Match[str]) -> bool:
    return _EXAMPLE_CLAIMS not in match["secret"] and not _stands_in(match["signature"])


def is_url_password(match: re.Match[str]) -> bool:
    password = match["secret"]
    if password == match["user"] or _stands_in(password) or re.search(_TEMPLATE, password):
        return False
    if re.search(_NOBODYS_HOST, match["host"]) or re.search(_STAND_IN_PASSWORD, password):
        return _is_random(password)
    return len(password) > 3


def is_assigned_secret(match: re.Match[str]) -> bool:
    value, before = match["secret"], match.string[max(0, match.start() - 16) : match.start()]
    return (
        _is_random(value)
        and not re.search(_ABOUT, match["tail"])
        and not re.search(_NOT_CREDENTIAL, before)
        and not re.search(_TEMPLATE, value)
        and not re.fullmatch(_DOTTED_NAME, value)
        and not re.search(_UUID, value)
        and not re.match(_COMMIT, match[0])
        and not re.match(_PLACE_OR_HASH, value)
        # Generated passwords are short, and longer keys are in base 64 at most.
        and (len(value) <= 64 or re.fullmatch(r"[\w+/=.:~-]+", value) is not None)
    )


def is_random_value(match: re.Match[str]) -> bool:
    return _is_random(match["secret"])


def _stands_in(value: str) -> bool:
    lowered = value.lower()
    return any(word in lowered for word in _STAND_INS)


def _is_random(value: str) -> bool:
    """Entropy alone cannot tell `getAccessTokenV2` from a key, so words are discounted."""
    if len(value) < 12 or len(set(value)) < 9 or _stands_in(value):
        return False
    kinds = [c.islower() + 2 * c.isupper() for c in value if c.isalnum()]
    changes = sum(a != b and (a, b) != (2, 1) for a, b in pairwise(kinds))  # A capital is none.
    return changes >= max(4, len(value) / 7) and _spoken_share(value) < 0.6


def _spoken_share(value: str) -> float:
    """How much of the letters and digits could be words."""
    words = (w for w in re.findall(_WORD, value) if not re.search(_UNSPEAKABLE, w))
    spoken = sum(len(word) for word in words if re.search("[aeiouyAEIOUY]", word))
    return spoken / (sum(map(str.isalnum, value)) or 1)
