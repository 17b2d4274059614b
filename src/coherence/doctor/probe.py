"""Sends a real event through the installed command, as its host would."""

import json
import re
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import msgspec

from coherence.doctor.symptoms import Symptom
from coherence.hosts.host import Host
from coherence.hosts.launcher import installation_in
from coherence.hosts.locating import USE_THIS_INSTALLATION, locate_script, run_as_host
from coherence.hosts.marks import is_custom
from coherence.hosts.user_level import user_hint
from coherence.lifecycle.installation import own_version
from coherence.model.problems import UnavailableError
from coherence.model.quoting import quoted

SESSION = "coherence-doctor"

_GREETING = re.compile(r"Coherence (\d\S*) ")


class _Context(msgspec.Struct, rename="camel"):
    additional_context: str


class _Answer(msgspec.Struct, rename="camel"):
    hook_specific_output: _Context


def examine_command(host: Host, command: str, top: Path, root: Path) -> Iterator[Symptom]:
    script = None if is_custom(command) else locate_script(host, top)
    if script is None and not is_custom(command):
        message = (
            "coherence-hook was not found in COHERENCE_HOME, the project's .venv or venv, "
            "the main checkout's, or PATH."
        )
        yield Symptom(host.name, "dead", message, f"put it on PATH, or {USE_THIS_INSTALLATION}.")
        return
    try:
        context = _start_session(command, top, root)
    except UnavailableError as error:
        repair = f"reinstall {script}" if script else "correct --command, or install without it"
        fix = f"if this ran in an agent's sandbox, run it in a terminal. Otherwise {repair}."
        yield Symptom(host.name, "dead", f"The hook {error}", fix)
    else:
        yield _judge_answer(host, context, script)


def examine_user_command(host: Host, command: str, root: Path) -> Symptom:
    try:
        context = _start_session(command, root, root)
    except UnavailableError as error:
        return Symptom(host.name, "dead", f"The user-level hook {error}", f"run {user_hint(host)}.")
    symptom = _judge_answer(host, context, Path(installation_in(command)[1]))
    fix = symptom.fix and f"to use this one, run {user_hint(host)}."
    return Symptom(host.name, symptom.status, f"User-level hooks: {symptom.message}", fix)


def _start_session(command: str, top: Path, root: Path) -> str:
    event = {"hook_event_name": "SessionStart", "source": "startup", "session_id": SESSION}
    done = run_as_host(command, top, json.dumps(event | {"cwd": str(root)}).encode())
    said = (done.stdout + done.stderr).decode(errors="replace").strip()
    if done.returncode:
        last_line = quoted(said.rpartition("\n")[2])
        raise UnavailableError(f"failed with exit status {done.returncode}: {last_line}")
    try:
        answer = msgspec.json.decode(done.stdout, type=_Answer)
    except msgspec.DecodeError as error:
        detail = f"It said {quoted(said)}" if said else "It said nothing."
        raise UnavailableError(f"gave no context for a session start. {detail}") from error
    return answer.hook_specific_output.additional_context


def _judge_answer(host: Host, context: str, script: Path | None) -> Symptom:
    ours, greeting = own_version(), _GREETING.match(context)
    source = script or "The installed command"
    fix = f"upgrade or remove that installation, or {USE_THIS_INSTALLATION}."
    if greeting is None:
        message = f"{source} did not answer as Coherence does: {quoted(context)}"
        return Symptom(host.name, "dead", message, fix)
    if greeting[1] != ours:
        message = f"{source} answers as version {greeting[1]}, but this is {ours}."
        return Symptom(host.name, "dead", message, fix)
    if script and not _is_this_installation(script):
        return Symptom(host.name, "warning", f"Another installation answers: {script}.", fix)
    return Symptom(host.name, "ok", f"Coherence {ours} answered a session start.")


def _is_this_installation(script: Path) -> bool:
    folders = {Path(sysconfig.get_path("scripts")).resolve(), Path(sys.argv[0]).resolve().parent}
    return script.resolve().parent in folders
