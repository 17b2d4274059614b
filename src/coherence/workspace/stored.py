"""Values as the state database holds them."""

import json
from typing import TypeVar

from msgspec import convert, to_builtins

T = TypeVar("T")


def decoded(body: str, kind: type[T]) -> T:
    return convert(json.loads(body), kind)


def encoded(value: object) -> str:
    return json.dumps(to_builtins(value))  # Unlike msgspec's, it takes a name that is not UTF-8.
