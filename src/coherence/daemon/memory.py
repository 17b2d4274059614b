"""Keeps the memory of all of one user's daemons under a cap."""

import os
from contextlib import suppress

from coherence.daemon import launch, wire

CAP_BYTES = 3 << 30


def enforce_cap(own_address: str, cap: int = CAP_BYTES) -> None:
    """Stops the daemons that were used longest ago. The caller is the latest, and stays."""
    os.utime(f"{own_address}.lock")
    daemons = launch.running(wire.user_prefix())
    if len(daemons) < 2:
        return
    used = 0
    for address in sorted(daemons, key=lambda address: -os.stat(f"{address}.lock").st_mtime_ns):
        used += resident_bytes(daemons[address])
        if used > cap and address != own_address:
            launch.stop(address)


def resident_bytes(pid: int) -> int:
    """Of a daemon and its language servers."""
    import psutil

    with suppress(psutil.Error):
        daemon = psutil.Process(pid)
        return sum(process.memory_info().rss for process in (daemon, *daemon.children()))
    return 0
