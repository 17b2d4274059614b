"""Puts commands to the guard as text. None is ever run."""

from pathlib import Path

from coherence.guard.judge import judge
from coherence.guard.situation import Situation


def cases(name):
    """Each command of a file in tests/guard, with the heading above it."""
    for line in (Path(__file__).parents[1] / "guard" / name).read_text().splitlines()[3:]:
        if line.startswith("[") and " " not in line:
            expected = line.strip("[]")
        elif line:
            yield line.replace("⏎", "\n"), expected


def verdict(project, line):
    root = str(project.root)
    first = next(judge(line, root, Situation(root, lambda path: None)), None)
    return first.rule.id if first else "allow"
