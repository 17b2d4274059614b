"""Code that goes from the network straight into an interpreter."""

from collections.abc import Iterator

from coherence.guard.model import Objection, Rule, objection
from coherence.guard.situation import Situation
from coherence.shell.model import Command
from coherence.shell.options import read_options
from coherence.shell.wrappers import PYTHON, SHELLS

RUN_DOWNLOAD = Rule(
    "download.run",
    "run code from the network that nobody has read",
    "save it to a file, read it, then run the file",
)
RULES = (RUN_DOWNLOAD,)

FETCHERS = frozenset({"curl", "wget", "fetch", "http", "https", "xh"})
_INTERPRETERS = frozenset({"node", "perl", "ruby", "php", "fish", "pwsh", "deno", "bun"})


def objections(command: Command, situation: Situation) -> Iterator[Objection]:
    if runs_a_download(command):
        yield objection(RUN_DOWNLOAD, command)


def runs_a_download(command: Command) -> bool:
    return any(each.program in FETCHERS for each in _program_text_from(command))


def upstream(command: Command) -> list[Command]:
    """The earlier stages of its pipeline."""
    found: dict[Command, None] = {}
    waiting = list(command.piped_from)
    while waiting:
        if (each := waiting.pop()) not in found:
            found[each] = None
            waiting += each.piped_from
    return list(found)


def _program_text_from(command: Command) -> list[Command]:
    """The commands whose output this one would run."""
    program = command.program
    is_shell = program in SHELLS or program in ("source", ".", "eval")
    if not (is_shell or program in _INTERPRETERS or PYTHON.fullmatch(program)):
        return []
    given = read_options(command.words[1:], "-o -W -X" if is_shell else "-W -X", in_order=True)
    script = given.operands[:1]
    is_inline = given.has("-c" if is_shell else "-c -m -e -E -p -n -r --eval")
    is_piped = not script or script[0].text in ("-", "/dev/stdin") or (is_shell and given.has("-s"))
    if is_piped and not is_inline and not given.has("-n --version"):
        return [*upstream(command), *(o for r in command.redirects for o in r.target.origins)]
    return [origin for word in script if word.if_empty == "" for origin in word.origins]
