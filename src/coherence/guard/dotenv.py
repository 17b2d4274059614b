"""Which lines of a `.env` file may hold a secret, and whether a search would show one."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from coherence.model.secrets import find_secrets

_SECRET_WORD = re.compile(r"SECRET|TOKEN|PASS|PWD|KEY|CREDENTIAL|AUTH|SALT|DSN|HOOK|PIN\b", re.I)
_PLAIN_NAME = re.compile(
    r".*PUBLIC_.*|(?:.*_)?(?:PORT|HOSTS?|ENV|DEBUG|LEVEL|NAME|MODE|TZ|LANG|REGION|MODEL|DIR|PATH)"
)
_PLAIN_VALUE = re.compile(r"true|false|yes|no|on|off|\d{1,5}(?:\.\d+)*|\w+://[\w.:/-]{0,60}", re.I)
_LARGEST = 100_000


def secret_lines(path: str) -> list[str] | None:
    """None for another kind of file, or one that cannot be read."""
    try:
        if not os.path.basename(path).startswith(".env") or not os.path.isfile(path):
            return None
        raw = Path(path).read_bytes() if os.path.getsize(path) <= _LARGEST else None
    except OSError:
        return None
    text = None if raw is None else raw.decode("utf-8-sig", errors="replace")
    return None if text is None else [line for line in text.splitlines() if not _is_plain(line)]


def may_match(patterns: Sequence[str], lines: Sequence[str]) -> bool:
    """A pattern that is more than a choice of words may match anything. It is never run."""
    choices = [re.sub(r"[\^()\\]", "", each) for pattern in patterns for each in pattern.split("|")]
    if not choices or not all(re.fullmatch(r"[\w=-]+", choice) for choice in choices):
        return True
    return any(choice.lower() in line.lower() for choice in choices for line in lines)


def _is_plain(line: str) -> bool:
    if find_secrets(line):
        return False
    name, equals, value = line.partition("=")
    if not equals:
        return not line.strip() or line.lstrip().startswith("#")
    name, value = name.strip("# \t").removeprefix("export "), value.strip(" \t\"'")
    if _SECRET_WORD.search(name):
        return not value
    return not value or bool(_PLAIN_NAME.fullmatch(name) or _PLAIN_VALUE.fullmatch(value))
