"""Programs that run other commands, and what they would run."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from coherence.shell.find import FD, read_fd, read_find
from coherence.shell.globs import is_glob
from coherence.shell.model import Command, Word, absolute, joined
from coherence.shell.options import Arguments, read_options
from coherence.shell.scope import ASSIGNMENT


class Wrapper(Struct, frozen=True):
    valued: str = ""  # Its options that take a value.
    verbs: str = ""  # One must follow, as `run` does `uv`. A `+` joins two words.
    skips: int = 0  # Operands before the command.
    chdir: str = ""  # Options that name the folder to run in.
    script: str = ""  # Options whose value is a script.
    inert: str = ""  # Options with which it runs nothing.
    joins: bool = False  # Its operands are joined and handed to a shell.
    remote: bool = False
    each: bool = False  # Each operand is a script of its own.


class Inner(Struct, frozen=True):
    """Either a command's words, or a script and its arguments."""

    cwd: str | None
    words: Sequence[Word] = ()
    script: Word | None = None
    assignments: Mapping[str, Word] = {}
    remote: bool = False
    keeps_stdin: bool = True


_UV = (
    "--with -w --with-editable --with-requirements --python -p --project --directory --package "
    "--extra --group --only-group --no-group --env-file --index --index-url --from --config-file"
)
_NPM = "-p --package -c --call -w --workspace --prefix --registry"
_CONTAINER = (
    "-e --env --env-file -u --user -w --workdir -f --file -p --project-name -H --context -v "
    "--volume --mount --name --network --publish --platform --entrypoint -l --label -m --memory"
)
_IN_CONTAINER = "exec compose+exec container+exec run compose+run container+run"
WRAPPERS = {
    "sudo": Wrapper(
        "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir",
        chdir="-D --chdir",
        inert="-l --list -e --edit -v",
    ),
    "doas": Wrapper("-u -C"),
    "env": Wrapper("-u -C -S --unset --chdir --split-string", chdir="-C --chdir"),
    "command": Wrapper(inert="-v -V"),
    "exec": Wrapper("-a"),
    "time": Wrapper("-f -o --format --output"),
    "timeout": Wrapper("-k -s --kill-after --signal", skips=1),
    "nice": Wrapper("-n --adjustment"),
    "ionice": Wrapper("-c -n"),
    "stdbuf": Wrapper("-i -o -e"),
    "flock": Wrapper("-w -E -c --timeout --command", skips=1, script="-c --command"),
    "su": Wrapper("-c -s --command --shell", skips=1, script="-c --command"),
    "watch": Wrapper("-n --interval", joins=True),
    **dict.fromkeys(("builtin", "nohup", "setsid", "busybox", "caffeinate", "chronic"), Wrapper()),
    **dict.fromkeys(("cross-env", "unbuffer", "noglob", "bunx", "pnpx"), Wrapper()),
    "uv": Wrapper(_UV, "run tool+run", chdir="--directory"),
    "uvx": Wrapper(_UV, chdir="--directory"),
    "poetry": Wrapper("-C -P --directory --project", "run", chdir="-C --directory"),
    **dict.fromkeys(("pipenv", "pdm", "hatch", "rye", "pixi"), Wrapper("-e -p", "run")),
    "pipx": Wrapper("--spec --python", "run"),
    **dict.fromkeys(("conda", "mamba", "micromamba"), Wrapper("-n -p --name --prefix", "run")),
    "npx": Wrapper(_NPM, script="-c --call"),
    "npm": Wrapper(_NPM, "exec x", script="-c --call"),
    "pnpm": Wrapper("-C --dir -F --filter --package", "exec dlx", chdir="-C --dir"),
    "yarn": Wrapper("--cwd -p", "exec dlx", chdir="--cwd"),
    "bun": Wrapper("--cwd", "x", chdir="--cwd"),
    "concurrently": Wrapper("-n -c -p -s -m --names --prefix --prefix-colors", each=True),
    "hyperfine": Wrapper("-w -r -m -M -n --warmup --runs --export-json", each=True),
    "nodemon": Wrapper("-w -e -i -x --watch --ext --ignore --exec", script="-x --exec"),
    "watchexec": Wrapper("-w -e -i -f --watch --exts --ignore --filter", joins=True),
    "entr": Wrapper(),
    "nix-shell": Wrapper("-p --run --command", script="--run --command"),
    "direnv": Wrapper(verbs="exec", skips=1),
    **dict.fromkeys(
        ("doppler", "op", "infisical", "dotenvx"), Wrapper("-c -p -f --config --project", "run")
    ),
    "bundle": Wrapper(verbs="exec"),
    "ssh": Wrapper("-b -c -D -E -F -i -J -L -l -o -p -R -S -W", skips=1, joins=True, remote=True),
    **dict.fromkeys(
        ("docker", "podman", "docker-compose"),
        Wrapper(_CONTAINER, _IN_CONTAINER, skips=1, remote=True),
    ),
    "kubectl": Wrapper("-n -c --namespace --container --context", "exec", skips=1, remote=True),
}
SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "ash"))
PYTHON = re.compile(r"(?:python|pypy)[\d.]*")
_XARGS = "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs"
_XARGS_FORMATS = "-0 --null -d --delimiter -a --arg-file"


def wrapped_by(command: Command, stdin: Word | None) -> list[Inner]:
    program, arguments = command.program, command.words[1:]
    if program in WRAPPERS:
        return _by_table(WRAPPERS[program], command)
    if program in SHELLS:
        return _by_shell(command, stdin)
    if program == "eval" or (program == "trap" and len(arguments) > 1):
        script = joined(arguments, " ") if program == "eval" else arguments[0]
        return [] if script.text.startswith("-") else [Inner(command.cwd, script=script)]
    if program == "xargs":
        return list(_by_xargs(command, stdin))
    if program == "find":
        found = read_find(command)
        return [
            Inner(None if in_place else command.cwd, _filled(words, "{}", found.matches))
            for words, in_place in found.commands
        ]
    if program in FD and (run := read_fd(command)[1]):
        match = Word("{}", unknown=True, origins=(command,))
        return [Inner(command.cwd, _filled(run, "{}", [match]))]
    if PYTHON.fullmatch(program):
        given = read_options(arguments, "-W -X", in_order=True)
        if given.operands and given.has("-m") and not given.has("-c"):
            return [Inner(command.cwd, given.operands)]
    return []


def _by_table(wrapper: Wrapper, command: Command) -> list[Inner]:
    given = _own_arguments(wrapper, command.words[1:])
    if given is None or given.has(f"{wrapper.inert} --help --version"):
        return []
    cwd = None if wrapper.remote else command.cwd
    for folder in given.values(wrapper.chdir):
        cwd = absolute(folder, cwd)
    words = given.operands
    if wrapper.each:
        return [Inner(cwd, script=w) for w in read_options(words, wrapper.valued).operands]
    if command.program == "env":
        split = [Word(text) for v in given.values("-S --split-string") for text in v.text.split()]
        words = split + words
    scripts = [joined(words, " ")] if wrapper.joins and words else given.values(wrapper.script)
    if scripts:
        return [Inner(cwd, script=scripts[-1], remote=wrapper.remote)]
    matches = list(takewhile(bool, (ASSIGNMENT.match(word.text) for word in words)))
    assignments = {m[1]: word.after(m.end()) for m, word in zip(matches, words, strict=False) if m}
    words = words[len(matches) :]
    if words and words[0].text.find("@", 1) > 0 and not words[0].text.startswith((".", "/")):
        words[0] = replace(words[0], text=words[0].text.rpartition("@")[0])  # `npx prisma@6`
    return [Inner(cwd, words, None, assignments, wrapper.remote)] if words else []


def _own_arguments(wrapper: Wrapper, words: Sequence[Word]) -> Arguments | None:
    """Options may stand before and after each verb and skipped operand."""
    options, rest = read_options(words, wrapper.valued, in_order=True)
    verbs, said, skips = wrapper.verbs.split(), "", wrapper.skips
    while rest and (verbs or skips):
        if verbs:
            said += rest[0].text
            if said in verbs:
                verbs = []
            elif not any(verb.startswith(said + "+") for verb in verbs):
                return None
            said += "+"
        else:
            skips -= 1
        more, rest = read_options(rest[1:], wrapper.valued, in_order=True)
        options += more
    return Arguments(options, rest)


def _by_shell(command: Command, stdin: Word | None) -> list[Inner]:
    given = read_options(command.words[1:], "-o -O --rcfile --init-file", in_order=True)
    if given.has("-n --help --version"):
        return []
    if given.has("-c"):
        return [Inner(command.cwd, given.operands[2:], script) for script in given.operands[:1]]
    reads_stdin = (
        given.has("-s") or not given.operands or given.operands[0].text in ("-", "/dev/stdin")
    )
    if stdin and reads_stdin:
        return [Inner(command.cwd, given.operands[not given.has("-s") :], stdin, keeps_stdin=False)]
    return []


def _by_xargs(command: Command, stdin: Word | None) -> Iterator[Inner]:
    given = read_options(command.words[1:], _XARGS, "-i", in_order=True)
    if not given.operands:
        return
    marks = [word.text or "{}" for word in given.values("-I -J -i --replace")]
    items = _xargs_items(command, None if given.has(_XARGS_FORMATS) else stdin, bool(marks))
    if marks:
        for item in items:
            yield Inner(command.cwd, _filled(given.operands, marks[-1], [item]), keeps_stdin=False)
    else:
        yield Inner(command.cwd, [*given.operands, *items], keeps_stdin=False)


def _xargs_items(command: Command, stdin: Word | None, by_line: bool) -> list[Word]:
    sources = command.piped_from
    if stdin and not stdin.unknown and not re.search(r"""['"\\]""", stdin.text):
        texts = stdin.text.splitlines() if by_line else stdin.text.split()
        if len(texts) * len(command.words) < 5000:
            return [Word(t, pattern=t if stdin.is_glob and is_glob(t) else None) for t in texts]
    if [(source.program, source.cwd) for source in sources] == [("find", command.cwd)]:
        return read_find(sources[0]).matches
    return [Word("{}", unknown=True, origins=sources)]


def _filled(words: Sequence[Word], mark: str, items: Sequence[Word]) -> list[Word]:
    filled: list[Word] = []
    for word in words:
        if word.text == mark:
            filled += items
        elif mark in word.text and not word.unknown and len(items) == 1:
            first, *others = (Word(text, word.quoted) for text in word.text.split(mark, 64))
            filled.append(joined([first, *(w for other in others for w in (items[0], other))]))
        else:
            filled.append(word)
    return filled
