"""Gets an answer when the daemon is absent, outdated or hung."""

import os
import time
from contextlib import suppress

from coherence.daemon import launch, wire

_YOUNG_SECONDS = 5.0  # Under load, a daemon this new may only be slow to start.


def recover(root: str, verb: str, body: bytes, is_hung: bool) -> tuple[bytes, bytes]:
    address = wire.address(root)
    deadline = time.monotonic() + wire.TAKE_UP_SECONDS
    # Any other error, such as a sandbox's refusal, says nothing against the daemon.
    with suppress(OSError):
        with suppress(TimeoutError, BlockingIOError):
            while not is_hung and time.monotonic() < deadline:
                with suppress(FileNotFoundError, ConnectionError):
                    launch.start(root)
                    kind, answer = wire.exchange(address, verb, body)
                    if kind != wire.OUTDATED:
                        return kind, answer
                time.sleep(0.01)
        _replace_if_stuck(root, address)
    return in_process(root, verb, body)


def in_process(root: str, verb: str, body: bytes) -> tuple[bytes, bytes]:
    from coherence.daemon.service import Service

    service = Service(root)
    try:
        return service.handle(verb, body)
    finally:
        service.close()


def _replace_if_stuck(root: str, address: str) -> None:
    import psutil

    for pid in launch.running(address).values():
        with suppress(psutil.Error):
            daemon = psutil.Process(pid)
            is_young = time.time() - daemon.create_time() < _YOUNG_SECONDS
            if (
                daemon.status() == psutil.STATUS_STOPPED
                or not is_young
                or not os.path.exists(address)
            ):
                launch.stop(address)
                launch.start(root)
