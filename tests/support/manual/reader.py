"""Follows a page's examples in order, as its reader would."""

import re
import shlex
import subprocess
import sys

from support.manual.pages import examples
from support.shop import CHECKOUT

YES = "y\n" * 12
_ID = re.compile(r"\b([a-z]{1,2})-[0-9a-f]{8,}\b")
_VARYING = re.compile(r"\b[0-9a-f]{8,}\b|\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d)?)?( [+-]\d{4})?")


def words_of(line):
    """The words of its first command, and whether it takes a shell to run the line."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = list(lexer)
    operators = [at for at, word in enumerate(words) if re.fullmatch(r"[|&;<>]+", word)]
    return words[: min(operators, default=None)], bool(operators)


def matches(shown, printed):
    """Ids and times may differ, and `...` on a line of its own stands for any lines."""
    shown, printed = (_VARYING.sub("#", text).strip("\n").split("\n") for text in (shown, printed))
    parts = (
        r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line.rstrip()) + "\n"
        for line in shown
    )
    return re.fullmatch("".join(parts), "".join(line.rstrip() + "\n" for line in printed))


class Reader:
    def __init__(self, page, project, fork):
        self.project, self._fork, self._left = project, fork, list(examples(page))
        self.real = {}  # What a command says -> what stands for it here.
        self._latest_ids = {}

    def do(self, line, status=0, keys=YES):
        """Runs a line at a terminal, or with `keys=None` as a script. Returns what it printed."""
        for written, real in self.real.items():
            line = line.replace(written, real)
        line = _ID.sub(lambda id: self._latest_ids.get(id[1], id[0]), line)
        (program, *arguments), needs_shell = words_of(line)
        if program == "coherence" and not needs_shell:
            code, printed = self._fork(arguments, self.project.root, keys)
        else:
            code, printed = self._start("bash", "-ec", line)
        assert code == status and "Traceback" not in printed, f"{line}\nexit {code}\n{printed}"
        self._latest_ids |= {id[1]: id[0] for id in _ID.finditer(printed)}
        return printed

    def until(self, start):
        """Follows the examples before the next command that starts so."""
        while not (self._left[0].command or "").startswith(start):
            self._follow(self._left.pop(0))

    def through(self, start, **options):
        self.until(start)
        return self._follow(self._left.pop(0), **options)

    def finish(self):
        while self._left:
            self._follow(self._left.pop(0))

    def next_block(self):
        """Follows the commands before the next block that holds none, and hands that over."""
        while self._left[0].command:
            self._follow(self._left.pop(0))
        return self._left.pop(0)

    def sees(self, printed, in_part=False):
        example = self.next_block()
        _compare(
            example._replace(shown=f"...\n{example.shown}...") if in_part else example, printed
        )

    def leaves(self, start, to):
        """For a command that cannot run here. `to` is the test that covers it."""
        self.until(start)
        self._left.pop(0)
        file, name = to.split("::")
        assert f"\ndef {name}(" in (CHECKOUT / "tests" / file).read_text(), f"No test {to}."

    def _follow(self, example, **options):
        if example.block.kind == "python":
            code, printed = self._start(sys.executable, "-c", example.shown)
            assert code == 0, f"{example.block}\n{printed}"
            return printed
        assert example.command, f"{example.block}: its page's scene must say what prints this."
        printed = self.do(example.command, **options)
        if example.shown is not None:
            _compare(example, printed)
        return printed

    def _start(self, *command):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
        done = subprocess.run(
            command, cwd=self.project.root, stderr=subprocess.STDOUT, text=True, **pipes
        )
        return done.returncode, done.stdout


def _compare(example, printed):
    assert matches(example.shown, printed), f"{example.block} should show:\n{printed}"
