"""What `spec --check` and `query practice` make of a practice file."""

import re
from hashlib import sha256

import pytest
from support.shop import copy_shop

from coherence.practices.load import shipped

WHEN = "command git push | edit db/**/*.sql adding DROP"


def test_a_practice_is_read_with_the_version_of_the_format(app):
    lines = [
        "when command git push",
        "when edit db/**/*.sql adding DROP",
        "step run the rehearsal leaves its log",
        "step tell the team",
        f"pitfall a release once lost a table ({app.commit})",
    ]

    practice = app.practice()

    assert practice["id"] == "./release"
    assert practice["version"] == sha256("\n".join(lines).encode()).hexdigest()[:8]
    assert practice["steps"] == [
        {"text": "run the rehearsal", "leaves": "its log"},
        {"text": "tell the team", "leaves": ""},
    ]
    assert "./release: candidate" in app.cli("spec", "--check").stdout
    assert app.problems() == []


@pytest.mark.parametrize(
    "retype",
    [
        pytest.param(lambda t: "\ufeff" + t.replace("\n", " \r\n"), id="windows"),
        pytest.param(lambda t: t.replace("  ", "\t").replace("the team", "the  team"), id="tabs"),
        pytest.param(lambda t: t.replace("step:", "Step:").replace("edit", "Edit"), id="capitals"),
        pytest.param(lambda t: t.replace("    leaves", "  leaves").rstrip(), id="flat"),
        pytest.param(lambda t: t.replace("  step:", "\n  - **step:**"), id="markdown"),
        pytest.param(lambda t: t.replace(WHEN, f"`{WHEN}`"), id="one-code-span"),
        pytest.param(
            lambda t: t.replace(WHEN, "command `git push`|edit `./db/**/*.sql` adding `DROP`"),
            id="code-spans",
        ),
    ],
)
def test_how_it_was_typed_makes_no_difference(app, retype):
    clean = app.practice()

    app.change(app.text, retype(app.text))

    assert app.practice() == clean
    assert app.problems() == []


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("- release", "# Practices\n- release", 1, "Unexpected heading"),
        ("- release", "Our ways.\n- release", 1, "not part of"),
        ("tell the team", "tell\n    the team", 6, "do not wrap"),
        (f"  when: {WHEN}\n", "", 1, "no `when:`"),
        ("  because: a release cannot be undone\n", "", 1, "no `because:`"),
        ("  because", "  when: explicit\n  because", 7, "already set on line 2"),
        ("step: tell", "stpe: tell", 5, "Unknown key"),
        ("step: tell the team", "leaves: more", 5, "already has `leaves:` on line 4"),
        ("  step: run", "  leaves: x\n  step: run", 3, "before any step"),
        ("command git", "comand git", 2, "is not a trigger"),
        ("command git push", "command", 2, "wrong form"),
        ("command git push", "command make && git push", 2, "more than one command"),
        ("push | edit", "push, edit", 2, "two triggers together"),
        ("db/**", "../db/**", 2, "leaves the project"),
        ("db/**", "sql/**", 2, "matches no file"),
        (" DROP", "", 2, "Nothing follows"),
        ("  because", "  pitfall: it broke in 2024123\n  because", 7, "cites nothing"),
        ("  because", "  learned: df-0a1b2c3d\n  because", 7, "df-0a1b2c3d"),
        ("  because", "  learned: 0123abc9876\n  because", 7, "0123abc9876"),
        ("  because", "  invariants: one door\n  because", 7, "No invariant is named"),
        ("  because", "  hold: perhaps\n  because", 7, "`hold:` cannot be"),
        (WHEN, "explicit\n  hold: yes", 3, "act to hold"),
        ("  because", "  reach: kernel\n  because", 7, "that Coherence ships"),
        pytest.param("tell the team", "tell " * 1600, 1, "too long", id="long"),
    ],
)
def test_each_fault_is_one_problem_at_its_line(app, old, new, line, message):
    app.change(old, new)

    (problem,) = app.json("spec")["problems"]

    assert (problem["file"], problem["line"]) == ("App.practice.md", line)
    assert message in problem["message"]
    assert problem["fix"]


def test_a_problem_fails_the_check_and_costs_only_its_own_key(app):
    app.change("command git", "comand git")

    done = app.cli("spec", "--check")

    assert done.returncode == 1
    assert "App.practice.md:2: " in done.stdout
    assert app.practice()["triggers"] == ["edit db/**/*.sql adding DROP"]


def test_a_practice_must_say_where_it_was_learned(app):
    pitfall = f"pitfall: a release once lost a table ({app.commit})"
    app.change(f"  {pitfall}\n", "")
    assert [message for _, _, message in app.problems()] == [
        "«release» does not say where it was learned."
    ]

    defect = app.record("defect", "a table was defaced", "--evidence", "it is empty")
    app.change(pitfall, f"learned: {defect}, when a table was defaced")
    assert app.problems() == []


@pytest.mark.parametrize("name", ["Other.practice.md", "App.Practice.md", "db/App.practice.md"])
def test_a_practice_file_must_sit_beside_its_spec(app, name):
    app.project.write({"App.practice.md": None, name: app.text})

    assert [(file, line) for file, line, _ in app.problems()] == [(name, 1)]


def test_a_shallow_clone_cannot_tell_that_a_commit_is_missing(app, tmp_path):
    app.project.commit()
    app.project.git("clone", "-q", "--depth=1", app.project.root.as_uri(), str(tmp_path / "clone"))

    assert app.cli("spec", "--check", str(tmp_path / "clone")).returncode == 0


def test_a_placeholder_inside_a_step_is_text(app):
    app.change("tell the team", "<channel> hears of release <tag>")

    assert app.practice()["steps"][1]["text"] == "<channel> hears of release <tag>"


def test_a_scaffolded_practice_is_a_draft_and_keeps_the_files_bytes(app):
    before = app.text.replace("\n", "\r\n").rstrip().encode()
    app.project.write({"App.practice.md": before})
    arguments = "scaffold", "practice", ".", "back up", "Data is saved.", "--when", "command psql"

    assert "App.practice.md:8" in app.cli(*arguments, "--write").stdout

    after = (app.project.root / "App.practice.md").read_bytes()
    assert after.startswith(before + b"\r\n- back up: Data is saved.\r\n  when: command psql\r\n")
    assert app.problems() == []
    assert [value["line"] for value in app.json("spec")["unfilled"]] == [10, 11, 12, 13]
    assert app.json("query", "practice", "back up")["state"] == "draft"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((".", "release", "Again."), "is taken"),
        (("db", "x", "Y."), "has no spec"),
        ((".", "a: b", "Y."), "colon"),
        ((".", "x", "Y.", "--when", "git push"), "is not a trigger"),
    ],
)
def test_scaffold_refuses_bad_input_and_writes_nothing(app, arguments, message):
    done = app.cli("scaffold", "practice", *arguments, "--write")

    assert (done.returncode, message in done.stderr) == (2, True)
    assert app.project.read("App.practice.md") == app.text


def test_a_name_that_two_practices_share_needs_its_folder(app):
    app.project.write({"db/Db.spec.md": "# Db\n\nData.\n", "db/Db.practice.md": app.text})

    assert "./release, db/release" in app.cli("query", "practice", "release").stderr
    assert app.json("query", "practice", "db/release")["file"] == "db/Db.practice.md"


def test_shipped_practices_are_sound_and_name_only_commands_that_exist(project):
    practices, outline = shipped()
    text = " ".join(step.text for practice in practices for step in practice.steps)
    commands = set(re.findall(r"coherence((?: [a-z]+)+)", text))

    assert (outline.problems, outline.unfilled) == ([], [])
    assert not any(practice.hold for practice in practices)
    assert " scaffold practice" in commands
    assert [c for c in commands if project.cli(*c.split(), "--help").returncode] == []


def test_the_shops_practice_has_no_problems(tmp_path):
    done = copy_shop(tmp_path / "shop").cli("spec", "--check")

    assert done.returncode == 0, done.stdout
    assert "api/change the payment path: candidate" in done.stdout
