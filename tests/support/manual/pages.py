"""The manual as data: its fenced blocks, code spans, links and anchors."""

import json
import re
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt

from support.shop import CHECKOUT

PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in CHECKOUT.glob("docs/*.md"))]
GENERATED = "docs/commands.md"  # tests/cli/test_reference.py holds it to the commands.
_KINDS = {"sh": "shell", "console": "session", "text": "output"}
_KINDS |= {language: language for language in ("python", "yaml", "tsx")}


class Block(NamedTuple):
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    @property
    def kind(self):
        if self.language == "json":
            keys = json.loads(self.text)
            return "lexicon" if "concepts" in keys else "tasks" if "prices" in keys else "config"
        if self.language == "markdown":
            is_skill, is_practice = self.text.startswith("---"), "\n  when:" in self.text
            return "skill" if is_skill else "practice" if is_practice else "spec"
        return _KINDS.get(self.language)


class Example(NamedTuple):
    """A command with the output that is shown for it, or a block that is no command."""

    block: Block
    command: str | None
    shown: str | None


@cache
def _tokens(page):
    return MarkdownIt("commonmark").enable("table").parse((CHECKOUT / page).read_text("utf-8"))


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def blocks(page):
    if page == GENERATED:
        return []
    found = (token for token in _tokens(page) if token.type in ("fence", "code_block"))
    return [Block(page, token.map[0] + 1, token.info, token.content) for token in found]


def examples(page):
    for block in blocks(page):
        joined = block.text.replace("\\\n", "")
        if block.kind == "shell":
            lines = (line for line in joined.splitlines() if line and not line.startswith("#"))
            yield from (Example(block, line, None) for line in lines)
        elif block.kind == "session":
            before, *parts = re.split(r"^\$ (.*)\n", joined, flags=re.MULTILINE)
            assert parts and not before, f"{block} must begin with `$ `."
            yield from (Example(block, *pair) for pair in zip(parts[::2], parts[1::2], strict=True))
        elif block.kind in ("output", "python"):
            yield Example(block, None, block.text)


def code_spans(page):
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def links(page):
    found = (token.attrs.get("href") or token.attrs.get("src") for token in _inline(page))
    return [target for target in found if target]


def anchors(page):
    """As GitHub makes them."""
    tokens, found = _tokens(page), set()
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(child.content for child in tokens[at + 1].children)
            found.add(re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-"))
    return found
