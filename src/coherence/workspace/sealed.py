"""Files of the cache. Each has a checksum: damage that still decodes would give a wrong answer."""

from pathlib import Path
from typing import TypeVar
from zlib import crc32

from msgspec import DecodeError, msgpack

T = TypeVar("T")


def sealed(value: object) -> bytes:
    content = msgpack.encode(value)
    return content + crc32(content).to_bytes(4)


def read_sealed(file: Path, kind: type[T]) -> T | None:
    """None if it is missing, damaged or another version's."""
    try:
        content = memoryview(file.read_bytes())
        is_whole = crc32(content[:-4]).to_bytes(4) == content[-4:]
        return msgpack.decode(content[:-4], type=kind) if is_whole else None
    except (OSError, DecodeError):
        return None
