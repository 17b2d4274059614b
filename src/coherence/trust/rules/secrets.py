"""Credentials that stand in a file."""

import re

from coherence.model.secrets import find_secrets
from coherence.trust.rules.model import Rule, Search, Setting
from coherence.trust.sites import Site

_KEYS = (
    "*password *Password *PASSWORD *passwd *secret *Secret *SECRET *secret_key *SECRET_KEY "
    "*secretKey"
)
_QUOTED_WORD = r"""b?["'`][^\s"'`]{6,}["'`]"""
_STAND_IN = r"(?i)[<>{}]|\$\(|^\$|%s|\*\*\*|xxx|redact|example|placeholder|your|dummy|^/|://|\.\.\."
_NAME_OR_LABEL = r"[A-Za-z_./:#-]+|.*[^\x00-\x7f].*"
_NAMES_ITSELF = r"(?i)[._-](?:password|secret)$"
_CUSTOMARY = r"(?i)(?:(?:my|super|top|dev)[-_]?)+secret(?:[-_]?key)?|change[-_]?(?:me|it|this)"


def _is_credential(site: Site) -> bool:
    """Most strings under such a key are a field's name or a label, which hold only letters."""
    value = site.value((0,))
    if value.holes or re.search(_STAND_IN, value.text):
        return False
    is_word = re.fullmatch(_NAME_OR_LABEL, value.text) or re.search(_NAMES_ITSELF, value.text)
    return not is_word or re.fullmatch(_CUSTOMARY, value.text) is not None


ISSUED = Rule(
    "secret.key",
    "high",
    798,
    "A key or a token stands in the file",
    "Revoke it, and read the new one from the environment.",
    text=(Search("", lambda text: [(each.start, each.end) for each in find_secrets(text)]),),
    bandit="105 106 107",
)
RULES = (
    ISSUED,
    Rule(
        "secret.password",
        "medium",
        798,
        "A password stands in the source",
        "Read it from the environment, and change it.",
        python=(Setting(_KEYS, _QUOTED_WORD, (_is_credential,)),),
        script=(Setting(_KEYS, _QUOTED_WORD, (_is_credential,)),),
        bandit="105 106 107",
    ),
)
