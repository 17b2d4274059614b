import json

import pytest

RULE = """\
## invariants
- door: One way in.
  protects: rows
  chokepoint: load
  kinds: none
"""


def run_record(at="2026-01-02T00:00:00.000Z", names=("door",), **fields):
    entry = {
        "component": ".",
        "form": "chokepoint",
        "verdict": "pass",
        "refutation": "automatic",
        "bypasses": [],
        "testReferences": 0,
        "files": [],
        "latency": 1,
        "reason": "",
        "state": "invariant",
        "enforces": ["chokepoint load"],
    }
    return (
        json.dumps({"at": at, "invariants": [entry | fields | {"name": n} for n in names]}) + "\n"
    )


def decision(chose, at="2026-01-03T00:00:00.000Z", over="none"):
    stamp = {"id": "d-1", "at": at, "session": "s", "agent": "a", "commit": None, "dirty": False}
    return json.dumps(stamp | {"kind": "decision", "chose": chose, "over": over, "because": "x"})


def report(project):
    done = project.cli("spec", "--json")
    found = json.loads(done.stdout)
    assert done.returncode == (1 if found["problems"] else 0)
    return found


@pytest.mark.parametrize(
    ("rule", "runs", "state", "lacks"),
    [
        (RULE, "", "requirement", ["refutation"]),
        (RULE, run_record(), "invariant", []),
        (RULE, run_record(verdict="fail"), "structural defect", []),
        (RULE, run_record(refutation="missing"), "requirement", ["refutation"]),
        (RULE + "  over: a\n  via: b\n", run_record(), "requirement", ["refutation"]),
        (RULE.replace("none", "read"), run_record(verdict="fail"), "requirement", ["checklist"]),
        ("## invariants\n- door: Wish.", "", "requirement", ["enforcement", "refutation", "kinds"]),
    ],
    ids=["never-run", "holds", "fails", "unrefuted", "second-form", "unanswered", "bare"],
)
def test_states(project, spec, rule, runs, state, lacks):
    project.write({"Shop.spec.md": spec(rule), ".coherence/runs/s.jsonl": runs})

    (invariant,) = report(project)["invariants"]

    assert (invariant["state"], invariant["lacks"]) == (state, lacks)


@pytest.mark.parametrize(
    ("rule", "journal", "problem"),
    [
        pytest.param("", "", "it is gone", id="deleted"),
        pytest.param(RULE.replace("  kinds: none\n", ""), "", "lacks its kinds", id="demoted"),
        pytest.param(
            RULE.replace("  protects", "- thief: Inserted.\n  protects"),
            "",
            "chokepoint is gone",
            id="keys-stolen",
        ),
        pytest.param(RULE.replace("door", "gate"), "", None, id="renamed"),
        pytest.param("", decision("retire ./door."), None, id="decided"),
        pytest.param("", decision("simplify", over=["keeping ./door"]), None, id="rejected"),
        pytest.param("", decision("retire ./doorbell"), "it is gone", id="other-name"),
        pytest.param("", decision("./door", at="2026-01-01T00:00:00.000Z"), "gone", id="earlier"),
    ],
)
def test_the_floor(project, spec, rule, journal, problem):
    later = run_record(at="2026-01-04T00:00:00.000Z", state="requirement")
    records = {
        ".coherence/runs/s.jsonl": run_record() + later,
        ".coherence/journal/s.jsonl": journal,
    }
    project.write({"Shop.spec.md": spec(rule), **records})

    found = [problem in each["message"] for each in report(project)["problems"]]

    assert found == ([True] if problem else [])


def test_a_sibling_with_the_same_chokepoint_is_not_a_rename(project, spec):
    runs = run_record(names=("door", "twin"))
    project.write({"Shop.spec.md": spec(RULE), ".coherence/runs/s.jsonl": runs})

    assert "«./twin»" in report(project)["problems"][0]["message"]


@pytest.mark.parametrize(
    ("keys", "fix"),
    [
        ("handler: checkout", None),
        ("handler: checkout in api.py", None),
        ("handler: GET in web/[id]/route.ts", None),
        ("handler: deploy.sh", None),
        ("handler: checkout\n  guard: load in api.py", None),
        ("handler: checkout\n  guard: check", None),
        ("handler: GET", "top-level"),
        ("handler: inner", "top-level"),
        ("handler: chekout in api.py", "«checkout»"),
        ("handler: checkout in apy.py", "«api.py»"),
        ("handler: checkout\n  guard: lod", "«load»"),
    ],
)
def test_handlers_and_guards_must_exist(project, spec, keys, fix):
    rule = RULE.replace("load", "load, app/auth.py")
    project.write(
        {
            "app/App.spec.md": spec(f"## entrances\n- pay: pays\n  {keys}\n{rule}"),
            "app/api.py": "def checkout():\n    def inner(): ...\n",
            "app/auth.py": "def check(): ...\n",
            "web/[id]/route.ts": "export function GET() {}\n",
            "deploy.sh": "",
        }
    )

    found = [fix in problem["fix"] for problem in report(project)["problems"]]

    assert found == ([True] if fix else [])


def test_ignore_entries_that_match_nothing(project):
    ignore = ["generated", "app/generated/", "dist", "app/out", "genrated", "lib/generated", "*.js"]
    project.write(
        {
            "coherence.config.json": {"ignore": ignore},
            "app/generated/a.py": "",
            ".gitignore": "dist/\n/app/out/\n",
        }
    )

    problems = report(project)["problems"]

    assert [problem["line"] for problem in problems] == [7, 8, 9]
    assert problems[0]["fix"] == "Did you mean «generated»?"


def test_check_from_a_subfolder_prints_every_problem_with_its_fix(project, spec):
    project.write(
        {
            "coherence.config.json": {"denyBypas": True, "peers": {}},
            ".tools/Tools.spec.md": spec(RULE + "  becuase: \x1b[31mred"),
        }
    )

    done = project.cli("spec", "--check", cwd=".tools")

    assert done.returncode == 1
    assert ".tools/Tools.spec.md:10: Unknown key «becuase».\n  Fix: Did you mean" in done.stdout
    assert "coherence.config.json:2: Unknown key «denyBypas»." in done.stdout
    assert "not acted on by this version: peers\n" in done.stdout
