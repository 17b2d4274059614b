"""What is in order gets no complaint, and a complaint says what happened."""

import json

from support.oracles import oracles
from support.session import APP


def test_a_specs_paragraph_may_speak_of_its_keys(project):
    text = "# App\n\nIts layers are\nthe `depends on:` lines of its parts.\n"

    done = project.write({"App.spec.md": text}).cli("spec", "--json")

    assert json.loads(done.stdout)["problems"] == []


def test_a_run_of_chokepoints_passes_over_tests_but_names_a_bullet_without_a_check(project):
    tested = oracles("test_sum")["App.spec.md"] + "- wish: It is fast.\n"
    project.write(APP | {"app/Sums.spec.md": tested})

    said = project.cli("run", "--no-record", "--no-server", "--form", "chokepoint").stdout

    assert [line for line in said.splitlines() if "app/" in line] == [
        "-        app/wish: no chokepoint to check"
    ]


def test_an_invariant_that_ignore_hides_is_not_called_removed(project):
    project.write({"old/Old.spec.md": oracles("test_sum")["App.spec.md"]}).commit()
    project.write({"coherence.config.json": {"ignore": ["old"]}})

    done = project.cli("run", "--no-record", "--no-server")

    assert done.returncode == 1
    assert "«rule 0» is in a spec that is now ignored" in done.stdout
