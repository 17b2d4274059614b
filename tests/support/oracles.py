"""Projects whose invariants a real test runner enforces."""

import json
import os
from pathlib import Path

from support.project import BIN

RUNNERS = Path(__file__).parents[2] / ".tools/runners/node_modules"
ENV = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}


def oracles(*titles):
    """A spec whose invariants are named rule 0, rule 1 and so on."""
    bullets = (
        f"- rule {number}: It holds.\n  over: all\n  via: {title}\n  kinds: none\n"
        for number, title in enumerate(titles)
    )
    return {"App.spec.md": "# App\n\nAn app.\n\n## invariants\n" + "".join(bullets)}


def with_node_modules(project):
    (project.root / "node_modules").symlink_to(RUNNERS)
    return project.write({".gitignore": "node_modules\n"})


def cli(project, *arguments):
    return project.cli(*arguments, env=ENV)


def entries(project, *options):
    done = cli(project, "run", "--json", "--no-server", *options)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)["invariants"]


def assert_verdicts(project, expected, *options):
    """By title, a verdict and words of its reason."""
    found = entries(project.write(oracles(*expected)), *options)
    actual = {
        title: (entry["verdict"], words if words in entry["reason"] else entry["reason"])
        for (title, (_, words)), entry in zip(expected.items(), found, strict=True)
    }
    assert actual == expected
    return found
