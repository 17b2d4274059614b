"""A credential on its way to the transcript, or to another machine."""

import os
import re
from collections.abc import Iterable, Iterator

from coherence.guard import dotenv
from coherence.guard.families.downloads import FETCHERS, upstream
from coherence.guard.kinds import holds_credentials
from coherence.guard.model import ASK, Objection, Rule, objection
from coherence.guard.repository import literal
from coherence.guard.situation import Situation
from coherence.model.limits import PIPELINE
from coherence.shell.effects import Effects
from coherence.shell.model import Command, Word, absolute
from coherence.shell.options import read_options

SHOW = Rule(
    "credentials.read",
    "put credentials into the transcript",
    "list the names alone (`cut -d= -f1 .env`), search for a setting that is no secret, "
    "or let the program that needs them read them",
)
SEND = Rule("credentials.send", "send credentials to another machine", ASK)
RULES = (SHOW, SEND)

_SENDERS = FETCHERS | {"nc", "ncat", "netcat", "socat", "telnet", "mail", "sendmail", "ssh"}
_COPIERS = frozenset({"scp", "rsync", "sftp", "rclone"})
_SEARCHERS = frozenset({"grep", "egrep", "fgrep", "rg"})
_PRINTERS = _SEARCHERS | frozenset(
    """cat tac nl less more bat batcat head tail strings od xxd base64 sort uniq rev column
    sed awk cut jq yq tee tr echo printf diff""".split()  # noqa: SIM905
)
_ARCHIVERS = frozenset({"tar", "zip", "gzip"})
_SIGNING_OPTIONS = "-i -e -H --header -u --key --cert -E -o --exclude --netrc-file -K"
_PAYLOAD_OPTIONS = "-F --post-file --form --upload-file --data --data-binary"
_SECRET_NAME = re.compile(
    r"(?!.*(?:CSRF|PAGE|NEXT|CONTINUATION)_TOKEN)"
    r"[A-Z_]*(?:TOKEN|SECRET|PASSWORD|API_KEY|ACCESS_KEY|PRIVATE_KEY|SECRET_KEY)\Z"
)
_VARIABLE = re.compile(r"\$\{?([A-Z_]+)(?![\w:])")
_TOKEN_COMMANDS = re.compile(
    r"gh auth token|gcloud auth (?:application-default )?print-"
    r"|aws configure (?:export-cred|get \S*secret)"
    r"|security (?:find-\w+-password .*-[wg]\b|dump-keychain)|aws secretsmanager get-secret-value"
)
_A_FEW_CHARACTERS = r"-c ?(?:1-)?\d\b"
# The arguments with which a program leaves out the values of `NAME=value` lines.
_HIDES_VALUES = {
    "sed": re.compile(r"s(.)[^ ]*=[^ ]*\.[*+]|(?:^| )(?:-\w*i|--in-place)"),
    "cut": re.compile(rf"{_A_FEW_CHARACTERS}|-f ?1\b(?!-)"),
    "head": re.compile(_A_FEW_CHARACTERS),
    "awk": re.compile(r"\A(?!.*\$(?:[02-9]|NF)).*print(?:f\b.*)? ?\(?\$1\b"),
}


def objections(command: Command, situation: Situation) -> Iterator[Objection]:
    if command.program in _SENDERS or command.program in _COPIERS or _is_upload(command):
        if sent := _sent(command, situation):
            yield objection(SEND, command, sent)
    elif command.shown and (shown := _printed(command, situation)):
        yield objection(SHOW, command, shown)


def would_show_secrets(path: str, situation: Situation) -> bool:
    """Not a file of the project's that is missing, unless the line may have just made it."""
    if not _is_secret_file(path, situation):
        return False
    if situation.is_inside(path) and "*" not in path and not os.path.exists(path):
        name = os.path.basename(path)
        return any(name in each.argv for each in situation.recent if each.program not in _PRINTERS)
    return dotenv.secret_lines(path) != []


def _is_secret_file(path: str | None, situation: Situation) -> bool:
    """One that is committed is no secret."""
    if not path or not holds_credentials(path, situation.home):
        return False
    if not situation.is_inside(path) or not os.path.exists(path):
        return True
    repository = situation.repository_at(None)
    return not (repository and repository.tracked(literal(repository.relative(path))))


def _first(found: Iterable[str | None]) -> str:
    return next(filter(None, found), "")


def _printed(
    command: Command, situation: Situation, traced: set[Command] | None = None, depth: int = 0
) -> str:
    """The credential that its output holds."""
    traced = traced or set()
    if command in traced:  # Each of nested substitutions holds the output of all within it.
        return ""
    program, said = command.program, " ".join(command.argv[:8])
    if _TOKEN_COMMANDS.match(said):
        return said
    if program == "printenv":
        return _first(name for name in command.argv[1:] if _SECRET_NAME.match(name))
    if program not in _PRINTERS or _hides_values(command) or depth > PIPELINE.most:
        return ""
    traced.add(command)
    if program in ("echo", "printf"):
        unknown = (word for word in command.words if word.unknown and not word.origins)
        names = (name for word in unknown for name in _VARIABLE.findall(word.text))
        own = list(filter(_SECRET_NAME.match, names))
        sources = [origin for word in command.words for origin in _not_piped_on(word.origins)]
    else:
        reads = (access.path for access in Effects([command]).reads.values())
        own = [path for path in reads if would_show_secrets(path, situation)]
        sources = list(command.piped_from)
    found = [*own, *(_printed(source, situation, traced, depth + 1) for source in sources)]
    return _first(each for each in found if each and not _searches_past(command, each))


def _not_piped_on(origins: tuple[Command, ...]) -> list[Command]:
    consumed = {source for origin in origins for source in origin.piped_from}
    return [origin for origin in origins if origin not in consumed]


def _hides_values(command: Command) -> bool:
    text = " ".join(command.argv[1:])[:2000]
    if command.program in _SEARCHERS:
        given = read_options(command.words[1:], "-e -A -B -C -m")
        shows_names = given.has("-o --only-matching") and not re.search(r"=\S|\.[*+]", text)
        return shows_names or given.has("-c -q -l -L --count --quiet")
    hiding = _HIDES_VALUES.get(command.program)
    return bool(hiding and hiding.search(text))


def _searches_past(command: Command, path: str) -> bool:
    """Whether it is a search of a `.env` file that finds none of the secrets there."""
    if command.program not in _SEARCHERS or not (lines := dotenv.secret_lines(path)):
        return False
    given = read_options(command.words[1:], "-e --regexp -A -B -C -m -f")
    if given.has("-v --invert-match -A -B -C --context -f"):
        return False
    patterns = given.values("-e --regexp") or given.operands[:1]
    return not dotenv.may_match([word.text for word in patterns], lines)


def _is_upload(command: Command) -> bool:
    argv = command.argv
    is_copy = argv[:3] == ("aws", "s3", "cp") or argv[:2] == ("gsutil", "cp")
    return (is_copy and "://" in argv[-1]) or argv[:3] == ("gh", "gist", "create")


def _sent(command: Command, situation: Situation) -> str:
    words = _payload(command)
    for word in words:
        name = word.text.rpartition("@")[2].replace("~", situation.home, 1)
        path = absolute(Word(name), command.cwd)
        if ("://" not in word.text or word.origins) and _is_secret_file(path, situation):
            return path or ""
    sources = (*upstream(command), *(origin for word in words for origin in word.origins))
    return _first(_handed_on(source, situation) for source in sources)


def _payload(command: Command) -> list[Word]:
    """A key that only signs in, as with `ssh -i` or in a header, is being used as it should."""
    given = read_options(command.words[1:], f"{_SIGNING_OPTIONS} -F")
    words = [*given.operands, *given.values(_PAYLOAD_OPTIONS)]
    words += [word for word in command.words if word.text.startswith(("-d@", "-T"))]
    if command.program in _COPIERS:
        words = words[:-1] if words and ":" in words[-1].text else []
    elif command.program == "ssh":
        words = []
    return words + [redirect.target for redirect in command.redirects if redirect.operator == "<"]


def _handed_on(source: Command, situation: Situation) -> str:
    if source.argv in (("env",), ("printenv",), ("set",), ("export",)):
        return "the environment"
    if source.program in _ARCHIVERS:
        packed = (absolute(word, source.cwd) for word in source.words)
        return _first(path for path in packed if _is_secret_file(path, situation))
    # A token that is echoed, or that a tool hands out, is there to sign in.
    is_sign_in = source.program in ("echo", "printf") or source.program not in _PRINTERS
    return "" if is_sign_in else _printed(source, situation)
