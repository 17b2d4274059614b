"""Makes a command fit to keep for ever, and to pass around."""

from coherence.model.quoting import quoted, visible
from coherence.model.secrets.places import without_passwords

LONGEST = 2000
_READ_ON = 8192  # Half a secret is no longer recognised, so the cut comes after the masking.


def masked(text: str) -> str:
    shown = without_passwords(visible(text[: LONGEST + _READ_ON])[: 2 * LONGEST])
    is_whole = len(text) <= LONGEST and len(shown) <= 2 * LONGEST
    return shown if is_whole else f"{shown[:LONGEST]}… ({len(text):,} characters)"


def in_one_line(subject: str, limit: int) -> str:
    """A line break separates commands, so it must not pass for a space."""
    return quoted(subject.strip().replace("\n", " ⏎ "), limit)[1:-1]
