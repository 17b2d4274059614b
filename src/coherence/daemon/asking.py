"""Gets one answer. Every hook imports this, so what recovers from a fault is loaded on demand."""

import os

from coherence.daemon import wire


def ask(root: str, verb: str, body: bytes, may_redirect: bool = True) -> bytes:
    """The same answer from the daemon, from a new one, or from this process."""
    try:
        kind, answer = wire.exchange(wire.address(root), verb, body)
    except OSError as error:
        kind, answer = _recover(root, verb, body, error)
    if kind == wire.OUTDATED:
        kind, answer = _recover(root, verb, body, None)
    if kind == wire.ELSEWHERE:
        return ask(os.fsdecode(answer), verb, body, False) if may_redirect else b""
    return answer


def _recover(root: str, verb: str, body: bytes, error: OSError | None) -> tuple[bytes, bytes]:
    from coherence.daemon.recovery import recover

    return recover(root, verb, body, is_hung=isinstance(error, TimeoutError | BlockingIOError))
