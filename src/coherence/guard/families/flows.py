"""Where output goes: a download into an interpreter, a credential to a screen or a network."""

import os
import re
from collections.abc import Iterator

from coherence.guard.kinds import holds_credentials
from coherence.guard.model import Objection, Rule, objection
from coherence.guard.repository import literal
from coherence.guard.situation import Situation
from coherence.shell.effects import Effects
from coherence.shell.model import Command, Word, absolute
from coherence.shell.options import read_options
from coherence.shell.wrappers import PYTHON, SHELLS

RUN_DOWNLOAD = Rule(
    "download.run",
    "run code from the network that nobody has read",
    "save it to a file, read it, then run the file",
)
SHOW = Rule(
    "credentials.read",
    "put credentials into the transcript",
    "list the names alone (`cut -d= -f1 .env`), or let the program that needs them read them",
)
SEND = Rule("credentials.send", "send credentials to another machine", "leave it to a person")
RULES = (RUN_DOWNLOAD, SHOW, SEND)

_FETCHERS = frozenset({"curl", "wget", "fetch", "http", "https", "xh"})
_SENDERS = _FETCHERS | {"nc", "ncat", "netcat", "socat", "telnet", "mail", "sendmail", "ssh"}
_COPIERS = frozenset({"scp", "rsync", "sftp", "rclone"})
_PRINTERS = frozenset(
    """cat tac nl less more bat batcat head tail strings od xxd base64 sort uniq rev column
    grep egrep fgrep rg sed awk cut jq yq tee tr echo printf diff""".split()  # noqa: SIM905
)
_ARCHIVERS = frozenset({"tar", "zip", "gzip"})
_INTERPRETERS = frozenset({"node", "perl", "ruby", "php", "fish", "pwsh", "deno", "bun"})
_SECRET_NAME = re.compile(
    r"[A-Z_]*(?:TOKEN|SECRET|PASSWORD|API_KEY|ACCESS_KEY|PRIVATE_KEY|SECRET_KEY)\Z"
)
_SECRET_VARIABLE = re.compile(r"\$\{?([A-Z_]+)(?![\w:])")
_TOKEN_COMMANDS = re.compile(
    r"gh auth token|gcloud auth (?:application-default )?print-"
    r"|aws configure (?:export-cred|get \S*secret)"
    r"|security (?:find-\w+-password .*-[wg]\b|dump-keychain)|aws secretsmanager get-secret-value"
)


def objections(command: Command, situation: Situation) -> Iterator[Objection]:
    if any(each.program in _FETCHERS for each in _program_text_from(command)):
        yield objection(RUN_DOWNLOAD, command)
    if command.program in _SENDERS or command.program in _COPIERS or _is_upload(command):
        if sent := _sent(command, situation):
            yield objection(SEND, command, sent)
    elif command.shown and (shown := _printed(command, situation)):
        yield objection(SHOW, command, shown)


def is_secret_file(path: str | None, situation: Situation) -> bool:
    """One that is committed is no secret."""
    if not path or not holds_credentials(path, situation.home):
        return False
    repository = situation.repository_at(None) if situation.is_inside(path) else None
    is_there = repository and os.path.exists(path)
    return not (repository and is_there and repository.tracked(literal(repository.relative(path))))


def _upstream(command: Command) -> list[Command]:
    found: list[Command] = []
    waiting = list(command.piped_from)
    while waiting and len(found) < 50:
        found.append(each := waiting.pop())
        waiting += each.piped_from
    return found


def _program_text_from(command: Command) -> list[Command]:
    """The commands whose output this one would run."""
    program = command.program
    if not program and command.words:
        return []
    is_shell = program in SHELLS or program in ("source", ".", "eval")
    if not (is_shell or program in _INTERPRETERS or PYTHON.fullmatch(program)):
        return []
    given = read_options(command.words[1:], "-o -W -X" if is_shell else "-W -X", in_order=True)
    script = given.operands[:1]
    is_inline = given.has("-c" if is_shell else "-c -m -e -E -p -n -r --eval")
    is_piped = not script or script[0].text in ("-", "/dev/stdin") or (is_shell and given.has("-s"))
    if is_piped and not is_inline and not given.has("-n --version"):
        return [*_upstream(command), *(o for r in command.redirects for o in r.target.origins)]
    return [origin for word in script if word.if_empty == "" for origin in word.origins]


def _printed(command: Command, situation: Situation, depth: int = 0) -> str:
    """The credential that its output holds."""
    program, said = command.program, " ".join(command.argv[:8])
    if _TOKEN_COMMANDS.match(said):
        return said
    if program == "printenv":
        return next((text for text in command.argv[1:] if _SECRET_NAME.match(text)), "")
    if program not in _PRINTERS or _hides_values(command) or depth > 20:
        return ""
    if program in ("echo", "printf"):
        unknown = (word for word in command.words if word.unknown and not word.origins)
        names = (name for word in unknown for name in _SECRET_VARIABLE.findall(word.text))
        sources = [o for word in command.words for o in word.origins if not _is_consumed(o, word)]
        own = next((name for name in names if _SECRET_NAME.match(name)), "")
    else:
        reads = (access.path for access in Effects([command]).reads.values())
        own, sources = (
            next((p for p in reads if is_secret_file(p, situation)), ""),
            list(command.piped_from),
        )
    return own or next(filter(None, (_printed(s, situation, depth + 1) for s in sources[-5:])), "")


def _is_consumed(origin: Command, word: Word) -> bool:
    return any(origin in other.piped_from for other in word.origins)


def _hides_values(command: Command) -> bool:
    program, text = command.program, " ".join(command.argv[1:])
    if program in ("grep", "egrep", "fgrep", "rg"):
        given = read_options(command.words[1:], "-e -A -B -C -m")
        is_one_setting = re.search(
            r"(?:^| )\^?(?:[A-Z_]*(?:PORT|HOST|ENV|DEBUG|LEVEL))=?(?: |$)", text
        )
        return given.has("-c -q -l -L -o --count --quiet --only-matching") or bool(is_one_setting)
    if program == "sed":
        return bool(re.search(r"s(.)[^ ]*=[^ ]*\.[*+]|(?:^| )(?:-\w*i|--in-place)", text))
    if program in ("head", "cut") and re.search(r"-c ?(?:1-)?\d\b", text):
        return True
    return bool(re.search(r"-f ?1\b(?!-)" if program == "cut" else r"print \$1\b ?}", text))


def _is_upload(command: Command) -> bool:
    argv = command.argv
    is_copy = argv[:3] == ("aws", "s3", "cp") or argv[:2] == ("gsutil", "cp")
    return (is_copy and "://" in argv[-1]) or argv[:3] == ("gh", "gist", "create")


def _sent(command: Command, situation: Situation) -> str:
    """A key that only signs in, as with `ssh -i` or in a header, is being used as it should."""
    given = read_options(
        command.words[1:], "-i -e -F -H --header -u --key --cert -E -o --exclude --netrc-file -K"
    )
    words = [
        *given.operands,
        *(
            v
            for name, v in given.options
            if name in ("-F", "--post-file", "--form", "--upload-file", "--data", "--data-binary")
        ),
    ]
    words += [word for word in command.words if word.text.startswith(("-d@", "-T"))]
    if command.program in _COPIERS:
        words = words[:-1] if words and ":" in words[-1].text else []
    elif command.program == "ssh":
        words = []
    words += [redirect.target for redirect in command.redirects if redirect.operator == "<"]
    for word in (word for word in words[:200] if "://" not in word.text or word.origins):
        name = word.text.rpartition("@")[2].replace("~", situation.home, 1)
        if is_secret_file(path := absolute(Word(name), command.cwd), situation):
            return path or ""
    for source in (*_upstream(command), *(o for word in words[:200] for o in word.origins)):
        is_environment = source.argv in (("env",), ("printenv",), ("set",), ("export",))
        packed = (absolute(w, source.cwd) for w in source.words if source.program in _ARCHIVERS)
        secret = next((path for path in packed if is_secret_file(path, situation)), "")
        is_login = source.program in ("echo", "printf") or source.program not in _PRINTERS
        if (
            found := "the environment" * is_environment
            or secret
            or ("" if is_login else _printed(source, situation))
        ):
            return found
    return ""
