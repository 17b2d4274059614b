"""Splits a line into statements, each a skeleton of keywords around simple commands.

tree-sitter-bash is given only the skeleton. On the text itself it misreads, without an error,
backticks, most heredocs, `\\rm`, and the lines after a three-stage pipeline.
"""

import re

from coherence.shell.budget import Budget
from coherence.shell.scanner import BLANKS, Scanner
from coherence.shell.syntax import Parameter, RawRedirect, RawWord, Simple, Statement, Text

_END = r"(?![^ \t\r\n;&|)])"
_PLAIN = rf"""[^\s'"\\$`<>|&;()*?\[{{~#]++{_END}"""
_BLANKS = re.compile(BLANKS)
_TOKEN = re.compile(
    r"(?P<descriptor>\d{0,4}|\{\w{1,64}\})(?P<redirect><<<|<<-?|>>|<>|>\||[<>]&|[<>](?!\())"
    r"|(?P<both>&>>?)|(?P<operator>;;&?|;&|&&|\|[|&]|[\n;&|()])"
    rf"|(?P<plain>{_PLAIN}(?: {_PLAIN})*+)"
)
_KEYWORD = re.compile(
    r"(?P<keyword>if|then|elif|else|fi|while|until|for|select|do|done|case|esac|coproc|[{}!]|\[\["
    r"|time(?: -p)?(?= +(?:[({!]|(?:for|while|if) )))(?![^ \t\r\n;&|()<>])"
    r"|function[ \t]++(?P<named>[\w:.-]++)(?:[ \t]*+\([ \t]*+\))?"
    r"|(?P<function>[\w:.-]++)[ \t]*+\([ \t]*+\)"
)
_NAME_THEN_DO = re.compile(r"[ \t]++(\w++)[ \t]++(?=do\s)")
_OPENERS = {"if": "fi", "while": "done", "until": "done", "for": "done", "{": "}", "(": ")"}
_CLOSERS = frozenset(("fi", "done", "esac", "}", ")"))
_COMMAND_ENDS = _CLOSERS | {"c"}


class _Draft:
    """The statements of one line or substitution, as they are read."""

    def __init__(self) -> None:
        self.finished: list[Statement] = []
        self.statement = Statement()
        self.command: Simple | None = None
        self.awaited: list[str] = []  # The closers of the open groups.

    def add(self, token: str, item: Simple | None = None) -> None:
        self.command = None
        if item:
            self.statement.items[len(self.statement.tokens)] = item
        self.statement.tokens.append(token)

    def open_command(self) -> Simple:
        if self.command is None:
            self.add("c", command := Simple())
            self.command = command
        return self.command

    def redirected(self) -> Simple:
        tokens = self.statement.tokens
        if tokens and tokens[-1] in _CLOSERS:
            return self.statement.items.setdefault(len(tokens) - 1, Simple())
        return self.open_command()

    def end_command(self, token: str = ";") -> None:
        """A line break after `&&`, `do` and the like ends nothing."""
        if self.statement.tokens and self.statement.tokens[-1] in _COMMAND_ENDS:
            self.add(token)
            if not self.awaited:
                self.finished.append(self.statement)
                self.statement = Statement()

    def close(self, closer: str) -> bool:
        if self.awaited[-1:] != [closer]:
            return False
        self.end_command()
        self.add(self.awaited.pop())
        return True

    def finish(self) -> list[Statement]:
        self.end_command()
        return [*self.finished, self.statement] if self.statement.tokens else self.finished


class Lexer(Scanner):
    def __init__(self, text: str, budget: Budget, depth: int = 0) -> None:
        super().__init__(text, budget, depth)
        self._heredocs: list[RawRedirect] = []

    def statements(self, until_parenthesis: bool = False) -> list[Statement]:
        draft = _Draft()
        outer_heredocs, self._heredocs = self._heredocs, []
        while self.take(_BLANKS) and (char := self.peek()):
            if char == ")" and until_parenthesis and ")" not in draft.awaited[-1:]:
                break
            if (draft.command is None and self._keyword(draft)) or self._arithmetic(draft):
                continue
            token = self.take(_TOKEN)
            if token is None:
                self._word(draft)
            elif token.lastgroup == "plain":
                draft.open_command().words += token[0].split(" ")
            elif token.lastgroup == "operator":
                self._operator(token[0], draft)
            else:
                self._redirect(token["descriptor"] or "", token["redirect"] or token[0], draft)
        if until_parenthesis:
            self.budget.complete &= self.skip(")")
        outer_heredocs += self._heredocs
        self._heredocs = outer_heredocs
        return draft.finish()

    def _word(self, draft: _Draft) -> None:
        if word := self.word():
            draft.open_command().words.append(word)
        else:
            self.at += 1

    def _arithmetic(self, draft: _Draft) -> bool:
        if self.text.startswith("((", self.at) and (sum_ := self.arithmetic()):
            draft.open_command().words += ["((", (sum_,)]
            draft.command = None  # A keyword may follow at once.
            return True
        return False

    def _keyword(self, draft: _Draft) -> bool:
        if not (match := self.take(_KEYWORD)):
            return False
        keyword = "for" if match["keyword"] == "select" else match["keyword"]
        if keyword is None:
            draft.add("c ( )", Simple([match["named"] or match["function"]]))
        elif keyword in _OPENERS:
            draft.add(keyword)
            draft.awaited.append(_OPENERS[keyword])
            if keyword == "for" and (header := self.take(_NAME_THEN_DO)):
                draft.add("c", Simple([header[1]]))
        elif keyword in _CLOSERS:
            self.budget.complete &= draft.close(keyword)
        elif keyword in ("then", "elif", "else", "do"):
            draft.end_command()
            draft.add(keyword)
        elif keyword == "[[":
            draft.add("c", Simple(["[[", *self.words_until("]]")]))
        elif keyword == "case":
            self.skip_gap()
            draft.add("case c in", Simple([self.word()]))
            draft.awaited.append("esac")
            self.skip_gap()
            self.skip("in")
            self._patterns(draft)
        return True

    def _patterns(self, draft: _Draft) -> None:
        self.skip_gap()
        if not self.text.startswith("esac", self.at):
            draft.add("c )", Simple(self.words_until(")")))

    def _operator(self, operator: str, draft: _Draft) -> None:
        if operator in ("\n", ";", "&"):
            draft.end_command("&" if operator == "&" else ";")
            if operator == "\n" and self._heredocs:
                self._read_heredocs()
        elif operator == "(":
            draft.add("(")
            draft.awaited.append(")")
        elif operator == ")":
            draft.end_command()
            self.budget.complete &= draft.close(")")
        elif operator[0] == ";":
            if draft.statement.tokens[-1:] == [";"]:
                draft.statement.tokens.pop()
            draft.add(";;")
            if "esac" in draft.awaited[-1:]:
                self._patterns(draft)
        else:
            draft.add("|" if operator == "|&" else operator)

    def _redirect(self, descriptor: str, operator: str, draft: _Draft) -> None:
        self.take(_BLANKS)
        start = self.at
        redirect = RawRedirect(descriptor, operator, self.word())
        self.budget.complete &= bool(redirect.target)
        draft.redirected().redirects.append(redirect)
        if operator in ("<<", "<<-"):
            parts = [part for part in redirect.target if isinstance(part, Text)]
            is_literal = len(parts) == len(redirect.target)
            delimiter = "".join(p.text for p in parts) if is_literal else self.text[start : self.at]
            redirect.target = (Text(delimiter, any(part.quoted for part in parts)),)
            self._heredocs.append(redirect)

    def _read_heredocs(self) -> None:
        for redirect in self._heredocs:
            delimiter = redirect.target[0]
            assert isinstance(delimiter, Text)
            body = self._lines_before(delimiter.text, strip_tabs=redirect.operator == "<<-")
            redirect.target = body if delimiter.quoted else self._expanded(body)
        self._heredocs = []

    def _expanded(self, body: str) -> RawWord:
        """However many variables a document holds, the commands after it must still be read."""
        if body.count("$") > 5000 and "$(" not in body and "`" not in body:
            return (Parameter(body, True, ""),)
        return tuple(self.within(body).expandable())

    def _lines_before(self, delimiter: str, strip_tabs: bool) -> str:
        lines = []
        while self.at < len(self.text):
            end = self.text.find("\n", self.at) + 1 or len(self.text)
            line = self.text[self.at : end]
            if strip_tabs:
                line = line.lstrip("\t")
            if self.depth and line.startswith(delimiter + ")"):  # bash lets `EOF)` end both.
                self.at = end - len(line) + len(delimiter)
                break
            self.at = end
            if line.rstrip("\r\n") == delimiter:
                break
            lines.append(line)
        return "".join(lines)
