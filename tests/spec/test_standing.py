"""What the commands say of a rule that is not simply kept or bypassed."""

import json

from support.rules import spec
from support.session import APP


def test_a_spec_with_a_capitalised_suffix_is_not_passed_over_in_silence(project):
    done = project.write({"App.Spec.md": APP["App.spec.md"]}).cli("spec", "--check")

    assert done.returncode == 1
    assert "App.Spec.md:1: This file is not read as a spec." in done.stdout


def test_a_run_is_not_promised_to_refute_what_it_cannot_check(project):
    project.write({**APP, "App.spec.md": spec(("app.store.rows", "door"), ("gone", "door"))})
    assert project.cli("run", "--status").returncode == 0
    project.cli("run", "--no-server")

    said = project.cli("spec", "--check").stdout

    assert "`kinds:` is what the guarded code does: `none`, or some of read, " in said
    assert said.splitlines()[1:3] == [
        "  rule 0: requirement; «app.store.rows» names no code; lacks refutation, kinds",
        "  rule 1: requirement; its last check could not run; lacks refutation, kinds",
    ]
    assert project.cli("run", "--status").returncode == 1


def test_a_member_needs_no_file(project):
    store = "class Store:\n    rows = {}\n\nclass Other:\n    rows = {}\n\nOther.rows\nStore.rows\n"
    project.write({"App.spec.md": spec(("Store.rows", "Store")), "store.py": store})

    (entry,) = json.loads(project.cli("run", "--json", "--no-server").stdout)["invariants"]

    assert [site["line"] for site in entry["bypasses"]] == [8]


def test_a_re_export_in_the_chokepoint_is_called_one(project):
    files = {"App.spec.md": spec(("rows", "api.py")), "app/api.py": "from app.store import *\n"}
    project.write({**APP, **files, "app/store.py": "rows = {}\n"})

    assert project.cli("run", "--no-server").stdout.splitlines()[1:5] == [
        "  app/api.py:1: module top level re-exports rows",
        "      from app.store import *",
        "  Why: the door checks",
        "  Fix: leave it out of the re-export, or escalate to a person.",
    ]


def test_a_run_of_unfilled_bullets_says_what_they_need(project):
    done = project.write({"App.spec.md": spec(("<thing>", "<door>"))}).cli("run", "--no-server")

    assert done.stdout.splitlines()[-1].startswith(
        "Nothing was checked. A bullet needs `protects:`"
    )


def test_doctor_reports_an_invariant_that_was_deleted(project):
    project.write({**APP, "App.spec.md": spec(("rows", "door", "kinds: none"))}).cli("run")

    checks = json.loads(project.write({"App.spec.md": spec()}).cli("doctor", "--json").stdout)

    (gone,) = [check for check in checks["checks"] if "now it is gone" in check["message"]]
    assert gone["status"] == "dead"
