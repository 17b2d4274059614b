import click

from coherence.cli.common import project_or_registry
from coherence.daemon import launch, wire
from coherence.daemon.calls import request_run
from coherence.workspace.consent import is_own
from coherence.workspace.roots import adopted_folders, daemon_and_folder


@click.command()
@click.option("--root", type=click.Path(exists=True, file_okay=False), help="The project's folder.")
@click.option("--stop", is_flag=True, help="Stop the daemon and its language servers.")
@click.option(
    "--idle",
    type=click.FloatRange(min=0, min_open=True, max=1e7),
    default=launch.IDLE_SECONDS,
    show_default=True,
    help="Seconds without a request after which it exits.",
)
def serve(root: str | None, stop: bool, idle: float) -> None:
    """Start or stop the project's daemon. Hooks start it on their own."""
    project = project_or_registry(root)
    folder, _ = daemon_and_folder(project)
    if stop:
        stopped = launch.stop(wire.project_prefix(str(folder)))
        if not is_own(folder):  # User-level hooks have one daemon for all such folders.
            stopped += launch.stop(wire.project_prefix(wire.EVERYWHERE))
        click.echo("Stopped." if stopped else "No daemon was running.")
        return
    is_new = launch.start(str(folder), idle)
    for member in adopted_folders(project) or ["."]:
        request_run(project / member)
    click.echo("Started." if is_new else "Already running.")
