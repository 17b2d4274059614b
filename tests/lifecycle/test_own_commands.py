"""What an agent does through `coherence`, or by moving code, is reported as what it is."""

import pytest
from support.freshness import Actor
from support.project import BIN
from support.session import APP, Session

from coherence.shell.script import parse


@pytest.mark.parametrize(
    ("line", "file", "is_named"),
    [
        ("coherence scaffold invariant api 'It holds.' --write", "api/Api.spec.md", True),
        ("uv run coherence scaffold practice . a b --write", "App.practice.md", True),
        ("coherence config set denyBypass true", "coherence.config.json", True),
        ("coherence lexicon apply lp-1 --because x", "lexicon.json", True),
        ("coherence lexicon apply lp-1 --because x", "package.json", False),
        ("coherence scaffold invariant api 'It holds.'", "api/Api.spec.md", False),
        ("coherence init --dry-run", "coherence.config.json", False),
        ("coherence run", "App.spec.md", False),
        ("echo coherence init", "App.spec.md", False),
    ],
)
def test_a_command_of_ours_names_what_it_writes(tmp_path, line, file, is_named):
    assert parse(line, str(tmp_path)).names(str(tmp_path / file)) == is_named


def test_a_rule_that_an_agent_scaffolds_is_not_told_as_anothers_change(project):
    agent = Actor(project.write(APP).commit(), "one")
    agent.read("App.spec.md")

    done = agent.shell(f"{BIN}/coherence scaffold invariant . 'It holds.' --name new --write")

    assert "- new: It holds." in project.read("App.spec.md")
    assert "after you last saw it" not in done.told
    assert not agent.write("App.spec.md", APP["App.spec.md"]).denied


def test_a_rule_whose_code_has_moved_says_where_to_agent_and_person(project):
    files = {"app/views/store.py": "", "move.sh": "mv app/store.py app/db.py", "app/views.py": ""}
    agent = Session(project.write(APP | files).commit())
    agent.start()

    assert "Did you mean «app/db.py»? It declares «rows»." in agent.shell("sh move.sh")
    assert "«app/db.py»" in agent.stop()["systemMessage"]
    assert project.cli("diff", "HEAD").stdout.splitlines()[-1].startswith("incomplete")


def test_the_doctor_is_no_reader_of_the_instructions(project):
    project.write({"CLAUDE.md": "Use tabs.\n", "coherence.config.json": {}})
    for session in ("coherence-doctor", "real"):
        Session(project, session).start()
    project.write({"CLAUDE.md": "Use spaces.\n"})

    listed = project.cli("artifacts").stdout
    assert "real" in listed and "doctor" not in listed


def test_a_change_to_the_lexicon_is_listed_in_words(project):
    project.write({"coherence.config.json": {}})
    proposal = project.cli("lexicon", "propose", "declare", "order", "--definition", "A sale.")
    project.cli("lexicon", "apply", proposal.stdout.partition(":")[0], "--because", "support does")

    assert 'lexicon declare "order": support does' in project.cli("status").stdout
    project.cli("lexicon", "baseline")
    project.cli("decide", "Keep cents", "--because", "floats drift")
    listed = project.cli("journal").stdout
    assert 'chose: lexicon declare "order"\n' in listed and "{" not in listed
    assert '"definition":"A sale."' in project.cli("journal", "show", listed.split()[1]).stdout


def test_a_defect_that_was_resolved_is_not_told_as_open(project):
    project.write({"coherence.config.json": {}, "a.txt": ""})
    for what in ("It drops rows", "It is slow"):
        done = project.cli("defect", what, "--evidence", "seen", "--file", "a.txt")
    project.cli("resolved", done.stdout.split()[-1].rstrip("."), "--because", "cached")

    told = Session(project).write("a.txt", "text")

    assert "«It is slow» (resolved)\n" in told and "«It drops rows»\n" in told
