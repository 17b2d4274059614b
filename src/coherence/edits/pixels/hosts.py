"""Which hosts the browser may reach: loopback, and those that the person has listed."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

LOOPBACK = ("localhost", "127.0.0.1", "::1", "*.localhost")


def is_loopback(host: str) -> bool:
    return _is_among(host.strip(".[]"), LOOPBACK)


def origin_of(url: str) -> str:
    return "{}://{}".format(*urlsplit(url))


def held_back_host(url: str, allowed: Sequence[str]) -> str:
    """The URL's host if the browser may not reach it, or else nothing."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    host = (parts.hostname or "") if parts.scheme in ("http", "https", "ws", "wss") else ""
    return "" if _is_among(host, (*LOOPBACK, *allowed)) else host


def confining_flags(allowed: Sequence[str]) -> list[str]:
    """Everything else is handed to a proxy that cannot exist, and no other name is looked up.

    Unlike intercepting requests, this costs no time and also holds for redirects, sockets,
    workers and the browser's own traffic.
    """
    hosts = [host.lower() for host in (*LOOPBACK, *allowed)]
    direct = [f"[{host}]" if ":" in host else host for host in hosts]
    return [
        "--proxy-server=http://held-back.invalid",
        # The first rule withdraws Chromium's own exceptions, which include link-local addresses.
        "--proxy-bypass-list=" + ";".join(["<-loopback>", *direct]),
        "--host-resolver-rules=" + ",".join(["MAP * ~NOTFOUND", *(f"EXCLUDE {h}" for h in hosts)]),
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    ]


def _is_among(host: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(host.lower(), pattern.lower()) for pattern in patterns)
