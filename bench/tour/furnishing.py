"""Gives a corpus something for every feature to work on."""

import json
import sys

from bench.corpora import git
from bench.journal import PER_FILE, RARE, some_function, write_journal
from bench.lexicon import write_lexicon
from bench.sandbox import COHERENCE, Sandbox
from bench.spec import read_rules

RECORDS = 10_000
PLAN = "docs/plans/release.md"
_FILES = {
    PLAN: "A step of the release.\n" * 200,
    "CLAUDE.md": "Never run `git push --force`.\n",
    "Project.practice.md": """- publish a release: A release is tried before it is published.
  when: command twine upload | edit kiosk/pytest.ini
  learned: {commit}
  step: Install the wheel in an empty environment.
  because: a missing file shows only there
""",
    "kiosk/Kiosk.spec.md": """# Kiosk

Sells tickets.

## invariants
- prices are whole: Every price is a whole number of cents.
  over: every price in till.py
  via: test_prices_are_whole
  because: fractions of a cent add up
  kinds: none
- one till: Only the counter reads the prices.
  protects: TICKET_PRICES in till.py
  chokepoint: sell_ticket in counter.py
  because: the counter adds the tax
  kinds: none

## entrances
- buy a ticket: A visitor buys a ticket.
  handler: sell_ticket in counter.py
""",
    "kiosk/__init__.py": "",
    "kiosk/pytest.ini": "[pytest]\npythonpath = ..\n",
    "kiosk/till.py": 'TICKET_PRICES = {"day": 250}\n',
    "kiosk/counter.py": "from kiosk.till import TICKET_PRICES\n\n\n"
    "def sell_ticket(kind):\n    return TICKET_PRICES[kind]\n",
    "kiosk/tests/test_till.py": "from kiosk.till import TICKET_PRICES\n\n\n"
    "def test_prices_are_whole():\n"
    "    assert all(type(price) is int for price in TICKET_PRICES.values())\n",
}


def furnish(box: Sandbox, seed: int, records: int = RECORDS) -> dict[str, str]:
    """Returns names of things in the project, for commands to ask about."""
    for remote in git(box.root, "remote").split():  # So that the base is the latest commit.
        git(box.root, "remote", "remove", remote)
    write_lexicon(box, seed)
    rule, symbol = read_rules(box.root)[box.corpus.rule], some_function(box)
    # About a file that the bench never edits, where the hook would rightly recall them.
    write_journal(box.root, [rule.path], seed, records // PER_FILE)
    commit = git(box.root, "rev-parse", "HEAD").strip()
    write(box, {path: text.replace("{commit}", commit) for path, text in _FILES.items()})
    box.environment["VIRTUAL_ENV"] = sys.prefix  # Has pytest.
    box.set_up(COHERENCE, "hooks", "install", "--host", "claude")
    git(box.root, "add", *_FILES, ".claude")
    git(box.root, "commit", "-qm", "Use every feature")
    box.go_cold()
    box.set_up(COHERENCE, "hooks", "install", "--host", "claude")  # Makes it the user's own again.
    concept = json.loads((box.root / "lexicon.json").read_text())["concepts"][0]["name"]
    names = {"file": rule.path, "hub": box.corpus.hub, "rule": rule.name, "symbol": symbol}
    return names | {"concept": concept, "word": RARE}


def write(box: Sandbox, files: dict[str, str]) -> None:
    for path, text in files.items():
        (box.root / path).parent.mkdir(parents=True, exist_ok=True)
        (box.root / path).write_text(text)


def tidy(box: Sandbox) -> None:
    """Takes back what was not committed."""
    git(box.root, "restore", ".")
    git(box.root, "clean", "-qfd")
