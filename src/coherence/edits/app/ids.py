"""Component IDs, as in `/** @coherent-id CID-007 */`."""

import re

ID = re.compile(r"@coherent-id[ \t]+(CID-[0-9]+)\b")


def ids_in(text: str) -> list[str]:
    return ID.findall(text)


def number_of(id: str) -> int:
    return int(id.removeprefix("CID-"))


def id_of(number: int) -> str:
    return f"CID-{number:03}"
