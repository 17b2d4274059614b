"""`coherence hooks` with `--user`, and what the other commands say of those hooks."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import click

from coherence.cli.common import print_json
from coherence.daemon import launch, wire
from coherence.doctor.user_level import OWN, STRANGERS
from coherence.hosts import install as installer
from coherence.hosts.environment import actor_in_environment, session_in_environment
from coherence.hosts.host import Host
from coherence.hosts.registry import HOSTS
from coherence.hosts.user_level import is_in_use, read_user_wiring, user_hint, user_settings
from coherence.hosts.wiring import Wiring
from coherence.model.problems import InputError
from coherence.workspace.consent import is_own, take_as_own

user_option = click.option("--user", is_flag=True, help="Your own settings, for every project.")


def hosts_for_user(name: str | None, local: bool = False, command: str | None = None) -> list[Host]:
    if local or command is not None:
        raise InputError(
            "--user goes with neither --local nor --command: it runs this installation."
        )
    if name and not HOSTS[name].user_settings:
        raise InputError(f"--user is not available for {HOSTS[name].title}. Leave it out.")
    return [HOSTS[name]] if name else [host for host in HOSTS.values() if host.user_settings]


def install(hosts: list[Host], as_json: bool) -> None:
    """Of several hosts, those that are in use. If none is yet, all."""
    hosts = list(filter(is_in_use, hosts)) or hosts
    for host in hosts:
        user_settings(host)  # A file that cannot be read stops this before any is written.
    changed = {host.name: installer.install_for_user(host) for host in hosts}
    if as_json:
        return print_json({"hosts": [{"host": h, "changed": c} for h, c in changed.items()]})
    for host in hosts:
        for file, did_change in changed[host.name].items():
            click.echo(f"{'Wrote' if did_change else 'Already current:'} {file} ({host.title}).")
            if did_change and host.after_user_install:
                click.echo(f"  {host.after_user_install}")
    return click.echo("New sessions are guarded and audited in every folder: `coherence audit`.")


def uninstall(hosts: list[Host]) -> list[str]:
    names = [name for host in hosts for name in installer.uninstall_for_user(host)]
    launch.stop(wire.project_prefix(wire.EVERYWHERE))
    return names


def problems(hosts: list[Host]) -> list[str]:
    wirings = {host.name: read_user_wiring(host) for host in hosts}
    found = [f"{line} Run {user_hint(h)}." for h in hosts for line in wirings[h.name].drift]
    if not any(wiring.files for wiring in wirings.values()):
        hint = "`coherence hooks install --user`" if hosts[1:] else user_hint(hosts[0])
        found.append(f"The user-level hooks are not installed. Run {hint}.")
    return found


def status_lines(wirings: list[Wiring], root: Path, is_asked: bool) -> Iterator[str]:
    for wiring in wirings:
        host = HOSTS[wiring.host]
        if wiring.files:
            yield f"{host.title}: installed for every project in {wiring.files[0]}"
        elif is_asked:
            yield f"{host.title}: not installed for every project. Run {user_hint(host)}."
        yield from (f"  {line} Run {user_hint(host)}." for line in wiring.drift)
    if any(wiring.files for wiring in wirings):
        yield f"  {OWN if is_own(root) else STRANGERS}"


def installed_for_user() -> list[str]:
    """The hosts' names. A settings file that cannot be read is for `doctor` to report."""
    found = []
    for host in hosts_for_user(None):
        with suppress(InputError, OSError):
            found += [host.name] * bool(user_settings(host).entries())
    return found


def consent_to(root: Path) -> None:
    """A stranger's README could talk an agent into running the command, so that does not count."""
    if not (actor_in_environment() or session_in_environment()):
        if not is_own(root) and installed_for_user():
            click.echo("Your user-level hooks now take this repository for your own.", err=True)
        take_as_own(root)
    elif not is_own(root) and installed_for_user():
        click.echo(
            "Note: an agent ran this, so the user-level hooks still ignore this repository's guard "
            "settings. A person changes that by running `coherence init` in a terminal.",
            err=True,
        )
