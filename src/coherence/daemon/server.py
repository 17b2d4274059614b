"""The daemon's process: takes requests up at once, works ahead in pauses, leaves when idle."""

import gc
import logging
import os
import signal
import socket
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING, BinaryIO, NoReturn

from coherence.daemon import launch, wire
from coherence.daemon.memory import enforce_cap

if TYPE_CHECKING:
    from coherence.daemon.service import Service

_BEAT_SECONDS = 0.25
_PAUSE_SECONDS = 0.2  # Of quiet, before working ahead.


class Daemon:
    def __init__(self, root: str, listener: socket.socket, idle: float) -> None:
        self._root, self._listener, self._idle = root, listener, idle
        self._address = wire.address(root)
        self._release = wire.release()
        self._service: Service | None = None
        self._loading = threading.Lock()
        self._changed = threading.Condition()  # Guards the two fields below.
        self._working: set[socket.socket] = set()
        self._last_request = time.monotonic()

    def serve(self) -> NoReturn:
        for chore in (self._beat, self._tend):
            threading.Thread(target=chore, daemon=True).start()
        while True:
            connection, _ = self._listener.accept()
            threading.Thread(target=self._answer, args=(connection,), daemon=True).start()

    def _answer(self, connection: socket.socket) -> None:
        kind = b""
        with connection, suppress(OSError), connection.makefile("rb") as stream:
            connection.settimeout(10)
            connection.sendall(wire.BEAT)
            release, _, verb = stream.readline().strip().partition(b" ")
            body = _body(stream)
            if verb:
                kind, answer = self._work(connection, release, verb.decode(), body)
                connection.sendall(b"%s%d\n%s" % (kind, len(answer), answer))
        if kind == wire.OUTDATED:
            self.leave()
        elif self._service:
            try:
                self._service.follow_up()
            except Exception:
                logging.exception("Following up failed")  # The check itself meets the same cause.

    def _work(
        self, connection: socket.socket, release: bytes, verb: str, body: bytes
    ) -> tuple[bytes, bytes]:
        if release != self._release:
            return wire.OUTDATED, b""
        with self._changed:
            self._working.add(connection)
            self._changed.notify_all()
        try:
            return self._loaded().handle(verb, body)
        except Exception:
            logging.exception("The request %r failed", verb)
            self.leave(keep_log=True)  # Its cache cannot be trusted. The client answers for itself.
        finally:
            with self._changed:
                self._working.remove(connection)
                self._last_request = time.monotonic()
                self._changed.notify_all()

    def _loaded(self) -> "Service":
        # Imported here so that the first request is taken up before the slow imports.
        with self._loading:
            if self._service is None:
                from coherence.daemon.service import Service

                self._service = Service(self._root, stays=True)
            return self._service

    def _beat(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._working)
            time.sleep(_BEAT_SECONDS)
            with self._changed:
                for connection in self._working:
                    with suppress(OSError):
                        connection.send(wire.BEAT)

    def _tend(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: not self._working)
                latest = self._last_request
            time.sleep(_PAUSE_SECONDS)
            if self._is_quiet_since(latest):
                self._work_ahead(latest)
            with self._changed:
                if not self._changed.wait_for(lambda: not self._is_quiet_since(latest), self._idle):  # noqa: B023
                    self.leave()

    def _is_quiet_since(self, latest: float) -> bool:
        return not self._working and self._last_request == latest

    def _work_ahead(self, latest: float) -> None:
        try:
            while self._is_quiet_since(latest) and self._loaded().work_ahead():
                pass
            if self._is_quiet_since(latest):
                enforce_cap(self._address)
        except Exception:
            logging.exception("Working ahead failed")  # The next request meets the same cause.

    def leave(self, keep_log: bool = False) -> NoReturn:
        if not keep_log:
            launch.clear(self._address)
        os.killpg(os.getpid(), signal.SIGKILL)  # The language servers go with it.
        raise AssertionError("unreachable")


def _body(stream: BinaryIO) -> bytes:
    """Of one that is too large, enough to show that it is, and its end."""
    body, end = bytearray(stream.read(1 << 16)), b""
    while chunk := stream.read(1 << 16):
        from coherence.model.limits import REQUEST  # Not before a usual request is taken up.

        if len(body) > REQUEST.most:
            end = end[-(1 << 16) :] + chunk
        else:
            body += chunk
    return bytes(body + end)


def main(root: str, listener: int, lock: int, idle: float) -> NoReturn:
    # The servers must not hold the lock, or they would keep a dead daemon's place.
    for descriptor in (listener, lock):
        os.set_inheritable(descriptor, False)
    # The cache is large and long-lived: at the default rate, collections stall hooks.
    gc.set_threshold(50_000, 20, 100)
    daemon = Daemon(root, socket.socket(fileno=listener), idle)
    signal.signal(signal.SIGTERM, lambda *_: daemon.leave())
    daemon.serve()
