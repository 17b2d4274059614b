import pytest
from support.verdicts import cases, verdict

from coherence.guard import repository
from coherence.guard.judge import FAMILIES
from coherence.workspace.git import git


def test_each_command_meets_its_rule(shop):
    found = {line: (verdict(shop, line), expected) for line, expected in cases("commands.txt")}

    assert {line: pair for line, pair in found.items() if pair[0] != pair[1]} == {}


def test_each_rule_has_a_case():
    ids = {rule.id for rules in FAMILIES.values() for rule in rules}
    elsewhere = {"secret.written", "call.too-large"}

    assert ids - {expected for _, expected in cases("commands.txt")} == elsewhere


@pytest.mark.full
def test_a_command_behind_a_megabyte_of_others_is_judged(shop):
    for filler in ("echo a; ", "x=$(a | b) && ", "rm -f a.txt\n", "# note\n"):
        assert verdict(shop, filler * (1_000_000 // len(filler)) + "rm -rf src") == "files.delete"


def test_a_megabyte_of_operands_is_judged(shop):
    names = " ".join(f"file-{n}" for n in range(90_000))

    assert verdict(shop, f"rm -f {names} notes.txt") == "files.delete"
    assert verdict(shop, f"git checkout -- {names} src") == "git.checkout"


def test_many_paths_cost_few_questions_to_git_and_keep_their_verdicts(shop, monkeypatch):
    asked = []
    monkeypatch.setattr(repository, "git", lambda *a, **k: asked.append(a) or git(*a, **k))
    line = "".join(f"rm -rf d{n}/*; git checkout -- 'f{n}*';" for n in range(300))
    assert verdict(shop, line) == "allow" and len(asked) < 30

    lasts = (
        "rm notes.txt",
        "git restore 'src/*.py'",
        "git checkout main src/app.py",
        "git branch -D merged-work",
        "rm -r docs",
        "git restore src",
        "rm -r node_modules/a",
        "rm README.md",
    )
    for last in lasts:
        assert verdict(shop, line + last) == verdict(shop, last)


def test_the_commands_written_blind_get_their_verdicts(shop):
    found = [(line, verdict(shop, line), expected) for line, expected in cases("blind.txt")]

    assert [each for each in found if (each[1] == "allow") != (each[2] == "allow")] == []
