"""Walks statements as a shell would, and lists each command in place of running it."""

import re
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from coherence.shell.budget import Budget
from coherence.shell.expansion import Expander
from coherence.shell.lexer import Lexer
from coherence.shell.model import Command, Word
from coherence.shell.output import printed_by
from coherence.shell.scope import Scope
from coherence.shell.shapes import Shape, shape_of
from coherence.shell.streams import Streams
from coherence.shell.syntax import Simple, Statement, Substitution
from coherence.shell.wrappers import Inner, wrapped_by

_KNOWN_BASE_NAME = re.compile(r"/[\w.+-]++\Z")
_SAME_SHELL = ("eval", "command", "builtin", "time", "noglob")
_NOT_RUN = ("||", "&", "then", "word", "variable_name")


class _Place(Struct, frozen=True):
    scope: Scope
    streams: Streams
    wrappers: tuple[Command, ...] = ()
    remote: bool = False
    depth: int = 0


class Interpreter:
    """Each step returns what it prints, where that is known."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.commands: list[Command] = []

    def run(self, line: str, scope: Scope) -> None:
        self._script(line, _Place(scope, Streams()))

    def _script(self, text: str, place: _Place) -> Word | None:
        self.budget.spend(len(text) // 16 if place.depth else 0)
        return self._statements(Lexer(text, self.budget).statements(), place)

    def _statements(self, statements: list[Statement], place: _Place) -> Word | None:
        printed = None
        for statement in statements:
            self.budget.spend(len(statement.tokens))
            printed = self._walk(statement, shape_of(tuple(statement.tokens)), place)
        return printed if len(statements) == 1 else None

    def _walk(self, statement: Statement, shape: Shape, place: _Place) -> Word | None:
        kind, items = shape.kind, statement.items
        if kind == "command":
            return self._simple(items[shape.first], place)
        if kind in _NOT_RUN or self._is_too_deep(place):
            return None
        place = replace(place, depth=place.depth + 1)
        self.budget.complete &= kind != "ERROR"
        is_group = kind not in ("list", "pipeline", "do_group", "function_definition", "program")
        if is_group and statement.tokens[shape.last] != "c" and shape.last in items:
            expander = self._expander(place)
            place = replace(place, streams=place.streams.redirected(items[shape.last], expander))
        if kind == "pipeline":
            return self._pipeline(statement, shape, place)
        if kind == "function_definition":
            name = str(items[shape.first].words[0])
            self.budget.spend(len(place.scope.functions) // 16)
            place.scope.functions = {**place.scope.functions, name: (statement, shape.children[-1])}
        elif kind == "for_statement":
            self._for(statement, shape, place)
        elif kind in ("if_statement", "case_statement", "while_statement"):
            self._choice(statement, shape, place)
        else:
            if kind == "case_item":
                self._expander(place).fields(items[shape.first].words)
            self._row(statement, shape.children, self._fork(place) if kind == "subshell" else place)
        return None

    def _row(self, statement: Statement, shapes: Sequence[Shape], place: _Place) -> None:
        """Commands are taken to succeed, so what follows `&&` runs and what follows `||` may."""
        for index, shape in enumerate(shapes):
            if index + 1 < len(shapes) and shapes[index + 1].kind == "&":
                self._walk(statement, shape, self._fork(place))
            elif index and shapes[index - 1].kind == "||":
                self._branches(statement, [[shape], []], place)
            else:
                self._walk(statement, shape, place)

    def _pipeline(self, statement: Statement, shape: Shape, place: _Place) -> Word | None:
        streams, printed = place.streams, None
        for stage in shape.children:
            start = len(self.commands)
            own = streams if stage is shape.children[-1] else streams.captured()
            printed = self._walk(statement, stage, replace(self._fork(place), streams=own))
            streams = place.streams.fed(tuple(self.commands[start:]), printed)
        return printed

    def _for(self, statement: Statement, shape: Shape, place: _Place) -> None:
        header = self._expander(place).fields(statement.items[shape.first + 1].words)
        name = header[0].text if header else ""
        values = header[2:] if len(header) > 1 else place.scope.value("@")
        if values is None or name == "((":
            values = [Word(f"${name}", unknown=True)]
        for turn, value in enumerate(values):
            if turn and value.text.isdigit() and self.budget.is_half_spent:
                # Counting on shows little that is new, and the rest of the line must be read.
                self.budget.complete = False
                continue
            # The loop does not run for an expansion that comes to nothing.
            is_split = value.if_empty == "" and not value.quoted
            place.scope.set(name, (replace(value, if_empty=None) if is_split else value,))
            self._walk(statement, shape.children[-1], place)

    def _choice(self, statement: Statement, shape: Shape, place: _Place) -> None:
        children = list(shape.children)
        kinds = [child.kind for child in children]
        if shape.kind == "case_statement":
            self._expander(place).fields(statement.items[shape.first].words)
        start = next((i for i, kind in enumerate(kinds) if kind in ("then", "do_group")), 0)
        self._row(statement, children[:start], place)
        branches: list[list[Shape]] = [[]]
        for child in children[start:]:
            if child.kind in ("elif_clause", "else_clause", "case_item"):
                branches.append([])
            branches[-1].append(child)
        self._branches(statement, branches if "else_clause" in kinds else [*branches, []], place)

    def _branches(self, statement: Statement, branches: list[list[Shape]], place: _Place) -> None:
        forks = [self._fork(place) for _ in branches]
        for branch, fork in zip(branches, forks, strict=True):
            self._row(statement, branch, fork)
        self.budget.spend(len(forks) * (len(place.scope.variables) + len(place.scope.functions)))
        place.scope.merge([fork.scope for fork in forks])

    def _simple(self, simple: Simple, place: _Place) -> Word | None:
        expander, scope = self._expander(place), place.scope
        assignments, words = expander.command(simple.words)
        if simple.redirects:
            place = replace(place, streams=place.streams.redirected(simple, expander))
        if not words and not simple.redirects:
            return None
        return self._command(words, scope.cwd, assignments, place)

    def _command(
        self, words: Sequence[Word], cwd: str | None, given: Mapping[str, Word], place: _Place
    ) -> Word | None:
        streams = place.streams
        self.budget.spend(10 + len(streams.redirects) + (len(words) if place.wrappers else 0))
        stdin = streams.stdin.text if streams.stdin else None
        command = Command(
            tuple(words), _program(words), cwd, place.wrappers, streams.piped_from, stdin,
            streams.redirects, given, streams.shown, place.remote,
        )  # fmt: skip
        self.commands.append(command)
        if words and words[0].text in place.scope.functions:
            self._call(command, place)
        elif inners := wrapped_by(command, streams.stdin):
            for inner in inners:
                self._wrapped(inner, command, place)
        else:
            place.scope.apply(command)
            if streams.is_read:
                printed = printed_by(command, streams.stdin)
                self.budget.spend(len(printed.text) // 256 if printed else 0)
                return printed
        return None

    def _call(self, command: Command, place: _Place) -> None:
        scope, name = place.scope, command.words[0].text
        if any(wrapper.words[0].text == name for wrapper in place.wrappers):
            # Recursion shows nothing new, but `command cd` in a function `cd` means the builtin.
            scope.apply(command)
            return
        outer, scope.hidden = scope.hidden, {"@": scope.variables.get("@")}
        scope.set("@", command.words[1:])
        self._walk(*scope.functions[name], replace(place, wrappers=(*place.wrappers, command)))
        for variable, value in scope.hidden.items():
            scope.set(variable, value)
        scope.hidden = outer

    def _wrapped(self, inner: Inner, wrapper: Command, place: _Place) -> None:
        if self._is_too_deep(place):
            return
        if wrapper.program not in _SAME_SHELL:
            place = self._fork(place)
        streams = place.streams if inner.keeps_stdin else place.streams.fed((), None)
        remote = place.remote or inner.remote
        place = _Place(place.scope, streams, (*place.wrappers, wrapper), remote, place.depth + 1)
        if inner.script is None:
            self._command(
                inner.words, inner.cwd, {**wrapper.assignments, **inner.assignments}, place
            )
        elif inner.script.if_empty != "":  # Of `eval "$(tool)"` there is nothing to read.
            if wrapper.program not in ("eval", "trap"):
                scope = place.scope.for_new_shell(replace(wrapper, cwd=inner.cwd, remote=remote))
                scope.set("@", tuple(inner.words))
                place = replace(place, scope=scope)
            self._script(inner.script.text, place)

    def _expander(self, place: _Place) -> Expander:
        def substitute(part: Substitution) -> Word:
            start = len(self.commands)
            inside = replace(
                self._fork(place), streams=place.streams.substituted(), depth=place.depth + 1
            )
            printed = None if self._is_too_deep(inside) else self._statements(part.body, inside)
            origins = tuple(self.commands[start:])
            if printed is None or printed.unknown or printed.is_glob or part.typed[0] in "<>":
                return Word(part.typed, unknown=True, if_empty="", origins=origins)
            return Word(printed.text.rstrip("\n"), origins=origins)

        return Expander(place.scope, self.budget, substitute)

    def _fork(self, place: _Place) -> _Place:
        self.budget.spend(3 + len(place.scope.variables) // 32)
        return replace(place, scope=place.scope.copy())

    def _is_too_deep(self, place: _Place) -> bool:
        self.budget.spend(3)
        return not self.budget.may_nest(place.depth)


def _program(words: Sequence[Word]) -> str:
    if not words or (words[0].unknown and not _KNOWN_BASE_NAME.search(words[0].text)):
        return ""
    return words[0].text.rpartition("/")[2]
