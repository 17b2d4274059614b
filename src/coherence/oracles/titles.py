"""What it means for a `via:` title to name a test."""

from collections.abc import Sequence

_JOINERS = (" ", " > ", "::", ".")


def names(via: str, titles: Sequence[str], file: str = "") -> bool:
    """Whether `via` is the last of these nested titles, alone or after those around it.

    A pytest node id, which begins with the file, counts too.
    """
    path, separator, rest = via.partition("::")
    if separator and path.endswith(".py"):
        return f"/{file}".endswith(f"/{path.removeprefix('./')}") and rest == "::".join(titles)
    if not titles or not via.endswith(titles[-1]):
        return False
    return any(via == j.join(titles[start:]) for j in _JOINERS for start in range(len(titles)))


def selects(via: str, titles: Sequence[str], file: str = "") -> bool:
    """Whether it names this test, a group around it, or the test of which this is one case."""
    groups = [titles[:end] for end in range(1, len(titles) + 1)]
    if titles and titles[-1].endswith("]") and "[" in titles[-1][1:]:
        stem = titles[-1].partition("[")[0]
        groups += [] if stem.endswith(" ") else [[*titles[:-1], stem]]
    return any(names(via, group, file) for group in groups)


def function_of(via: str) -> str:
    """The last name in a Python title, without its parameters."""
    return via.partition("[")[0].rpartition("::")[2].rpartition(".")[2].rpartition(" ")[2]
