"""Runs a hook's command as its host would, to learn which installation would answer."""

import os
import subprocess
import sys
from pathlib import Path

from coherence.hosts.host import Host
from coherence.hosts.launcher import locating_command
from coherence.hosts.settings import TIMEOUT
from coherence.model.problems import UnavailableError

USE_THIS_INSTALLATION = f"set COHERENCE_HOME={sys.prefix} where the agent starts"


def locate_script(host: Host, folder: Path) -> Path | None:
    """The `coherence-hook` that the host would run if started in the folder."""
    found = run_as_host(locating_command(host), folder, b"").stdout
    return folder / os.fsdecode(found) if found else None


def run_as_host(command: str, folder: Path, stdin: bytes) -> subprocess.CompletedProcess[bytes]:
    # Inside an agent's shell, the variables would name the folder where that agent started.
    environment = os.environ | dict.fromkeys(("PWD", "CLAUDE_PROJECT_DIR"), str(folder))
    try:
        return subprocess.run(
            ["/bin/sh", "-c", command],
            cwd=folder,
            env=environment,
            input=stdin,
            capture_output=True,
            timeout=TIMEOUT,
        )
    except subprocess.TimeoutExpired as error:
        raise UnavailableError(f"did not answer within {TIMEOUT} seconds.") from error
