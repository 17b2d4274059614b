"""Reads what people write by hand."""

from pathlib import Path

from coherence.model.limits import MARKDOWN, TooLargeError
from coherence.model.problems import InputError
from coherence.model.quoting import one_line
from coherence.workspace.bounded import text_within


def read_text(path: Path, within: Path | None = None) -> str:
    """Empty if it is absent. A repository's file must not be a link out of `within`."""
    if not path.is_file():
        return ""
    shown = one_line(str(path.relative_to(within) if within else path))
    if within:
        check_within(path, within)
    try:
        text = text_within(MARKDOWN, path)
    except TooLargeError as error:
        raise error.in_file(shown) from None
    except UnicodeError:
        text = "\0"
    if "\0" in text:  # UTF-16 without a byte order mark decodes, into nonsense.
        raise InputError(f"{shown} is not UTF-8 text. Save it as UTF-8.")
    return text.rstrip()


def check_within(path: Path, folder: Path) -> None:
    if not path.resolve().is_relative_to(folder):
        shown = one_line(str(path.relative_to(folder)))
        raise InputError(f"{shown} leaves the project through a link. Remove the link.")
