"""`track`, `untrack`, `artifacts`, `status` and `wrote`, and the lists that they rest on."""

import json

import pytest
from support.freshness import PLAN, REVISED, Actor
from support.project import BIN
from support.wiring import install_hooks, write_script

from coherence.freshness.policy import Policy, Tracking, load_policy
from coherence.freshness.tracking import set_tracking
from coherence.workspace.config import Config, load_config
from coherence.workspace.snapshots import version_of

NONE, TRACKED, STRICT = Tracking
CONFIG = "coherence.config.json"


def policy_of(project):
    return load_policy(project.root, load_config(project.root)[0])


def test_the_defaults_hold_in_any_folder_and_case():
    tracked = (
        "CLAUDE.md web/AGENTS.md gemini.md DECISIONS.md PLAN.md a/b/task.md Spec.MD ops/runbook.md "
        "docs/specs/a.txt web/docs/plans/x/y.md Docs/Brainstorms/z.md .claude/skills/a/run.sh "
        "skills/b/SKILL.md .claude/commands/go.md Shop.spec.md a/B.practice.md lexicon.json"
    )
    others = "README.md myplan.md plan.md.bak docs/guide.md src/commands/go.py app.spec.ts"
    policy = Policy(Config())

    assert [path for path in f"{tracked} {others}".split() if policy.of(path)] == tracked.split()


@pytest.mark.parametrize(
    ("steps", "path", "expected"),
    [
        ([("plan.md", NONE)], "plan.md", NONE),
        ([("plan.md", NONE), ("plan.md", TRACKED)], "plan.md", TRACKED),
        ([("plan.md", NONE), ("plan.md", NONE)], "plan.md", NONE),
        ([("rfc", STRICT)], "RFC/a/b.txt", STRICT),
        ([("rfc", STRICT), ("rfc", NONE)], "rfc/a.txt", NONE),
        ([("rfc", STRICT), ("rfc/a.txt", NONE)], "rfc/a.txt", NONE),
        ([("rfc", STRICT), ("rfc/a.txt", TRACKED)], "rfc/a.txt", TRACKED),
        ([("rfc", STRICT), ("rfc", TRACKED)], "rfc/a.txt", TRACKED),
        ([("docs/**", NONE), ("docs/plans/a.md", STRICT)], "docs/plans/a.md", STRICT),
        ([("docs/**", NONE), ("docs/plans/a.md", STRICT)], "docs/plans/b.md", NONE),
        ([("docs", TRACKED), ("docs", NONE)], "docs/plans/a.md", NONE),
    ],
)
def test_the_last_command_decides(plans, steps, path, expected):
    for entry, goal in steps:
        set_tracking(plans.root, [entry], goal)

    assert policy_of(plans)[0].of(path) is expected


def test_track_takes_paths_from_a_subfolder_and_keeps_the_config_as_it_was(plans):
    before = b'\xef\xbb\xbf{\r\n\t"name":   "shop"\r\n}\r\n'
    plans.write({CONFIG: before, "src/[id]/a.txt": "", "src/i/a.txt": ""})

    done = plans.cli("track", "--strict", "[id]/a.txt", cwd="src")
    plans.cli("track", "src/[id]/a.txt")

    policy = policy_of(plans)[0]
    assert "(1 file now, 1 strict)" in done.stdout
    assert (policy.of("src/[id]/a.txt"), policy.of("src/i/a.txt")) == (STRICT, NONE)
    assert (plans.root / CONFIG).read_bytes().startswith(before[:-5] + b",\r\n\t")


@pytest.mark.parametrize(
    ("config", "path"), [("{}", "../outside.md"), ("{", "plan.md"), ("{}", "")]
)
def test_bad_input_changes_nothing(plans, config, path):
    done = plans.write({CONFIG: config}).cli("untrack", path)

    assert (done.returncode, plans.read(CONFIG)) == (2, config)


def test_the_peers_lists_are_read_and_the_config_overrules_them(plans):
    plans.write(
        {
            ".coherence/tracked.yaml": b'\xef\xbb\xbf- "rfc/**/*.md" \r\n-\t2024\r\n- no\r\n-\r\n',
            ".coherence/ignored.yaml": "# Ours\n[task.md, plan.md]",
            ".coherence/strict_mode.yaml": "---\n- rfc/*.md\n- untracked.txt\n".encode("utf-16"),
            CONFIG: {"artifacts": {"track": ["plan.md"]}},
        }
    )
    expected = {"rfc/a/b.md": TRACKED, "rfc/a.md": STRICT, "2024/x": TRACKED, "no": TRACKED}
    expected |= {"task.md": NONE, "plan.md": TRACKED, "untracked.txt": NONE}

    policy, problems = policy_of(plans)

    assert ({path: policy.of(path) for path in expected}, problems) == (expected, [])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("- a.md\n- **/b.md\n", "tracked.yaml:2: Not valid YAML"),
        ("paths:\n  - a.md\n", "tracked.yaml:1: This is not a list"),
        ("- a.md\n- {b: c}\n", "tracked.yaml:2: This entry is not a glob"),
        ("- ../a.md\n", "names nothing within the project"),
    ],
)
def test_a_faulty_list_is_reported(plans, actor, text, said):
    plans.write({".coherence/tracked.yaml": text})

    assert said in actor("session-a").start()
    assert policy_of(plans)[0].of("plan.md")


def test_status_gives_version_writer_and_who_is_stale(a, b, project):
    b.edit("plan.md", "sqlite", "postgres")
    version = version_of(REVISED.encode())

    line = f"plan.md: {version[:8]}, written by session session-b; stale: session-a"
    assert line in project.cli("status", cwd="src").stdout

    project.write({"plan.md": PLAN})
    plan, instructions = json.loads(project.cli("artifacts", "--json").stdout)["artifacts"]
    assert (plan["lastWriter"], instructions["path"]) == (None, "CLAUDE.md")
    assert [(r["id"], r["stale"]) for r in plan["readers"]] == [
        ("session-a", False),
        ("session-b", True),
    ]


def test_wrote_lists_only_real_changes(plans, actor):
    write_script(plans.root / "make", 'echo made > "$1"; echo side > unnamed.txt')
    helper = actor("session-a", "sub-1")
    helper.write("new.txt", "new\n")
    helper.shell("./make made.txt && rm src/app.txt")
    helper.write("CLAUDE.md", "Use tabs.\n")  # As it was.
    helper.shell("touch coherence.config.json")
    helper.write("abandoned.txt", "never\n", abandon=True)
    helper.edit("plan.md", "sqlite", "postgres")
    helper.edit("plan.md", "postgres", "sqlite")
    plans.write({"new.txt": "a person's\n"})

    listed = json.loads(plans.cli("wrote", "session-a", "--json").stdout)["wrote"]
    true = plans.cli("wrote", "sub-1", "../new.txt", "app.txt", cwd="src")
    false = plans.cli("wrote", "sub-1", "made.txt", "plan.md")

    assert [(each["path"], each["deleted"], each["changedSince"]) for each in listed] == [
        ("made.txt", False, False),
        ("new.txt", False, True),
        ("src/app.txt", True, False),
    ]
    assert (true.returncode, false.returncode) == (0, 1)
    assert "plan.md: not changed by sub-1." in false.stdout
    assert plans.cli("wrote", "nobody", "new.txt").returncode == 1


def test_an_agent_that_untracks_or_loosens_has_weakened_the_rules(strict_plans):
    install_hooks(strict_plans).commit()
    a = Actor(strict_plans, "session-a")
    a.start()
    run = lambda words: a.shell(f"{BIN}/coherence {words}").told  # noqa: E731

    assert not run("track --strict src")
    assert "«plan.md» is no longer strict" in run("track --no-strict plan.md")
    assert "«**/task.md» is no longer tracked" in run("untrack '**/task.md'")
    assert a.is_held()
