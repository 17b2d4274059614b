"""Reads within the limits of `model/limits.py`, and raises `TooLargeError` beyond them."""

import os
from io import BytesIO, TextIOWrapper
from pathlib import Path

from coherence.model.limits import NESTING, YAML, Limit


def bytes_within(limit: Limit, path: str | Path) -> bytes:
    with open(path, "rb") as file:
        limit.check(size := os.fstat(file.fileno()).st_size, path)
        content = file.read() if size else file.read(limit.most + 1)  # A device has no size.
    limit.check(len(content), path)
    return content


def text_within(limit: Limit, path: Path, errors: str = "strict") -> str:
    """Without a byte order mark, and with any line end as a newline."""
    return TextIOWrapper(BytesIO(bytes_within(limit, path)), "utf-8-sig", errors).read()


def bounded_yaml(text: str | bytes) -> str | bytes:
    """The same text, once it is known to be safe to load. May raise `yaml.YAMLError`."""
    import yaml  # Slow to import.

    YAML.check(size := len(text))
    opened: list[tuple[str | None, int]] = []  # Each one's anchor, and the weight before it.
    weights: dict[str | None, int] = {}
    weight = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        if isinstance(event, yaml.AliasEvent):
            weight += (repeated := weights.get(event.anchor, 0))
            YAML.check(size := size + repeated)
        elif isinstance(event, yaml.ScalarEvent):
            weights[event.anchor] = len(event.value) + 1
            weight += weights[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, weight))
            NESTING.check(len(opened))
            weights[event.anchor] = YAML.most  # An alias of it within it would never end.
            weight += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            weights[anchor] = weight - before
    return text
