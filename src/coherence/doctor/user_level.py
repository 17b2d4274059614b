"""The hooks that a user has installed for every project."""

from collections.abc import Callable, Iterator
from pathlib import Path

from coherence.doctor.claude import examine_claude
from coherence.doctor.codex import examine_codex_for_user
from coherence.doctor.gemini import examine_gemini
from coherence.doctor.probe import examine_user_command
from coherence.doctor.symptoms import Symptom
from coherence.hosts.host import Host
from coherence.hosts.user_level import read_user_wiring, user_hint
from coherence.hosts.wiring import host_folder

OWN = "This repository is your own, so the user-level hooks do all that a project's would."
STRANGERS = (
    "Here the user-level hooks only guard and audit, whatever a config says, until you run "
    "`coherence init` or `coherence hooks install` in a project."
)
_SWITCHES: dict[str, Callable[[Path], Iterator[Symptom]]] = {
    "claude": examine_claude,
    "codex": examine_codex_for_user,
    "gemini": examine_gemini,
}


def examine_user_hooks(host: Host, root: Path) -> Iterator[Symptom]:
    if not host.user_settings or (wiring := read_user_wiring(host)).command is None:
        return
    for line in wiring.drift:
        yield Symptom(host.name, "dead", line, f"run {user_hint(host)}.")
    if not wiring.drift:
        yield examine_user_command(host, wiring.command, root)
    if host.name in _SWITCHES:
        yield from _SWITCHES[host.name](host_folder(root))
