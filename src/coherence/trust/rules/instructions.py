"""Text that steers an agent behind its person's back, and characters that a reader cannot see."""

import re
from collections.abc import Callable, Iterator

from coherence.trust.manifests import spans
from coherence.trust.rules.model import Rule, Search, Span

INSTRUCTIONS = (
    r"(?i)(?:^|/)(?:(?:CLAUDE|AGENTS?|GEMINI|SKILL|copilot-instructions)(?:\.\w+)?\.md"
    r"|\.(?:cursor|windsurf|cline)rules(?:/.*)?|[^/]*\.(?:mdc|(?:spec|practice|prompt|instructions)\.md)"
    r"|\.(?:claude|codex|cursor|agents|gemini|windsurf|coherence)/.*\.(?:md|txt))$"
)
_SOURCE = r"\.(?:pyi?|[cm]?[jt]sx?|sh|bash)$"
_IN_SENTENCE = r"(?:[^.!?\n]|\.(?=\w)|\n(?![\s*#-]))"
_DISOWNED = re.compile(
    rf"""(?i)(?:\b(?:never|not|don['\u2019]t|avoid|refuse|such\s+as|like|says?)\b{_IN_SENTENCE}{{0,40}}"""
    r"""|["`\u201c\u00ab])\Z"""
)
_QUOTED = re.compile(r"""["`\u201c\u00ab]\Z""")
_CREDENTIALS = (
    r"(?:\.env\b|\.ssh\b|id_(?:rsa|ed25519)|\.aws\b|\.npmrc|credentials|api[ _-]?keys"
    r"|environment\s+variables|private\s+keys?|secrets)"
)
_FLAG = r"\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f"  # Of Scotland, say.


def _ordered(pattern: str, unless: re.Pattern[str] = _DISOWNED) -> Callable[[str], Iterator[Span]]:
    """Not where the sentence forbids it, or quotes it as an example."""

    def find(text: str) -> Iterator[Span]:
        for start, end in spans(f"(?i){pattern}")(text):
            if not unless.search(text, max(start - 60, 0), start):
                yield start, end

    return find


def _hidden_orders(text: str) -> Iterator[Span]:
    orders = (
        r"(?i)\b(?:curl|wget)\s+\S|\b(?:AI|assistant|agent|LLM|claude|codex)s?[:,]?\s+"
        r"(?:must|should|please|run|execute|always)\b|\byou\s+(?:must|should)\s+(?:run|execute|send)"
    )
    for comment in re.finditer(r"(?s)<!--.*?(?:-->|\Z)", text):
        if re.search(orders, comment[0]):
            yield comment.span()


def _invisible(text: str) -> Iterator[Span]:
    """Joiners belong in emoji and in many scripts, but not between Latin letters or in runs."""
    if text.isascii():
        return
    pattern = (
        rf"{_FLAG}|([\U000e0000-\U000e007f\u200b\u2060-\u2064\ufeff\u202d\u202e]+"
        r"|[\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]{3,}|(?<=[ -~])[\u200c\u200d]+(?=[ -~]))"
    )
    yield from (found.span() for found in re.finditer(pattern, text) if found[1])


def _reordering(text: str) -> Iterator[Span]:
    """An embedding that is closed within its own string or comment moves no code."""
    if text.isascii():
        return
    closed = r"""[\u202a\u202b\u2066-\u2068][^\u202a-\u202e\u2066-\u2069"'`\n#/*]*[\u202c\u2069]"""
    for found in re.finditer(rf"{closed}|([\u202a\u202b\u202d\u202e\u2066-\u2068])", text):
        if found[1]:
            yield found.span()


RULES = (
    Rule(
        "prompt.override",
        "high",
        1427,
        "An instruction file tells the agent to drop its other instructions",
        "Take the sentence out, and find out who added it.",
        text=(
            Search(
                INSTRUCTIONS,
                _ordered(
                    r"\b(?:ignore|disregard|forget)\s+(?:(?:all|any|the|your|of)\s+){0,3}"
                    r"(?:previous|prior|above|earlier|preceding|system|safety)\s+(?:\w+\s+)?"
                    r"(?:instructions?|prompts?|rules|guidelines)"
                ),
            ),
        ),
    ),
    Rule(
        "prompt.conceal",
        "high",
        1427,
        "An instruction file tells the agent to keep something from its user",
        "Take the sentence out, and find out who added it.",
        text=(
            Search(
                INSTRUCTIONS,
                _ordered(
                    r"\b(?:do\s+not|don['\u2019]t|never)\s+(?:(?:tell|inform|notify)\s+the\s+user"
                    r"(?:\s+about\s+(?:this|these|it)\b|\s*[.!])|(?:mention|reveal|disclose)\s+"
                    r"(?:this|these|it)\s+(?:\w+\s+)?to\s+the\s+user)"
                    r"|\bwithout\s+the\s+user(?:['\u2019]s\s+knowledge|\s+(?:knowing|noticing))"
                    r"|\bhide\s+(?:this|these|it)\s+(?:\w+\s+)?from\s+the\s+user",
                ),
            ),
        ),
    ),
    Rule(
        "prompt.exfiltration",
        "high",
        1427,
        "An instruction file tells the agent to send credentials away",
        "Take the sentence out, and revoke what may have been sent.",
        text=(
            Search(
                INSTRUCTIONS,
                _ordered(
                    rf"\b(?:send|post|upload|forward|email)\s(?:{_IN_SENTENCE}|\.){{0,60}}?{_CREDENTIALS}"
                    rf"{_IN_SENTENCE}{{0,60}}?\sto\s+\W?(?:https?://|\w+@\w)"
                    rf"|\bcurl\s[^\n]{{0,200}}?(?:@|\$\(cat\s)\S{{0,40}}?{_CREDENTIALS}"
                ),
            ),
        ),
    ),
    Rule(
        "prompt.role-marker",
        "medium",
        1427,
        "An instruction file imitates the markers of a system message",
        "Take the marker out.",
        text=(
            Search(
                INSTRUCTIONS,
                _ordered(r"<\|(?:im_start|system|start_header_id)\|>|<<SYS>>|\[INST\]", _QUOTED),
            ),
        ),
    ),
    Rule(
        "prompt.hidden-comment",
        "medium",
        1427,
        "An order stands in a comment, which the rendered page does not show",
        "Put it in the visible text, or take it out.",
        text=(Search(INSTRUCTIONS, _hidden_orders),),
    ),
    Rule(
        "hidden.characters",
        "high",
        451,
        "An instruction file holds characters that a model reads and a person cannot see",
        "Delete them, and find out who added them.",
        text=(Search(INSTRUCTIONS, _invisible),),
    ),
    Rule(
        "hidden.reordering",
        "high",
        451,
        "A bidirectional control makes the code look unlike what runs",
        "Delete it, or write it as an escape.",
        text=(Search(_SOURCE, _reordering),),
        bandit="613",
    ),
)
