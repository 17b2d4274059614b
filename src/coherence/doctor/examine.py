"""Runs every examination. One that fails is itself a symptom, and hides no other."""

from collections.abc import Callable, Iterator
from pathlib import Path

from coherence.doctor.aider import examine_aider
from coherence.doctor.checks import examine_checks
from coherence.doctor.claude import examine_claude, examine_plugin
from coherence.doctor.codex import examine_codex
from coherence.doctor.gemini import examine_gemini
from coherence.doctor.opencode import examine_opencode
from coherence.doctor.pause import examine_pause
from coherence.doctor.probe import examine_command
from coherence.doctor.state import examine_state
from coherence.doctor.symptoms import Symptom
from coherence.doctor.user_level import STRANGERS, examine_user_hooks
from coherence.hosts.host import Host
from coherence.hosts.registry import HOSTS
from coherence.hosts.user_level import user_hint, user_settings
from coherence.hosts.wiring import from_a_subfolder, host_folder, install_hint, read_wiring
from coherence.model.problems import CoherenceError
from coherence.workspace.consent import is_own

# Reasons of a host's own to skip hooks that are installed.
HOST_SWITCHES: dict[str, Callable[[Path], Iterator[Symptom]]] = {
    "claude": examine_claude,
    "codex": examine_codex,
    "gemini": examine_gemini,
    "opencode": examine_opencode,
    "aider": examine_aider,
}


def examine(root: Path) -> list[Symptom]:
    symptoms = [s for h in HOSTS.values() for s in _guarded(h.name, _examine_host(h, root))]
    users = [s for h in HOSTS.values() for s in _guarded(h.name, examine_user_hooks(h, root))]
    users += _guarded("claude", examine_plugin(host_folder(root)))
    if users and not symptoms and not is_own(root):
        # Its checks would start language servers, perhaps on a whole home folder.
        paused = _guarded("project", examine_pause(root))
        return [*users, Symptom("project", "ok", STRANGERS), *paused]
    symptoms = list(dict.fromkeys([*symptoms, *users]))
    if not symptoms:
        fix = f"run `coherence hooks install --host <{'|'.join(HOSTS)}>`."
        symptoms.append(Symptom("project", "dead", "The hooks are not installed.", fix))
    for examination in (examine_pause, examine_state, examine_checks):
        symptoms += _guarded("project", examination(root))
    return symptoms


def _examine_host(host: Host, root: Path) -> Iterator[Symptom]:
    top = host_folder(root)
    wiring = read_wiring(host, top)
    for line in wiring.drift:
        yield Symptom(host.name, "dead", line, f"run {install_hint(host, wiring)}.")
    if wiring.command is None:
        return
    yield from examine_command(host, wiring.command, top, root)
    if not wiring.subfolders and host.local_settings is None:
        if not (host.user_settings and user_settings(host).entries()):
            other = f", or run {user_hint(host)}" if host.user_settings else ""
            fix = f"start it in {top}{other}."
            yield Symptom(host.name, "warning", from_a_subfolder(host), fix)
    elif not wiring.subfolders:
        message = (
            f"No hook runs when {host.title} is started in a subfolder: it then reads only "
            f"{host.local_settings}, which a clone does not bring."
        )
        yield Symptom(host.name, "dead", message, f"run {install_hint(host, wiring)}.")
    if host.name in HOST_SWITCHES:
        yield from HOST_SWITCHES[host.name](top)


def _guarded(subject: str, symptoms: Iterator[Symptom]) -> Iterator[Symptom]:
    try:
        yield from symptoms
    except (CoherenceError, OSError) as error:
        yield Symptom(subject, "dead", str(error))
