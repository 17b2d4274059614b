import json

import pytest

from coherence.memory.skills import all_skills, find_skill
from coherence.model.problems import InputError

REVIEW = "---\nname: review\ndescription: >\n  Reviews\n  a change\n---\nReview $ARGUMENTS.\n"
LESSONS = """\
{"lesson": "Store times in UTC"}

{"claim": "Rows are cached", "files": ["./app/store.py"], "status": "accepted"}
{"text": "A wrong one", "status": "rejected"}
{"lesson": "Store times in UTC"}
"""
PREFERENCES = r'{"style": {"tabs": true}, "notes": ["Kort\u0000"]}'
FOLDER = {
    ".codehere/AGENTS.md": "# Shop\nPrices are in cents.\n",
    ".codehere/memory/working/session.md": "Refunds are half done\n",
    ".codehere/memory/semantic/lessons.jsonl": LESSONS,
    ".codehere/memory/personal/preferences.json": PREFERENCES,
    ".codehere/memory/episodic/log.jsonl": "{}\n",
    ".codehere/skills/review/SKILL.md": REVIEW,
    ".codehere/skills/review/checks/list.md": "One\n",
    ".codehere/protocols/permissions.md": "Never force-push.\n",
}


def shown(project, part):
    return json.loads(project.cli("memory", "show", part, "--json").stdout)


@pytest.mark.parametrize("start, end", [("", "\n"), ("\ufeff", " \r\n")])
def test_a_folder_is_brought_in_once(project, start, end):
    project.write({p: (start + t.replace("\n", end)).encode() for p, t in FOLDER.items()}).commit()

    dry = project.cli("memory", "import", "--dry-run").stdout
    assert project.git("status", "--porcelain", "--ignored") == ""
    assert shown(project, "preferences")["preferences"] == []
    done = project.cli("memory", "import").stdout

    assert done == dry.replace("Would import", "Imported")
    assert "Needs restating: .codehere/protocols/permissions.md." in done
    assert "Not imported: .codehere/memory/episodic/log.jsonl." in done
    assert project.read("AGENTS.md").endswith("\nPrices are in cents.\n")
    assert shown(project, "handover")["note"]["text"] == "Refunds are half done"
    assert shown(project, "preferences")["preferences"] == ["style.tabs: true", "notes: Kort"]
    lessons = shown(project, "lessons")["lessons"]
    assert [(each["text"], each.get("about")) for each in lessons] == [
        ("Rows are cached", ["app/store.py"]),
        ("Store times in UTC", None),
    ]
    assert find_skill(project.root, "review").applied_to("the cart") == "Review the cart."
    assert project.read(".agents/skills/review/checks/list.md").strip("\ufeff \n") == "One"

    project.cli("retract", lessons[0]["id"], "--because", "no longer")
    project.write({"AGENTS.md": project.read("AGENTS.md").replace("cents", "mills")}).commit()
    assert project.cli("memory", "import").stdout.startswith("Nothing new to import.")
    assert project.git("status", "--porcelain") == ""


def test_the_older_files_are_read_and_nothing_is_overwritten(project):
    prompts = "# Prompts\n\n## Fix: a bug\nFix it.\n```\n## not a heading\n```\n## Review\nOld.\n"
    project.write({".codehere/CONTEXT.md": "In cents.", ".codehere/HANDOVER.md": "Theirs"})
    project.write({".codehere/PROMPTS.md": prompts, "AGENTS.md": b"Mine.\r\n"})
    project.write({".agents/skills/review/SKILL.md": REVIEW}).cli("memory", "handover", "Mine")

    report = json.loads(project.cli("memory", "import", "--json").stdout)

    assert [each["what"] for each in report["skipped"]] == ["the handover note", "the skill review"]
    assert (project.root / "AGENTS.md").read_bytes() == (
        b"Mine.\r\n\r\n<!-- Imported from .codehere -->\r\nIn cents.\r\n"
    )
    assert shown(project, "handover")["note"]["text"] == "Mine"
    assert [(s.name, s.description, s.template) for s in all_skills(project.root)] == [
        ("fix-a-bug", "Fix: a bug", "Fix it.\n```\n## not a heading\n```"),
        ("review", "Reviews a change", "Review $ARGUMENTS."),
    ]


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        (
            "memory/semantic/lessons.jsonl",
            LESSONS + '{"lesson": "cut',
            "lessons.jsonl:6 is not JSON",
        ),
        ("memory/semantic/lessons.jsonl", '{"id": 4}', "lessons.jsonl:1 has no lesson"),
        ("memory/personal/preferences.json", "{", "preferences.json is not JSON"),
        ("memory/working/session.md", "café".encode("cp1252"), "session.md is not UTF-8"),
        ("skills/review/SKILL.md", "---\nname: [\n---\nx", "SKILL.md: the front matter"),
        ("AGENTS.md", "ghp_" + "Zq4Lm8Xc1Vt6Bn3Kw9Rd2Hs7Jf5Gp0YaEuTi", "AGENTS.md holds a secret"),
    ],
)
def test_a_fault_is_named_and_nothing_is_imported(project, path, content, cause):
    done = project.write(FOLDER | {f".codehere/{path}": content}).commit().cli("memory", "import")

    assert (done.returncode, project.git("status", "--porcelain", "--ignored")) == (2, "")
    assert cause in done.stderr


def test_a_skill_is_found_by_name_and_the_projects_hides_the_persons(project, home):
    own = f"{home}/.config/coherence/skills"
    project.write({f"{own}/review/SKILL.md": "Mine.", f"{own}/tidy/skill.md": "Tidy up."})
    project.write({".claude/skills/review/SKILL.md": REVIEW})

    assert find_skill(project.root, "Review").description == "Reviews a change"
    assert find_skill(project.root, "tidy").applied_to("app/") == "Tidy up.\n\napp/"
    with pytest.raises(InputError, match="Did you mean «review»"):
        find_skill(project.root, "reveiw")
