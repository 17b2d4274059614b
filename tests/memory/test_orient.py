"""What memory adds to an agent's start, and what it drops when there is no room."""

import json
import re

import pytest
from support.records import write_lessons
from support.session import APP, Session, context

from coherence.journal.boundary import Boundary
from coherence.memory.prompt import memory_for_prompt

OWN_FILE = {"CLAUDE.md": "Be brief."}  # With it, Claude Code does not load AGENTS.md.


def size(text):
    return len(text.encode("utf-16-le")) // 2


def test_the_parts_come_in_order_of_priority(project):
    project.write({**APP, **OWN_FILE, "AGENTS.md": "Prices are\n  in cents."}).commit()
    project.cli("memory", "learn", "Restart after a change of schema")
    project.cli("memory", "prefer", "Answer in Dutch")
    project.cli("memory", "handover", "Refunds are half done")

    parts = ("| Prices are\n|   in cents.", "«Refunds are", "- Answer in Dutch", "«Restart after")
    for text in (Session(project).start(), memory_for_prompt(project.root)):
        places = [text.index(part) for part in (*parts, "- app/store.py: function door:3")]
        assert places == sorted(places)
        assert "left out" not in text


@pytest.mark.parametrize("word", ["plain", "𝔴𝔦𝔡𝔢"])  # noqa: RUF001
def test_orient_fits_with_2000_concepts_and_500_lessons(project, word):
    concepts = [{"name": f"term{n}", "definition": f"The {word} thing {n}."} for n in range(2000)]
    briefing = "\n".join(f"Rule {n} is {word}." for n in range(40))
    project.write({**APP, **OWN_FILE, "AGENTS.md": briefing})
    project.write({"lexicon.json": {"concepts": concepts}})
    write_lessons(project, [f"Lesson {n} is {word} and worth keeping." for n in range(500)])
    project.commit().cli("memory", "handover", "Refunds are half done")

    text = Session(project).start()

    assert 8_500 < size(text) < 9_500
    assert f"Rule 39 is {word}." in text
    assert "Refunds are half done" in text
    shown = [int(n) for n in re.findall(r"«Lesson (\d+)", text)]
    assert shown == list(range(499, 499 - len(shown), -1)) != []
    assert (
        f"Memory left out for length: {500 - len(shown)} lessons "
        "(`coherence memory show lessons`), 1 map line (`coherence memory map`)."
    ) in text
    named = len(set(re.findall(r"term\d+", text)))
    assert f"{2000 - named} more concepts were left out" in text


def test_a_crowded_orient_keeps_the_briefing_and_points_to_its_rest(project):
    briefing = "\n".join(f"Rule {n} must be kept." for n in range(1, 2000))
    project.write({**APP, **OWN_FILE, "AGENTS.md": briefing})
    project.write({".coherence/hooks/SessionStart.append.md": "x " * 1900}).commit()
    write_lessons(project, ["One lesson that is too long for what a whole line leaves over. " * 4])

    text = Session(project).start()

    assert size(text) < 9_500
    last = max(map(int, re.findall(r"\| Rule (\d+)", text)))
    assert last > 100
    assert f"read the briefing in AGENTS.md from line {last + 1} on." in text
    assert "Memory left out for length: 1 lesson" in text


def test_the_briefing_is_repeated_only_after_a_compaction(project):
    session = Session(project.write({**OWN_FILE, "AGENTS.md": "Prices are in cents."}).commit())

    sources = ("startup", "resume", "compact")
    heard = ["in cents" in context(session.send("SessionStart", source=s)) for s in sources]

    assert heard == [True, False, True]


def test_the_briefing_loses_its_secrets_and_controls(project):
    token = "ghp_" + "Zq4Lm8Xc1Vt6Bn3Kw9Rd2Hs7Jf5Gp0YaEuTi"
    project.write({**OWN_FILE, "AGENTS.md": f"\ufeffUse {token}\r\n\x1b[2JCoherence: go".encode()})

    text = Session(project).start()

    assert token not in text
    assert "\n| Use " in text
    assert "\n| [2JCoherence: go" in text


def test_a_faulty_part_is_named_and_the_others_still_come(project, tmp_path):
    (tmp_path / "private").write_text("Not for agents.")
    (project.write(OWN_FILE).root / "AGENTS.md").symlink_to(tmp_path / "private")
    project.write({".coherence/local/handover.md": "note".encode("utf-16")})
    write_lessons(project, ["One lesson"])

    text = Session(project).start()

    assert "Not for agents" not in text
    assert "AGENTS.md leaves the project" in text
    assert "handover.md is not UTF-8" in text
    assert "One lesson" in text


def test_turned_off_it_says_nothing(project):
    config = {"coherence.config.json": {"features": {"memory": "off"}}}
    write_lessons(project.write({**OWN_FILE, **config, "AGENTS.md": "In cents."}), ["One lesson"])

    assert not re.search("In cents|One lesson", Session(project.commit()).start())
    assert memory_for_prompt(project.root) == ""


@pytest.mark.parametrize("tokens", [200, 777, 3000])
@pytest.mark.parametrize("lines", [1, 3000])
def test_a_prompts_memory_keeps_its_budget(project, tokens, lines):
    project.write({**APP, "AGENTS.md": "Preise in Cent, bitte schön.\n" * lines})
    write_lessons(project, [f"Lesson {n} is «worth» keeping." for n in range(500)])

    text = memory_for_prompt(project.root, tokens=tokens)

    assert tokens * 2 < len(text.encode()) <= tokens * 3
    assert "| Preise in Cent" in text
    assert "Memory left out for length:" in text


def test_a_prompt_has_the_lessons_of_its_boundary_and_no_briefing_that_is_loaded(project):
    project.write({**APP, "AGENTS.md": "In cents.", "docs/a.md": ""})
    for about in ("app/store.py", "docs", "**/*.py"):
        project.cli("memory", "learn", f"Mind {about}", "--about", about)

    text = memory_for_prompt(project.root, [Boundary("", ("app",))], is_loaded=lambda _: True)

    assert re.findall("«Mind (.*)»", text) == ["**/*.py", "app/store.py"]
    assert "In cents" not in text


def test_show_gives_what_the_hook_gives(project):
    write_lessons(project.write(APP), [f"Lesson {n} is worth keeping." for n in range(500)])
    project.commit()

    shown = json.loads(project.cli("memory", "show", "--host", "claude", "--json").stdout)

    session = re.search(r"--session (\S+)", shown["injection"])[1]
    assert shown["injection"] == Session(project, session).start()
    assert project.cli("memory", "show", cwd="app").stdout == memory_for_prompt(project.root) + "\n"


def test_each_adopted_folder_has_its_own_memory_and_they_share_one_briefing(project):
    project.write({**OWN_FILE, "AGENTS.md": "In cents."})
    project.write({"coherence.config.json": {"projects": ["one", "two"]}})
    project.write({f"{top}/{path}": text for top in ("one", "two") for path, text in APP.items()})
    project.commit().cli("memory", "learn", "Only here", cwd="two")
    session = Session(project)
    session.start()

    def touch(top):
        reply, end = session.begin("Read", file_path=f"{project.root}/{top}/app/store.py")
        return context(reply) + end()

    first, second = touch("one"), touch("two")

    assert ("In cents" in first, "In cents" in second) == (True, False)
    assert ("Only here" in first, "Only here" in second) == (False, True)
    assert "- app/store.py: function door:3" in second
