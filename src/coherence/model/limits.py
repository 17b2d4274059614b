"""How large and how deep an input may be. `docs/limits.md` states each of these."""

import errno
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from coherence.model.problems import InputError

T = TypeVar("T")
Text = TypeVar("Text", str, bytes)
MB = 1_000_000


class Limit(NamedTuple):
    most: int
    unit: str
    subject: str

    @property
    def amount(self) -> str:
        is_large = self.unit == "bytes" and self.most >= MB
        return f"{self.most // MB} MB" if is_large else f"{self.most:,} {self.unit}"

    @property
    def exceeded(self) -> str:
        return f"it is over the limit of {self.amount} for {self.subject}"

    def check(self, size: int, path: object = None) -> None:
        if size > self.most:
            raise TooLargeError(self, path)


class TooLargeError(OSError):
    """An OSError, so that each reader treats it as it does any other file that cannot be read."""

    def __init__(self, limit: Limit, path: object = None) -> None:
        super().__init__(errno.EFBIG, limit.exceeded, None if path is None else str(path))

    def __str__(self) -> str:
        return str(self.strerror)

    def in_file(self, name: str) -> InputError:
        return InputError(f"{name} cannot be read: {self}. Make it smaller.")


SOURCE = Limit(64 * MB, "bytes", "a source file")
MARKDOWN = Limit(4 * MB, "bytes", "a spec, a practice or a file of instructions")
SETTINGS = Limit(8 * MB, "bytes", "a config, a lexicon or a host's settings")
YAML = Limit(250_000, "bytes", "YAML, with its aliases written out")
RECORD = Limit(64 * MB, "bytes", "one record")

REQUEST = Limit(64 * MB, "bytes", "a hook's event or a request to the daemon")
ARGUMENTS = Limit(1 * MB, "bytes", "the arguments of an MCP tool")
FORM = Limit(100_000, "bytes", "a form in Scope")

NESTING = Limit(100, "levels", "nesting in JSON, TOML and YAML")

SHELL_NESTING = Limit(48, "levels", "nesting in a shell line")
SHELL_PIECES = Limit(90_000, "pieces", "the words, quotes and operators of a shell line")
SHELL_STEPS = Limit(300_000, "steps", "following a shell line")  # Each about a microsecond.
PIPELINE = Limit(50, "stages", "a pipeline")
DELETED_PATHS = Limit(2_000, "paths", "one deletion")
BRACES = Limit(256, "alternatives", "the braces in a path to delete")
INLINE_SCRIPT = Limit(200_000, "characters", "an inline script that deletes or runs commands")


def shallow(parse: Callable[[Text], T], text: Text) -> T:
    """What `parse` makes of JSON or TOML. Anything may then walk it by recursion."""
    try:
        value = parse(text)
    except RecursionError:
        raise TooLargeError(NESTING) from None
    level: list[Any] = [value]
    for _ in range(NESTING.most + 1):
        if not (level := [each for each in level if isinstance(each, dict | list)]):
            return value
        level = [v for each in level for v in (each.values() if isinstance(each, dict) else each)]
    raise TooLargeError(NESTING)
