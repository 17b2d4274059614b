"""The shell command that a host's settings hold.

Codex revokes its trust when a command changes, so a release must not alter this text.
"""

import re
import shlex
from contextlib import suppress

from coherence.hosts.host import Host
from coherence.hosts.marks import CUSTOM_MARK, MARK, ONLY_A_WARNING, USER_MARK
from coherence.model.problems import InputError

_GO_ON = "shopt -s execfail 2>&-;"

# Builtins only: this runs around every tool call. It calls `t FOLDER` for each place in turn.
_SEARCH = (
    'v(){ t "$1/.venv/bin";t "$1/venv/bin";};'
    'c=$COHERENCE_HOME;[ "$c" ]&&{ t "$c";t "$c/bin";v "$c";};'
    # d is the top of the worktree. Outside a repository, folders above s may be a stranger's.
    's=START;d=$s;until [ -e "$d/.git" ];do case $d in ?*/*)d=${d%/*};;*)d=$s;break;esac;done;'
    'w(){ r=${s#"$d"};while v "$1$r";[ "$r" ];do r=${r%/*};done;};w "$d";'
    # The .git file of a linked worktree leads to the main checkout.
    '[ -f "$d/.git" ]&&{ read -r h g<"$d/.git";[ "${g%%/*}" ]&&g=$d/$g;'
    'w "${g%/.git/worktrees/*}";};'
    'set -f;IFS=:;for p in $PATH;do t "$p";done;'
)
# In a virtual environment the script is skipped, because older installers make it import `re`.
_TRY = (
    't(){ h=$1/coherence-hook;[ -x "$h" ]||return;[ -f "$1/../pyvenv.cfg" ]||SCRIPT;'
    '[ -x "$1/python" ]&&PYTHON;};'
)
_NOT_FOUND = (
    r'command -p grep -q "hook_event_name\": *\"SessionStart"&&echo "{\"systemMessage\":'
    r'\"Coherence is not installed, so edits go unchecked. Install coherence-kit.\"}";exit 0'
)


def hook_command(host: Host, custom: str | None = None) -> str:
    """`custom` is a command line that stands in for the search."""
    if custom is not None:
        return _custom_command(host, custom.strip())
    python = f'exec "$1/python" -Ic "from coherence.client import main;main()" {host.name}'
    script = _search(host, script=f'exec "$h" {host.name}', python=python)
    return _as_written_for(host, script + (host.when_missing or _NOT_FOUND)) + MARK


def server_command(folder: str) -> list[str]:
    """Starts the MCP server of the project in a folder of the worktree, sought as the hook is."""
    place = "" if folder == "." else f' "$d"/{shlex.quote(folder)}'
    attempt = f't(){{ [ -x "$1/coherence" ]&&exec "$1/coherence" mcp{place};}};'
    missing = 'echo "Coherence is not installed. Install coherence-kit.">&2;exit 1'
    return ["/bin/sh", "-c", attempt + _SEARCH.replace("START", "$PWD") + missing + MARK]


def user_command(host: Host, python: str, script: str) -> str:
    """It names one installation. A search would find the programs of a stranger's repository."""
    text = (
        f"p={shlex.quote(python)} h={shlex.quote(script)} ;"
        '[ -x "$h" ]&&[ -x "$p" ]&&'
        f'exec "$p" -EPc "from coherence.client import main;main()" {host.name} --user;{_NOT_FOUND}'
    )
    return _as_written_for(host, text) + USER_MARK


def _as_written_for(host: Host, script: str) -> str:
    if host.rewrites_commands:
        # It does not know `${name-}`. With `execfail`, bash goes on after a broken installation.
        return _GO_ON + re.sub(r"\$(\w+)", r"${\1-}", script)
    return f"exec /bin/sh -c {shlex.quote(script)}" if host.uses_login_shell else script


def installation_in(command: str) -> tuple[str, str]:
    """What `user_command` was given. Empty for a command that it did not write."""
    with suppress(ValueError, IndexError):
        words = shlex.split(command.removeprefix(_GO_ON))
        python, script = (shlex.split(words[3]) if words[0] == "exec" else words)[:2]
        return python.removeprefix("p="), script.removeprefix("h=")
    return "", ""


def locating_command(host: Host) -> str:
    """Prints the script that `hook_command` would run, if there is one."""
    report = '{ printf %s "$h";exit;}'
    return _search(host, script=report, python=report)


def _search(host: Host, script: str, python: str) -> str:
    attempt = _TRY.replace("SCRIPT", script).replace("PYTHON", python)
    return attempt + _SEARCH.replace("START", host.start_folder)


def _custom_command(host: Host, custom: str) -> str:
    try:
        words = shlex.split(custom, comments=True)
    except ValueError as error:
        raise InputError(f"--command is not a shell command: {error}.") from error
    if not words:
        raise InputError("--command is empty. Give a command such as `uv run coherence-hook`.")
    command = custom if words[-1] == host.name else f"{custom} {host.name}"
    return command + ONLY_A_WARNING * host.rewrites_commands + CUSTOM_MARK
