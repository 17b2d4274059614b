"""The paths that commands read, write and delete."""

import os
import re
from collections.abc import Iterable, Sequence

from coherence.shell.find import read_find
from coherence.shell.git import read_git
from coherence.shell.globs import anchored, is_glob
from coherence.shell.model import Access, Command, Word, absolute, joined
from coherence.shell.options import Arguments, read_options
from coherence.shell.programs import PROGRAMS, Effect, Program

_STREAM = re.compile(r"/dev/(?:null|zero|u?random|tty|std(?:in|out|err)|fd/\d+)")
_DIFF_HEADER = re.compile(r"^--- ([^\t\r\n]+).*\n\+\+\+ ([^\t\r\n]+)", re.MULTILINE)
_REDIRECTS = {
    **dict.fromkeys((">", "&>"), Effect.REPLACES),
    **dict.fromkeys((">>", "&>>", "<>"), Effect.CHANGES),
    "<": Effect.READS,
}

_Found = dict[tuple[str, str | None, bool, bool], Access]


class Effects:
    """An access that several commands make is listed once, with the first."""

    def __init__(self, commands: Iterable[Command]) -> None:
        self.reads: _Found = {}
        self.writes: _Found = {}
        self.deletes: _Found = {}
        self._made_folders: set[str | None] = set()
        for command in commands:
            self._command, self._cwd = command, command.cwd
            if not command.remote:
                self._redirects(command)
                self._arguments(command)

    def _redirects(self, command: Command) -> None:
        for redirect in command.redirects:
            effect = _REDIRECTS.get(redirect.operator, Effect.NOTHING)
            if effect is Effect.READS and command.argv == ("cat",):
                effect = Effect.SHOWS
            self._cwd = redirect.cwd
            self._add(effect, [redirect.target])
        self._cwd = command.cwd

    def _arguments(self, command: Command) -> None:
        name, words = command.program, command.words[1:]
        if name == "git":
            verb, arguments, self._cwd = read_git(command)
            name, words = f"git {verb}", tuple(arguments)
        if name in PROGRAMS:
            self._by_table(name, PROGRAMS[name], words)
        elif name == "mkdir":
            self._made_folders.update(absolute(word, self._cwd) for word in words)
        elif name == "dd":
            keeps = any("notrunc" in word.text or "append" in word.text for word in words)
            self._add(Effect.READS, [w.after(3) for w in words if w.text.startswith("if=")])
            targets = [w.after(3) for w in words if w.text.startswith("of=")]
            self._add(Effect.CHANGES if keeps else Effect.REPLACES, targets)
        elif name == "find" and (found := read_find(command)).deletes:
            is_named = found.matches[0].is_glob
            self._add(Effect.DELETES, found.matches if is_named else found.roots, not is_named)

    def _by_table(self, name: str, program: Program, words: Sequence[Word]) -> None:
        given = read_options(words, program.valued, program.attached)
        if given.has("--help --version"):
            return
        effect = next((e for names, e in program.instead if given.has(names)), program.effect)
        recursive = program.recursive == "*" or given.has(program.recursive)
        # An empty one is the suffix in BSD's `sed -i ''`, unless it is the pattern.
        operands = [word for word in given.operands if word.text or effect is not Effect.CHANGES]
        if program.script and not given.has(program.script):
            operands = operands[1:]
        if name.endswith("awk") and any(word.text == "inplace" for word in given.values("-i")):
            effect = Effect.CHANGES
        self._add(Effect.READS, given.values(program.inputs))
        self._add(Effect.REPLACES, given.values(program.outputs))
        if effect in (Effect.COPIES, Effect.MOVES, Effect.LINKS):
            self._transfer(effect, given, recursive)
        elif effect is Effect.PATCHES:
            self._patch(name, given)
        else:
            self._add(effect, operands, recursive)

    def _transfer(self, effect: Effect, given: Arguments, recursive: bool) -> None:
        sources = given.operands
        if folders := given.values("-t --target-directory"):
            target, into_folder = folders[-1], True
        elif len(sources) > 1:
            *sources, target = sources
            into_folder = not given.has("-T --no-target-directory") and (
                len(sources) > 1 or self._is_folder(target)
            )
        elif effect is Effect.LINKS:
            target, into_folder = Word("."), True
        else:
            return
        if effect is not Effect.LINKS:
            self._add(
                Effect.DELETES if effect is Effect.MOVES else Effect.READS, sources, recursive
            )
        targets = (
            [joined((target, _base_name(s)), "/") for s in sources] if into_folder else [target]
        )
        keeps = given.has("-n --no-clobber") and effect is not Effect.LINKS
        self._add(Effect.CHANGES if keeps else Effect.REPLACES, targets, recursive)

    def _is_folder(self, word: Word) -> bool:
        path = absolute(word, self._cwd)
        return path is not None and (
            word.text.endswith("/") or path in self._made_folders or os.path.isdir(path)
        )

    def _patch(self, name: str, given: Arguments) -> None:
        """The files in a patch are known only if its text is in the line."""
        for folder in given.values("-d --directory"):
            self._cwd = absolute(folder, self._cwd)
        named = given.operands[:1] if name == "patch" else []
        self._add(Effect.READS, given.operands[len(named) :])
        if given.has("-o --output"):
            return
        self._add(Effect.CHANGES, named)
        levels = [int(w.text) for w in given.values("-p --strip") if re.fullmatch(r"\d\d?", w.text)]
        strip = levels[-1] if levels else -1 if name == "patch" else 1
        for old, new in () if named else _DIFF_HEADER.findall(self._command.stdin or ""):
            if given.has("-R --reverse"):
                old, new = new, old
            is_deleted = new == "/dev/null"
            path = Word((old if is_deleted else new).split("/", strip)[-1])
            self._add(Effect.DELETES if is_deleted else Effect.CHANGES, [path])

    def _add(self, effect: Effect, words: Iterable[Word], recursive: bool = False) -> None:
        if effect is Effect.NOTHING:
            return
        is_read = effect in (Effect.SHOWS, Effect.READS)
        found = self.reads if is_read else self.deletes if effect is Effect.DELETES else self.writes
        whole = (
            self._command.shown
            if effect is Effect.SHOWS
            else effect in (Effect.REPLACES, Effect.DELETES)
        )
        for word in words:
            path = absolute(word, self._cwd)
            if path and word.text != "-" and not _STREAM.fullmatch(path):
                key = path, word.pattern and anchored(word.pattern, self._cwd), whole, recursive
                if key not in found:
                    found[key] = Access(*key, self._command)


def _base_name(word: Word) -> Word:
    text = os.path.basename(word.text.rstrip("/"))
    pattern = word.pattern and os.path.basename(word.pattern.rstrip("/"))
    return Word(
        text, word.quoted, pattern if pattern != text or is_glob(text) else None, word.unknown
    )
