"""Reads one word: its quotes, escapes and expansions."""

import re
from abc import ABC, abstractmethod
from typing import Self

from coherence.model.limits import SHELL_PIECES
from coherence.shell.budget import Budget
from coherence.shell.escapes import unescape
from coherence.shell.syntax import Array, Parameter, Part, RawWord, Statement, Substitution, Text

BLANKS = r"(?:[ \t\r]++|\\\r?\n)*+(?:#[^\n]*+)?"
_GAP = re.compile(r"(?:[ \t\r\n]++|\\\r?\n|#[^\n]*+)*+")
_BARE = re.compile(r"""[^ \t\r\n'"\\$`<>|&;()]++""")
_IN_QUOTES = re.compile(r'(?:[^"\\$`]++|\\.)++', re.DOTALL)
_IN_HEREDOC = re.compile(r"(?:[^\\$`]++|\\.)++", re.DOTALL)
_IN_BRACKETS = re.compile(r"""[^'"\\$`(){}]++""")
_NAME = re.compile(r"[A-Za-z_]\w*+|[\d@*#?$!-]", re.ASCII)
_BRACED = re.compile(r"(\w++|[@*])?(\[[@*]\])?(:?[-=?+]|##?|%%?|)", re.ASCII)
_ANSI = re.compile(r"((?:[^'\\]++|\\.)*+)'?", re.DOTALL)
_BACKTICKS = re.compile(r"((?:[^`\\]++|\\.)*+)`?", re.DOTALL)
_QUOTED_ESCAPE = re.compile(r'\\(?:\r?\n|([$`\\"]))')
_HEREDOC_ESCAPE = re.compile(r"\\(?:\r?\n|([$`\\]))")


class Scanner(ABC):
    def __init__(self, text: str, budget: Budget, depth: int = 0) -> None:
        self.text, self.at, self.budget, self.depth = text, 0, budget, depth

    @abstractmethod
    def statements(self, until_parenthesis: bool = False) -> list[Statement]: ...

    def within(self, text: str) -> Self:
        self.budget.to_scan -= len(text) // 256
        return type(self)(text, self.budget, self.depth + 1)

    def peek(self) -> str:
        """The next character. Past the budget, the text ends."""
        self.budget.to_scan -= 1
        if self.budget.to_scan < 0:
            self.at = len(self.text)
            self.budget.exceed(SHELL_PIECES)
        return self.text[self.at : self.at + 1]

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def skip(self, expected: str) -> bool:
        found = self.text.startswith(expected, self.at)
        self.at += len(expected) * found
        return found

    def skip_gap(self) -> None:
        self.take(_GAP)

    def word(self) -> tuple[Part, ...]:
        """Empty at an operator."""
        parts: list[Part] = []
        while char := self.peek():
            if bare := self.take(_BARE):
                parts.append(Text(bare[0], False))
            elif char in "'\"\\$`":
                parts += self._special(char, False)
            elif char in "<>" and self.text.startswith("(", self.at + 1) and self._may_nest():
                parts.append(self._substitution(False))
            elif char == "(" and parts and self.text[self.at - 1] in "=?*+@!" and self._may_nest():
                parts.append(self._parenthesised())
            else:
                break
        return tuple(parts)

    def words_until(self, end: str) -> list[RawWord]:
        """For arrays, `case` patterns and `[[ ]]`, where operators run nothing."""
        words: list[RawWord] = []
        while self.peek():
            self.skip_gap()
            if self.skip(end):
                return words
            if word := self.word():
                words.append(word)
            else:
                self.at += 1
        self.budget.complete = False
        return words

    def expandable(self, closer: str = "") -> list[Part]:
        """Up to a closing double quote, or all of a heredoc."""
        run, escape = (_IN_QUOTES, _QUOTED_ESCAPE) if closer else (_IN_HEREDOC, _HEREDOC_ESCAPE)
        parts: list[Part] = []
        while (char := self.peek()) and char != closer:
            if plain := self.take(run):
                text = escape.sub(r"\1", plain[0]) if "\\" in plain[0] else plain[0]
                parts.append(Text(text, True))
            else:
                parts += self._special(char, True)
        self.budget.complete &= self.skip(closer)
        return parts or [Text("", True)]

    def arithmetic(self, quoted: bool = False) -> Parameter | None:
        """At `((` or `$((`, which may also open two subshells."""
        start = self.at
        if (self.skip("((") or self.skip("$((")) and self._may_nest():
            inside = self._bracketed("(", ")", True)
            if self.skip(")"):
                return Parameter(self.text[start : self.at], quoted, "", "", inside)
        self.at = start
        return None

    def _special(self, char: str, quoted: bool) -> list[Part]:
        if char == "$":
            return self._dollar(quoted)
        start = self.at
        self.at += 1
        if char == '"':
            return self.expandable('"')
        if char == "'":
            end = self.text.find("'", self.at)
            self.budget.complete &= end >= 0
            self.at = end + 1 or len(self.text) + 1
            return [Text(self.text[start + 1 : self.at - 1], True)]
        if char == "`" and (match := self.take(_BACKTICKS)):
            inside = (_QUOTED_ESCAPE if quoted else _HEREDOC_ESCAPE).sub(r"\1", match[1])
            body = self.within(inside).statements() if self._may_nest() else []
            return [Substitution(self.text[start : self.at], quoted, body)]
        if self.skip("\n") or self.skip("\r\n"):
            return []
        self.at += 1
        return [Text(self.text[start + 1 : self.at] or "\\", True)]

    def _dollar(self, quoted: bool) -> list[Part]:
        start, following = self.at, self.text[self.at + 1 : self.at + 2]
        if following == "(" and self._may_nest():
            return [self.arithmetic(quoted) or self._substitution(quoted)]
        self.at += 1
        if name := self.take(_NAME):
            return [Parameter("$" + name[0], quoted, name[0])]
        if (
            following == "{"
            and self._may_nest()
            and self.skip("{")
            and (head := self.take(_BRACED))
        ):
            argument = self._bracketed("", "}", quoted)
            name_typed = (head[1] or "") + (head[2] or "")
            return [Parameter(self.text[start : self.at], quoted, name_typed, head[3], argument)]
        if not quoted and self.skip("'") and (match := self.take(_ANSI)):
            return [Text(unescape(match[1]), True)]
        return [] if following == '"' and not quoted else [Text("$", quoted)]

    def _substitution(self, quoted: bool) -> Substitution:
        start = self.at
        self.at += 2
        self.depth += 1
        body = self.statements(until_parenthesis=True)
        self.depth -= 1
        return Substitution(self.text[start : self.at], quoted, body)

    def _parenthesised(self) -> Part:
        start = self.at
        self.at += 1
        if self.text[start - 1] != "=":  # An extended glob, whose matches we do not work out.
            inside = self._bracketed("(", ")", False)
            return Parameter(self.text[start : self.at], False, "", "", inside)
        self.depth += 1
        elements = self.words_until(")")
        self.depth -= 1
        return Array(elements)

    def _bracketed(self, opener: str, closer: str, quoted: bool) -> tuple[Part, ...]:
        parts: list[Part] = []
        unclosed = 0
        self.depth += 1
        while (char := self.peek()) and (char != closer or unclosed):
            if plain := self.take(_IN_BRACKETS):
                parts.append(Text(plain[0], quoted))
            elif char in "(){}" or (char == "'" and quoted):
                unclosed += (char == opener) - (char == closer)
                parts.append(Text(char, quoted))
                self.at += 1
            else:
                parts += self._special(char, quoted)
        self.depth -= 1
        self.budget.complete &= self.skip(closer)
        return tuple(parts)

    def _may_nest(self) -> bool:
        return self.budget.may_nest(self.depth)
