"""Asks for a check, and first fetches the TypeScript server if the check needs it."""

from pathlib import Path

import click

from coherence.code.typescript import toolchain
from coherence.daemon.calls import send
from coherence.enforcement.report import Report, Request
from coherence.model.problems import UnavailableError


def check_fetching(root: Path, names: tuple[str, ...], use_daemon: bool) -> Report:
    return send_fetching(root, Request(names), use_daemon)


def send_fetching(root: Path, request: Request, use_daemon: bool) -> Report:
    report = send(root, request, use_daemon)
    if all(result.entry.reason != toolchain.MISSING for result in report.results):
        return report
    click.echo(f"Fetching the TypeScript {toolchain.VERSION} server, once.", err=True)
    try:
        toolchain.fetch()
    except UnavailableError as error:
        click.echo(f"coherence: {error}", err=True)
        return report
    return send(root, request, use_daemon)
