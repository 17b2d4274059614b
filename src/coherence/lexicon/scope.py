"""Which files hold the project's own words."""

import re

PROSE_SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc")
LARGEST = 2_000_000  # Bytes. Nobody chose the words of a larger file.

# Their words are another tool's, another author's or history.
_NOT_OURS = re.compile(
    r"""(?:^|/)(?:
        (?:package|composer|npm-shrinkwrap|[jt]sconfig[\w.-]*|coherence\.config)\.json
        | (?:lexicon|glossary)\.json | (?:pyproject|cargo)\.toml | setup\.cfg | tox\.ini
        | [\w.-]*(?:\.lockb?|-lock\.json|-lock\.yaml) | go\.(?:mod|sum) | gemfile | pipfile
        | [\w.-]*(?:requirements|constraints)[\w./-]*\.(?:txt|in)
        | (?:licen[cs]e|copying|notice|authors|changelog|changes|history)(?:\.md|\.txt|\.rst)?
        | [^/]*\.(?:min\.(?:js|css)|map|svg|po|pot|snap|ipynb|csv|tsv|patch|diff|pem|key|d\.ts)
        | (?:vendor|third_party)/.* | migrations/\d.* | \.[^/]+(?:/.*)?(?<!\.md)
    )\Z""",
    re.VERBOSE | re.IGNORECASE,
)
_GENERATED = re.compile(
    rb"^\W*(?:@generated\b|.*\bgenerated\b.*\bdo not (?:edit|modify))", re.IGNORECASE | re.MULTILINE
)


def is_generated(raw: bytes) -> bool:
    """By the comment that generators put at the top."""
    return _GENERATED.search(raw[:400]) is not None


def is_ours(path: str) -> bool:
    return _NOT_OURS.search(path) is None


def is_prose(path: str) -> bool:
    return path.lower().endswith(PROSE_SUFFIXES)


def read_text(path: str) -> bytes:
    """Empty for what is no text of a person's, or has gone."""
    try:
        with open(path, "rb", buffering=0) as file:
            raw = file.readall() if file.seek(0, 2) <= LARGEST and not file.seek(0) else b""
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        return b""
    return b"" if b"\0" in raw[:8000] else raw
