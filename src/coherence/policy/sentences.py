"""Splits a file of instructions into sentences, each with the text that bears on it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.token import Token

# HTML is left as text: authors wrap rules in tags such as <important>.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_UNREAD = re.compile(
    r"(?si)\A---[ \t]*\n\w+:.*?\n---[ \t]*$|<!--.*?-->|<([\w-]*examples?|del|s|strike)>.*?</\1>",
    re.MULTILINE,
)
_TAG_LINE = re.compile(r"(?m)^[ \t]*</?[A-Za-z][^<>\n]*>[ \t]*$")
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u00a0\u2011", "''\"\" -")
SPAN = r'`[^`]*`|"[^"]*"'
_END = re.compile(
    rf"{SPAN}|(?P<end>(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<!\s)[.!?]+\)?\s+"
    r"|\n(?=(?:Never|NEVER|Do not|DO NOT|Don't|Use|No|Always|ALWAYS|Prefer|Avoid)\b))"
)
_OF_RULES = re.compile(r"(?i)\b(rules|commands|files|paths)\b|^\W*(never|examples?|old)\b")
_BOLD_LINE, _BOLD_HEADING = re.compile(r"\*\*[^*\n.!`]{1,40}\*\*"), "h7"
STRUCK = "~~"


@dataclass(slots=True)
class Sentence:
    line: int
    text: str  # Without emphasis. Code keeps its backticks.
    headings: tuple[str, ...] = ()  # Outermost first.
    leads: tuple[str, ...] = ()  # What introduces the list or quotation that it is in, likewise.
    before: str = ""  # The sentence before it in its paragraph.
    after: list[str] = field(default_factory=list)  # The next one, and the items below it.
    is_cell: bool = False  # A table's columns can mean anything.


@dataclass(slots=True)
class Document:
    sentences: list[Sentence] = field(default_factory=list)
    blocks: list[tuple[Sentence, str]] = field(default_factory=list)  # Code, and where it stands.


def read_document(text: str, is_general: bool) -> Document:
    """`is_general`: its title names the project, as "Shop backend" does, and narrows nothing."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").translate(_TYPOGRAPHY)
    text = _TAG_LINE.sub("", _UNREAD.sub(lambda match: "\n" * match[0].count("\n"), text))
    tokens, document = _MARKDOWN.parse(text), Document()
    headings: dict[str, str] = {}
    has_title = is_general and sum(token.tag == "h1" for token in tokens) == 2
    leads: list[Sentence | None] = []
    last: Sentence | None = None  # The sentence that a list starting here would follow.
    for opener, token in zip([None, *tokens], tokens, strict=False):
        line = token.map[0] + 1 if token.map else 1
        if token.type in ("bullet_list_open", "ordered_list_open", "blockquote_open"):
            leads.append(last)
        elif token.type in ("bullet_list_close", "ordered_list_close", "blockquote_close"):
            leads.pop()
            last = None
        elif token.type in ("fence", "code_block"):
            place = Sentence(line, _introduction(last), tuple(headings.values()))
            document.blocks.append((place, token.content))
        elif token.type == "inline" and opener and opener.type == "heading_open":
            headings = {tag: name for tag, name in headings.items() if tag < opener.tag}
            above, last = tuple(headings.values()), None
            if not (has_title and opener.tag == "h1") or _OF_RULES.search(token.content):
                headings[opener.tag] = _plain(token)
            document.sentences.append(Sentence(line, _plain(token), above))
        elif token.type == "inline" and not leads and _BOLD_LINE.fullmatch(token.content):
            above = tuple(name for tag, name in headings.items() if tag != _BOLD_HEADING)
            headings[_BOLD_HEADING], last = _plain(token), None
            document.sentences.append(Sentence(line, _plain(token), above))
        elif token.type == "inline" and opener:
            above, inherited = tuple(headings.values()), tuple(s.text for s in leads if s)
            found = [Sentence(n, s, above, inherited) for n, s in _split(_plain(token), line)]
            # A paragraph that ends in a colon also introduces the one after it.
            introduction = last if last and last.text.endswith(":") and not leads else None
            for earlier, sentence in zip([introduction, *found], found, strict=False):
                sentence.is_cell = opener.type in ("td_open", "th_open")
                if earlier:
                    sentence.before = earlier.text
                    earlier.after.append(sentence.text)
            if leads and leads[-1] and found and (len(leads) > 1 or leads[-1].text.endswith(":")):
                leads[-1].after.append(found[0].text)
            elif last and found and not introduction and found[0].text.lower().startswith("excep"):
                last.after.append(found[0].text)
            document.sentences += found
            last = found[-1] if found else last
    return document


def _introduction(last: Sentence | None) -> str:
    """What stands before a block speaks of it, unless it is a sentence in its own right."""
    return last.text if last and not last.text.endswith(".") else ""


def _plain(inline: Token) -> str:
    marks = {"softbreak": "\n", "hardbreak": "\n", "s_open": STRUCK, "s_close": STRUCK}
    return "".join(
        f"`{part.content.replace('`', '')}`"
        if part.type == "code_inline"
        else marks.get(part.type, part.content)
        for part in inline.children or ()
    )


def _split(text: str, line: int) -> Iterator[tuple[int, str]]:
    start = 0
    for end in [*(match.end() for match in _END.finditer(text) if match["end"]), len(text)]:
        if sentence := " ".join(text[start:end].split()):
            is_struck = text.count(STRUCK, 0, start) % 2
            yield line + text.count("\n", 0, start), STRUCK * is_struck + sentence
        start = end
