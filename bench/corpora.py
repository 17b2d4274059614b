"""The real projects, each laid out as a git repository with a spec.

`python -m bench.corpora` leaves them in `.bench/corpora`, for profiling.
"""

import os
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench import fetch

RULES = Path(__file__).parent / "rules"


@dataclass(frozen=True, slots=True)
class Corpus:
    name: str  # Up to any dot, it also names its file in `rules/`.
    title: str
    source: Callable[[], Path]
    suffix: str
    hub: str  # A file that most others import.
    rule: str  # The invariant that `bypass` breaks and that the peer is asked about.
    bypass: str  # Appended to a file; its last line holds the reference.
    is_extreme: bool = False  # Gets fewer rounds, and no `references`: one takes a minute.


def _home_assistant() -> Path:
    return fetch.wheel("homeassistant==2026.12.4") / "homeassistant"


_ALL = (
    Corpus(
        name="homeassistant",
        title="Home Assistant",
        source=_home_assistant,
        suffix=".py",
        hub="homeassistant/core.py",
        rule="package installs",
        bypass="from homeassistant.util import package as bench_package\n"
        'bench_package.install_package("left-pad")\n',
    ),
    Corpus(
        name="homeassistant-get",
        title="Home Assistant, `StateMachine.get` alone",
        source=_home_assistant,
        suffix=".py",
        hub="homeassistant/core.py",
        rule="state reads",
        bypass="from homeassistant import core as bench_core\n"
        "def bench_peek(hass: bench_core.HomeAssistant):\n"
        '    return hass.states.get("sun.sun")\n',
        is_extreme=True,
    ),
    Corpus(
        name="django",
        title="Django",
        source=lambda: fetch.wheel("django==6.1.4") / "django",
        suffix=".py",
        hub="django/db/models/query.py",
        rule="keyed hashes",
        bypass="from django.utils import crypto as bench_crypto\n"
        'bench_crypto.salted_hmac("salt", "value")\n',
    ),
    Corpus(
        name="sympy",
        title="SymPy",
        source=lambda: fetch.wheel("sympy==1.14.0") / "sympy",
        suffix=".py",
        hub="sympy/core/expr.py",
        rule="parsed text",
        bypass="from sympy.parsing import sympy_parser as bench_parser\n"
        'bench_parser.parse_expr("1 + 1")\n',
    ),
    Corpus(
        name="flask",
        title="Flask",
        source=lambda: fetch.wheel("flask==3.1.2") / "flask",
        suffix=".py",
        hub="flask/app.py",
        rule="debug flag",
        bypass="from flask import helpers as bench_helpers\nbench_helpers.get_debug_flag()\n",
    ),
    Corpus(
        name="effect",
        title="effect",
        source=lambda: fetch.node_modules("effect@4.2.3") / "effect/src",
        suffix=".ts",
        hub="src/internal/effect.ts",
        rule="secret values",
        bypass='import * as benchRedacted from "{root}/src/internal/redacted.ts"\n'
        "export const benchSecrets = () => benchRedacted.redactedRegistry\n",
    ),
)
CORPORA = {corpus.name: corpus for corpus in _ALL}


def git(root: Path, *arguments: str | Path) -> str:
    """Runs without the user's settings, whose hooks or signing would get in the way."""
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", *identity, *arguments]
    return subprocess.check_output(command, cwd=root, env=environment, text=True)


def repository(corpus: Corpus) -> Path:
    """The corpus with its current rules committed."""
    root = fetch.STORE / "corpora" / corpus.name
    if not root.exists():
        _lay_out(corpus, root)
    files = {"Project.spec.md": f"{corpus.name.partition('.')[0]}.md"}
    if corpus.suffix == ".ts":
        files["tsconfig.json"] = f"{corpus.name}.tsconfig.json"
    for name, origin in files.items():
        shutil.copyfile(RULES / origin, root / name)
    if git(root, "status", "--porcelain", "--", *files):
        git(root, "add", *files)
        git(root, "commit", "-qm", "State the rules", "--", *files)
    return root


def _lay_out(corpus: Corpus, root: Path) -> None:
    source, draft = corpus.source(), root.with_name(f"{root.name}.partial")
    fetch.say(f"Making a repository of {corpus.name}")
    shutil.rmtree(draft, ignore_errors=True)
    # The wheels' translations are build products, which a checkout does not track.
    built = shutil.ignore_patterns("translations", "*.mo")
    shutil.copytree(source, draft / source.name, ignore=built)
    (draft / "coherence.config.json").write_text("{}\n")
    git(draft, "init", "-q", "-b", "main")
    git(draft, "add", "-A")
    git(draft, "commit", "-qm", "Import the release")
    git(draft, "repack", "-adq")  # As in a clone.
    draft.rename(root)


if __name__ == "__main__":
    for each in CORPORA.values():
        print(repository(each))
