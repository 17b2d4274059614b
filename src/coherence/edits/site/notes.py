"""Small values in the cache. One that is torn or of another shape reads as missing."""

from pathlib import Path
from typing import TypeVar

from msgspec import DecodeError, msgpack

T = TypeVar("T")


def read_note(file: Path, shape: type[T]) -> T | None:
    try:
        return msgpack.decode(file.read_bytes(), type=shape)
    except (OSError, DecodeError, UnicodeDecodeError):
        return None


def write_note(file: Path, value: object) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(msgpack.encode(value))
