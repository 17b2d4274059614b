"""Turns a word as typed into the words that a program would get."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from coherence.model.limits import BRACES
from coherence.shell.budget import Budget
from coherence.shell.globs import is_glob
from coherence.shell.model import Word, joined
from coherence.shell.scope import ASSIGNMENT, DECLARERS, Scope, Value
from coherence.shell.syntax import Array, Parameter, Part, RawWord, Substitution, Text

_TILDE = re.compile(r"~([\w.+-]{0,64})(?=/|\Z)", re.ASCII)
_NEVER_EMPTY = ("$", "?", "#", "0", "RANDOM", "HOME", "PWD", "")  # The last is arithmetic.


class Expander(Struct):
    scope: Scope
    budget: Budget
    substitute: Callable[[Substitution], Word]

    def fields(self, raws: Sequence[RawWord]) -> list[Word]:
        words = []
        for raw in raws:
            if isinstance(raw, str):
                words.append(Word(raw))
            else:
                for parts in self._alternatives(raw):
                    words += self._split(parts)
        self.budget.spend(len(words) // 2)
        return words

    def whole(self, raw: RawWord) -> Word:
        """Without splitting or globbing, as in an assignment or a heredoc."""
        if isinstance(raw, str):
            return Word(raw)
        return joined([joined(self._value(part), " ") for part in self._with_home(raw)])

    def command(self, raws: Sequence[RawWord]) -> tuple[dict[str, Word], list[Word]]:
        """A command's own variables and its words. Assignments that last are made here."""
        if raws and isinstance(raws[0], str) and raws[0] in DECLARERS:
            return {}, [Word(raws[0]), *(self._declared(raws[0], r) for r in raws[1:])]
        count = sum(1 for _ in takewhile(_is_assignment, raws))
        words = self.fields(raws[count:])
        own = {}
        for raw in raws[:count]:
            name, value = self._assignment(raw)
            if not words:
                self.scope.set(name, value)
            elif value is not None:
                own[name] = joined(value, " ")
        return own, words

    def _declared(self, declarer: str, raw: RawWord) -> Word:
        self.budget.spend(3 + (len(self.scope.exported) + len(self.scope.hidden)) // 16)
        if not _is_assignment(raw):
            self.scope.declare(declarer, (word := self.whole(raw)).text)
            return word
        name, value = self._assignment(raw)
        self.scope.declare(declarer, name)
        self.scope.set(name, value)
        return joined((Word(f"{name}="), joined(value or (), " ")))

    def _assignment(self, raw: RawWord) -> tuple[str, Value | None]:
        head, *rest = (Text(raw, False),) if isinstance(raw, str) else raw
        assert isinstance(head, Text)
        match = ASSIGNMENT.match(head.text)
        assert match
        name, subscript, appends = match.groups()
        before = self.scope.variables.get(name) if appends else ()
        self.budget.spend(3 + sum(1 + len(word.text) // 64 for word in before or ()))
        if rest and isinstance(rest[0], Array):
            value = (*(before or ()), *self.fields(rest[0].elements))
        else:
            word = self.whole((Text(head.text[match.end() :], False), *rest))
            value = (joined((before[0], word)), *before[1:]) if before else (word,)
        return name, None if subscript or before is None else value

    def _split(self, parts: Sequence[Part]) -> list[Word]:
        fields: list[list[Word]] = [[]]
        for part in self._with_home(parts):
            for index, word in enumerate(self._value(part)):
                if index:
                    fields.append([])
                if word.unknown or word.pattern or isinstance(part, Array) or part.quoted:
                    fields[-1].append(word)
                    continue
                texts = [word.text] if isinstance(part, Text) else self._separated(word.text)
                for position, text in enumerate(texts):
                    if position:
                        fields.append([])
                    if text:
                        pattern = text if is_glob(text) else None
                        fields[-1].append(Word(text, False, pattern, origins=word.origins))
        return [joined(pieces) for pieces in fields if pieces]

    def _separated(self, text: str) -> list[str]:
        separators = (self.scope.value("IFS") or (Word(" \t\n"),))[0].text[:16]
        texts = re.split(f"[{re.escape(separators)}]", text) if separators else [text]
        self.budget.spend(len(texts) * 2)
        return texts

    def _value(self, part: Part) -> Value:
        if isinstance(part, Text):
            self.budget.spend(3)
            return (Word(part.text, part.quoted),)
        if isinstance(part, Array):
            return (joined(self.fields(part.elements), " "),)
        value = self._parameter(part) if isinstance(part, Parameter) else (self.substitute(part),)
        self.budget.spend(4 + sum(2 + len(w.text) // 64 + len(w.origins) for w in value))
        if part.quoted and isinstance(part, Parameter) and "*" in part.name:
            value = (joined(value, " "),)
        return tuple(replace(word, quoted=part.quoted) for word in value)

    def _parameter(self, part: Parameter) -> Value:
        value, operator = self.scope.value(part.name), part.operator.lstrip(":")
        if value is not None and not operator and not part.argument:
            return value
        argument = self.whole(part.argument)
        if value is None or any(word.unknown for word in value):
            return (_unknown(part, argument, value or ()),)
        is_set = any(word.text for word in value) or ":" not in part.operator
        if operator in ("-", "=", "?"):
            return value if is_set or operator == "?" else (argument,)
        if operator == "+":
            return (argument if is_set else Word(""),)
        if operator and len(value) == 1 and not (argument.unknown or value[0].is_glob):
            text = value[0].text
            if len(text) + len(argument.text) < 256:
                self.budget.spend(len(text) + 100)
                return (Word(_trimmed(text, operator, argument.text)),)
        return (Word(part.typed, unknown=True),)

    def _with_home(self, parts: Sequence[Part]) -> Sequence[Part]:
        head = parts[0] if parts else None
        if not isinstance(head, Text) or head.quoted or not (match := _TILDE.match(head.text)):
            return parts
        if len(parts) > 1 and match[0] == head.text:
            return parts
        name = {"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(match[1])
        self.budget.spend(0 if name else 100)
        home = (
            Parameter(match[0], False, name) if name else Text(os.path.expanduser(match[0]), False)
        )
        if name and (value := self.scope.value(name)) and not value[0].unknown:
            home = Text(value[0].text, is_glob(value[0].text))
        return (home, Text(head.text[match.end() :], False), *parts[1:])

    def _alternatives(self, parts: tuple[Part, ...]) -> Iterator[Sequence[Part]]:
        """Brace expansion, on a template in which a number stands for each quote or expansion."""
        bare = {i: p.text for i, p in enumerate(parts) if isinstance(p, Text) and not p.quoted}
        template = ""
        if any("{" in text for text in bare.values()):
            template = "".join(bare.get(index, f"\0{index}\0") for index in range(len(parts)))
        if "," not in template and ".." not in template:
            yield parts
            return
        texts = _brace_expansions(template)
        self.budget.spend(50 + len(template) * 4)
        if texts is None:
            yield (Parameter(self.whole(parts).text, False, ""),)
        for text in texts or ():
            pieces = enumerate(text.split("\0"))
            yield [parts[int(p)] if index % 2 else Text(p, False) for index, p in pieces]


def _is_assignment(raw: RawWord) -> bool:
    head = Text(raw, False) if isinstance(raw, str) else raw[0]
    return isinstance(head, Text) and not head.quoted and bool(ASSIGNMENT.match(head.text))


def _brace_expansions(template: str) -> list[str] | None:
    import bracex

    if len(template) > 4096:
        return None
    try:
        return bracex.expand(template, limit=BRACES.most)
    except (bracex.ExpansionLimitException, RecursionError, ValueError):
        return None


def _unknown(part: Parameter, argument: Word, value: Value) -> Word:
    if_empty: str | None = ""
    if part.operator in (":-", "-", ":=", "="):
        if_empty = argument.if_empty if argument.unknown else argument.text
    elif part.operator == ":?" or part.name in _NEVER_EMPTY:
        if_empty = None
    origins = joined((*value, argument)).origins
    return Word(part.typed, unknown=True, if_empty=if_empty, origins=origins)


def _trimmed(text: str, operator: str, pattern: str) -> str:
    """`${name#prefix}` and `${name%suffix}`; doubled, the longest goes."""
    lengths = range(len(text) + 1)
    for length in reversed(lengths) if len(operator) == 2 else lengths:
        cut = length if operator[0] == "#" else len(text) - length
        removed, kept = (text[:cut], text[cut:]) if operator[0] == "#" else (text[cut:], text[:cut])
        if fnmatchcase(removed, pattern):
            return kept
    return text
