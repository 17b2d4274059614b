"""`coherence hooks`: wire Coherence into an agent host, and inspect the wiring."""

import sys
from contextlib import closing
from pathlib import Path

import click
import msgspec

from coherence.cli import user_hooks
from coherence.cli.common import json_option, print_json, project_or_registry
from coherence.cli.pause import pause
from coherence.cli.user_hooks import user_option
from coherence.doctor.pause import pause_end
from coherence.hosts import install as installer
from coherence.hosts.host import Host
from coherence.hosts.launcher import hook_command
from coherence.hosts.locating import USE_THIS_INSTALLATION, locate_script
from coherence.hosts.marks import is_custom
from coherence.hosts.registry import HOSTS
from coherence.hosts.user_level import read_user_wiring
from coherence.hosts.wiring import Wiring, from_a_subfolder, host_folder, install_hint, read_wiring
from coherence.lifecycle.timings import timings
from coherence.model.events import Moment
from coherence.model.problems import InputError, UnavailableError
from coherence.model.quoting import one_line
from coherence.workspace.consent import disown, is_own
from coherence.workspace.state import State

DELIVERS = {
    Moment.START: "escalations, invariants, the work order, practices and recent decisions",
    Moment.SUBAGENT_START: "the same, to the subagent",
    Moment.PROMPT: "what was open at the last stop; peers' new records",
    Moment.BEFORE_TOOL: "the practice for this act; with `denyBypass`, the refusal of a bypass",
    Moment.AFTER_TOOL: "new bypasses, weakenings and boundary crossings; decisions; peers' records",
    Moment.STOP: "what is still owed; one hold for the agent's own bypass or unrecorded practice",
    Moment.SUBAGENT_STOP: "the same, for the subagent",
}

host_option = click.option("--host", type=click.Choice(list(HOSTS), case_sensitive=False))
local_option = click.option(
    "--local", is_flag=True, help="Only the settings that you do not share."
)
command_option = click.option(
    "--command", metavar="CMD", help="Run `CMD <host>` instead of seeking coherence-hook."
)
check_option = click.option(
    "--check", is_flag=True, help="Change nothing. Exit 1 if the hooks are missing or have drifted."
)


@click.group(invoke_without_command=True)
@check_option
@host_option
@local_option
@user_option
@command_option
@json_option
@click.pass_context
def hooks(
    context: click.Context,
    check: bool,
    host: str | None,
    local: bool,
    user: bool,
    command: str | None,
    as_json: bool,
) -> None:
    """Install, inspect or pause the hooks that agents call."""
    if context.invoked_subcommand:
        if any(context.params.values()):
            raise InputError(f"Put the options after `{context.invoked_subcommand}`.")
    elif check:
        _check(host, local, user, command, as_json)
    else:
        context.invoke(status, host=host, user=user, as_json=as_json)


@hooks.command()
@host_option
@local_option
@user_option
@command_option
@check_option
@json_option
def install(
    host: str | None, local: bool, user: bool, command: str | None, check: bool, as_json: bool
) -> None:
    """Add Coherence's hooks to a host's settings. Other settings stay as they are."""
    if check:
        _check(host, local, user, command, as_json)
        return
    if user:
        user_hooks.install(user_hooks.hosts_for_user(host, local, command), as_json)
        return
    if host is None:
        raise InputError(f"Name the host: {' or '.join(f'--host {name}' for name in HOSTS)}.")
    root = project_or_registry()
    changed = installer.install(HOSTS[host], host_folder(root), local, command)
    user_hooks.consent_to(root)
    if as_json:
        print_json({"host": host, "changed": changed})
    else:
        _print_installed(HOSTS[host], changed)
    if command is None:
        _warn_if_unreachable(HOSTS[host], host_folder(root))
    _fetch_language_server(root)


@hooks.command()
@host_option
@local_option
@user_option
def uninstall(host: str | None, local: bool, user: bool) -> None:
    """Take Coherence's hooks out of one host's settings, or of every host's."""
    if user:
        names = user_hooks.uninstall(user_hooks.hosts_for_user(host, local))
    else:
        top = host_folder(project_or_registry())
        names = [name for h in _hosts(host, local) for name in installer.uninstall(h, top, local)]
        if not (host or local):
            disown(top)
    click.echo(f"Removed the hooks from {', '.join(names)}." if names else "No hooks to remove.")


@hooks.command()
@host_option
@user_option
@json_option
def status(host: str | None, user: bool, as_json: bool) -> None:
    """Show how each host is wired, and what each event delivers."""
    root = project_or_registry()
    wirings = [read_wiring(each, host_folder(root)) for each in _hosts(host) if not user]
    users = [read_user_wiring(each) for each in _hosts(host) if each.user_settings]
    paused = pause_end(root)
    with closing(State(root)) as state:
        times = timings(state)
    if as_json:
        hosts = [_status_record(wiring) for wiring in wirings]
        mine = {"user": [_status_record(wiring) for wiring in users], "isOwn": is_own(root)}
        print_json({"pausedUntil": paused, "hosts": hosts, **mine, "timings": times})
        return
    if paused:
        click.echo(f"Paused until {paused}. End it with `coherence pause --resume`.")
    for wiring in wirings:
        _print_status(HOSTS[wiring.host], wiring)
    for line in user_hooks.status_lines(users, root, is_asked=user):
        click.echo(line)
    if times:
        click.echo(f"{'Time taken':<22}{'calls':>7}{'median':>12}{'p95':>12}")
    for name, took in sorted(times.items()):
        click.echo(f"  {name:<20}{took.calls:>7}{took.median_ms:>9.1f} ms{took.p95_ms:>9.1f} ms")


hooks.add_command(pause)


def _hosts(name: str | None, local: bool = False) -> list[Host]:
    return [HOSTS[name]] if name else [h for h in HOSTS.values() if h.local_settings or not local]


def _check(name: str | None, local: bool, user: bool, custom: str | None, as_json: bool) -> None:
    if user:
        problems = user_hooks.problems(user_hooks.hosts_for_user(name, local, custom))
    else:
        problems = _problems(name, local, custom)
    if as_json:
        print_json({"ok": not problems, "problems": problems})
    else:
        click.echo("\n".join(problems) or "The hooks are installed and current.")
    sys.exit(1 if problems else 0)


def _problems(name: str | None, local: bool, custom: str | None) -> list[str]:
    top = host_folder(project_or_registry())
    problems, installed = [], False
    for host in _hosts(name, local):
        wiring = read_wiring(host, top, hook_command(host, custom) if custom else None)
        installed |= host.local_settings in wiring.files if local else bool(wiring.files)
        problems += [f"{line} Run {install_hint(host, wiring)}." for line in wiring.drift]
    if not installed:
        options = f"--host {name or '<' + '|'.join(HOSTS) + '>'}{' --local' * local}"
        problems.append(f"The hooks are not installed. Run `coherence hooks install {options}`.")
    return problems


def _print_installed(host: Host, changed: dict[str, bool]) -> None:
    for name, did_change in changed.items():
        audience = "for you alone" if name == host.local_settings else "to commit"
        click.echo(f"{'Wrote' if did_change else 'Already current:'} {name} ({audience}).")
    if host.after_install and any(changed.values()):
        click.echo(host.after_install)


def _warn_if_unreachable(host: Host, top: Path) -> None:
    if locate_script(host, top) is None:
        click.echo(
            f"Warning: started in {top}, {host.title} would not find coherence-hook. "
            f"Put it on PATH, or {USE_THIS_INSTALLATION}.",
            err=True,
        )


def _fetch_language_server(root: Path) -> None:
    """A hook never downloads, so this is the moment for it."""
    from coherence.code.typescript.toolchain import fetch_if_needed

    try:
        fetch_if_needed(root)
    except UnavailableError as error:
        click.echo(f"Warning: TypeScript rules cannot be checked yet. {error}", err=True)


def _delivers(host: Host, moment: Moment) -> str:
    is_only_told = moment is Moment.STOP and not host.holds_stops
    return "what is still owed, to the person" if is_only_told else DELIVERS[moment]


def _status_record(wiring: Wiring) -> dict[str, object]:
    events = [
        {
            "name": name,
            "installed": name in wiring.events,
            "delivers": _delivers(HOSTS[wiring.host], moment),
        }
        for name, moment in HOSTS[wiring.host].events.items()
    ]
    return msgspec.structs.asdict(wiring) | {"installed": bool(wiring.files), "events": events}


def _print_status(host: Host, wiring: Wiring) -> None:
    hint = install_hint(host, wiring)
    if wiring.command is None:
        click.echo(f"{host.title}: not installed. Run {hint}.")
    else:
        click.echo(f"{host.title}: installed in {' and '.join(wiring.files)}")
        if is_custom(wiring.command):
            click.echo(f"  Runs {one_line(wiring.command)}")
        for name in wiring.events:
            click.echo(f"  {name:<20}{_delivers(host, host.events[name])}")
        if not wiring.subfolders and host.local_settings is None:
            click.echo(f"  {from_a_subfolder(host)}")
        elif not wiring.subfolders:
            click.echo(f"  No hook runs when it is started in a subfolder. Run {hint}.")
    for line in wiring.drift:
        click.echo(f"  {line} Run {hint}.")
