"""Whether a person has turned telemetry on, and what overrides that."""

import ipaddress
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

import msgspec

from coherence.model.problems import InputError
from coherence.workspace.atomic import replace_file
from coherence.workspace.config import load_config
from coherence.workspace.folders import config_folder
from coherence.workspace.registry import top_of
from coherence.workspace.root import CONFIG_NAME

_NO = ("0", "false", "no", "off")


class Consent(msgspec.Struct, frozen=True):
    endpoint: str
    key: str
    id: str


def consent_file() -> Path:
    return config_folder() / "telemetry.json"


def read_consent() -> Consent | None:
    """A file that cannot be read is no consent."""
    with suppress(OSError, ValueError, InputError):
        text = consent_file().read_text("utf-8-sig")
        consent = msgspec.json.decode(text, type=Consent)
        return msgspec.structs.replace(consent, endpoint=batch_url(consent.endpoint))
    return None


def turn_on(endpoint: str, key: str) -> Consent:
    """With a new id, so that nothing that was noted before is sent."""
    consent = Consent(endpoint, key, str(uuid4()))
    replace_file(consent_file(), msgspec.json.format(msgspec.json.encode(consent)) + b"\n")
    consent_file().chmod(0o600)
    return consent


def turn_off() -> None:
    consent_file().unlink(missing_ok=True)


def batch_url(given: str) -> str:
    """A bare host stands for its `/batch/`."""
    try:
        url = urlsplit(given := given.strip())
        is_sound = url.hostname and url.port != 0 and url.username is None
    except ValueError:
        is_sound = False
    if not (is_sound and given.isascii() and given.isprintable() and " " not in given):
        raise InputError("The endpoint is not a URL such as https://example.com/batch/.")
    if url.scheme != "https" and not (url.scheme == "http" and is_loopback(given)):
        raise InputError("The endpoint must start with https://, unless it is on this machine.")
    return url._replace(path=url.path if url.path.strip("/") else "/batch/").geturl()


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def override(root: Path, variables: Mapping[str, str]) -> str:
    """What forbids telemetry here, whatever the user chose. Empty if nothing does."""
    if variables.get("DO_NOT_TRACK", "").strip().lower() not in ("", *_NO):
        return "DO_NOT_TRACK is set"
    if variables.get("COHERENCE_TELEMETRY", "").strip().lower() in _NO:
        return "COHERENCE_TELEMETRY is 0"
    top = top_of(root)
    # A session's hooks serve the whole repository, so any of its projects speaks for it.
    folders = {root, top, *(top / folder for folder in load_config(top)[0].projects)}
    return "the project's config forbids it" * any(map(_forbids, folders))


def _forbids(root: Path) -> bool:
    config, problems = load_config(root)
    if config.telemetry is None and problems:  # It may be a refusal that could not be read.
        with suppress(OSError):
            return b"telemetry" in (root / CONFIG_NAME).read_bytes().lower().replace(b"\0", b"")
        return (root / CONFIG_NAME).exists()
    return config.telemetry is False
