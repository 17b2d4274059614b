"""What one shell process knows, and the builtins that change it."""

import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from coherence.shell.model import Command, Word, absolute
from coherence.shell.options import read_options
from coherence.shell.shapes import Shape
from coherence.shell.syntax import Statement

Value = tuple[Word, ...]  # One word, or an array's.
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*+)(\[[^\]]*+\])?(\+?)=", re.ASCII)
DECLARERS = frozenset(("export", "local", "declare", "typeset", "readonly"))
_READERS = frozenset(("read", "mapfile", "readarray", "getopts", "let"))


class Scope(Struct):
    cwd: str | None
    variables: dict[str, Value] = {}  # One that is missing is unknown. `@` holds the arguments.
    functions: Mapping[str, tuple[Statement, Shape]] = {}
    exported: frozenset[str] = frozenset(("HOME",))
    pushed: tuple[str | None, ...] = ()
    hidden: Mapping[str, Value | None] = {}  # What this function's `local`s replaced.

    def copy(self) -> "Scope":
        variables = self.variables.copy()
        return Scope(self.cwd, variables, self.functions, self.exported, self.pushed, self.hidden)

    def value(self, name: str) -> Value | None:
        if name == "PWD":
            return (Word(self.cwd),) if self.cwd else None
        if name.isdecimal() and name != "0" and len(name) < 5:
            arguments = self.variables.get("@")
            if arguments is None or any(
                w.unknown and not w.quoted for w in arguments[: int(name) - 1]
            ):
                return None
            return arguments[int(name) - 1 : int(name)] or (Word(""),)
        if name[-1:] in ("@", "*", "]"):
            return self.variables.get(name[:-3] or "@")
        value = self.variables.get(name)
        return None if value is None else value[:1] or (Word(""),)

    def set(self, name: str, value: Value | None) -> None:
        if value is None:
            self.variables.pop(name, None)
        else:
            self.variables[name] = value

    def merge(self, branches: Sequence["Scope"]) -> None:
        """After one of these has run, only what they agree on is known."""
        first, *others = branches
        self.cwd = first.cwd if all(other.cwd == first.cwd for other in others) else None
        self.pushed = first.pushed if all(o.pushed == first.pushed for o in others) else ()
        self.functions = {name: f for branch in branches for name, f in branch.functions.items()}
        self.variables = {
            name: value
            for name, value in first.variables.items()
            if all(other.variables.get(name) == value for other in others)
        }

    def for_new_shell(self, command: Command) -> "Scope":
        if command.remote:
            return Scope(None)
        variables = {name: self.variables[name] for name in self.exported & self.variables.keys()}
        variables |= {name: (word,) for name, word in command.assignments.items()}
        return Scope(command.cwd, variables, self.functions, frozenset(variables))

    def declare(self, declarer: str, name: str) -> None:
        if declarer == "export":
            self.exported |= {name}
        elif declarer != "readonly":
            self.hidden = {name: self.variables.get(name), **self.hidden}

    def apply(self, command: Command) -> None:
        program, arguments = command.program, command.words[1:]
        if program in ("cd", "pushd", "popd"):
            self._move(program, read_options(arguments).operands)
        elif program == "unset":
            self.variables |= {word.text: (Word(""),) for word in arguments}
        elif program == "read" and command.piped_from and (name := _sole_name(arguments)):
            self.set(name, (Word(f"${{{name}}}", unknown=True, origins=command.piped_from),))
        elif program in _READERS or (program == "printf" and "-v" in command.argv[1:2]):
            for word in arguments:
                self.set(word.text.partition("=")[0], None)
        elif program == "shift":
            known = self.variables.get("@")
            self.set("@", None if known is None or arguments else known[1:])
        elif program == "set" and "--" in command.argv:
            self.set("@", command.words[command.argv.index("--") + 1 :])
        elif program == "set" and arguments and not arguments[0].text.startswith(("-", "+")):
            self.set("@", arguments)

    def _move(self, program: str, operands: Sequence[Word]) -> None:
        target = None
        if program == "popd":
            target, self.pushed = (self.pushed or (None,))[-1], self.pushed[:-1]
        elif not operands and program == "pushd":
            target, self.pushed = (self.pushed or (None,))[-1], (*self.pushed[:-1], self.cwd)
        else:
            if not operands or operands[0].text == "-":
                operands = self.value("OLDPWD" if operands else "HOME") or ()
            # `cd app/[id]` means that folder; `cd build-*` could mean any.
            if operands and not (operands[0].is_glob and "*" in operands[0].text):
                target = absolute(operands[0], self.cwd)
            if program == "pushd":
                self.pushed = (*self.pushed[-64:], self.cwd)
        self.set("OLDPWD", self.value("PWD"))
        self.cwd = target if target and len(target) < 4096 else None


def _sole_name(arguments: Sequence[Word]) -> str:
    """The variable that `read` gives a whole line to."""
    given = read_options(arguments, "-a -d -n -N -p -t -u")
    return given.operands[0].text if len(given.operands) == 1 and not given.has("-u") else ""
