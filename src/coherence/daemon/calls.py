"""What commands ask of a project's daemon."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from coherence.daemon import wire
from coherence.daemon.asking import ask
from coherence.enforcement.report import Report, Request
from coherence.model.problems import InputError, UnavailableError
from coherence.model.weakenings import Weakened
from coherence.workspace.roots import daemon_and_folder


class _Answer(msgspec.Struct):
    report: Report | None = None
    error: str = ""
    is_input: bool = False


def request_run(
    root: Path,
    invariants: Iterable[str] = (),
    use_daemon: bool = True,
    callers_in: Iterable[str] = (),
) -> Report:
    return send(root, Request(tuple(invariants), tuple(callers_in)), use_daemon)


def request_weakenings(root: Path, base: str | None = None, use_daemon: bool = True) -> Weakened:
    return send(root, Request(weakenings="only", base=base), use_daemon).weakened


def declaring_if_warm(root: Path, name: str) -> dict[str, str] | None:
    """What `declaring_files` gives, if a daemon holds the code already. It starts none."""
    with suppress(OSError):
        kind, raw = wire.exchange(wire.address(str(root)), "declaring", name.encode())
        if kind == wire.DONE and isinstance(pairs := json.loads(raw), list):
            return dict(pairs)
    return None


def send(root: Path, request: Request, use_daemon: bool) -> Report:
    root, folder = daemon_and_folder(root)
    body = msgspec.json.encode(msgspec.structs.replace(request, folder=folder))
    if use_daemon:
        raw = ask(str(root), "run", body)
    else:
        from coherence.daemon.recovery import in_process

        _, raw = in_process(str(root), "run", body)
    answer = msgspec.json.decode(raw, type=_Answer)
    if answer.report is None:
        raise (InputError if answer.is_input else UnavailableError)(answer.error)
    return answer.report
