"""Coherence checks its own specs, lexicon and practices, from a home that has never seen them.

The tests that invariants name are not run here, since the suite runs each of them anyway.
"""

import json
import re

import pytest
from support import layers
from support.layers import CHECKOUT
from support.project import Project, daemons

from coherence.journal.store import read_history
from coherence.oracles.discovery import read_suite


@pytest.fixture
def checkout(home):
    def records():
        return {p: p.stat().st_mtime_ns for p in (CHECKOUT / ".coherence").rglob("*")}

    before = records()
    yield Project(CHECKOUT, init=False)
    assert records() == before
    assert daemons(home) == []


def test_each_package_is_bound_to_its_layer():
    placed = layers.table().keys()
    assert placed == layers.on_disk(), (
        "Give each package one row in the table of docs/architecture.md, below all that import "
        "it. Then run `make layers`."
    )
    stale = [
        str(file.relative_to(CHECKOUT))
        for file, text in layers.specs().items()
        if not file.exists() or file.read_text() != text
    ]
    assert not stale, "The table in docs/architecture.md has changed. Run `make layers`."


def test_the_layers_and_chokepoints_hold_and_can_fail(checkout):
    # A clone may lack the default branch. Weakenings are for a review against that branch.
    options = "--no-record", "--no-server", "--form", "chokepoint", "--base", "HEAD"
    done = checkout.cli("run", *options, "--json")
    assert done.stdout, done.stderr
    entries = json.loads(done.stdout)["invariants"]

    amiss = [e for e in entries if e["verdict"] != "pass" or e["refutation"] == "missing"]
    assert not amiss, checkout.cli("run", *options).stdout
    assert {entry["form"] for entry in entries} == {"chokepoint", "boundary"}


def test_each_promise_has_its_test_and_a_current_refutation(checkout):
    done = checkout.cli("spec", "--json")
    assert done.returncode == 0, checkout.cli("spec", "--check").stdout
    oracles = [each for each in json.loads(done.stdout)["invariants"] if each["via"]]
    suite = read_suite(CHECKOUT)

    homes = {each["via"]: list(suite.locate(each["via"]).defined) for each in oracles}
    assert homes and not {via: files for via, files in homes.items() if len(files) != 1}
    owing = {each["name"]: each["lacks"] for each in oracles if each["state"] != "invariant"}
    assert not owing, (
        "After changing one of their tests, run `make refute` and commit .coherence/. "
        "A new one needs `coherence refute NAME --patch FILE`."
    )
    assert all(record.patch for record in read_history(CHECKOUT).refutations.values())


def test_no_rejected_name_is_used(checkout):
    done = checkout.cli("lexicon", "--check")

    assert done.returncode == 0, done.stdout + done.stderr


def test_the_records_hold_no_path_of_a_machine():
    records = "".join(path.read_text() for path in (CHECKOUT / ".coherence").glob("*/*.jsonl"))

    assert records
    assert not re.findall(r"(?<![\w.])/(?:tmp|home|Users|root|work|var|private)/[\w./-]*", records)
