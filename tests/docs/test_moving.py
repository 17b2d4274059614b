"""What the pages on moving from another tool promise, tried on files in that tool's formats."""

import hashlib
import json
import os
import re

import pytest
from support.manual.pages import code_spans
from support.records import line
from support.wiring import system_tools

from coherence import library
from coherence.mcp.tools import TOOLS, UI_TOOLS

POSTHOG = {
    "coherence.config.json": {"language": ["python", "rust"], "plugins": {"quint": "bundled"}},
    "Depot.spec.md": """
        # Depot

        Books parcels.

        ## invariants
        - one door: Rows are reached after a badge check.
          protects: ROWS in ledger.py
          chokepoint: open_ledger
          because: a write could reroute a parcel
          kinds: none

        ## folded
        - tools: scripts
    """,
    "Depot.practice.md": """
        - reprint: A label is proofed first.
          when: command print-labels
          step: print one proof
          pitfall: a clipped barcode shipped (df-0a1b2c3d)
          because: scanners reject it
    """,
    "lexicon.json": {
        "concepts": [{"name": "parcel", "definition": "A box.", "rejected": ["crate"]}]
    },
    "ledger.py": "ROWS = []\n\ndef open_ledger():\n    return ROWS\n",
    "tools/old.py": "crate = 1\n",
}


def hooks_that_run(*commands):
    hooks = [{"type": "command", "command": command} for command in commands]
    return {"hooks": {"Stop": [{"hooks": hooks}]}}


@pytest.mark.full
def test_a_posthog_project_keeps_its_files_and_baseline_and_is_searched_further(project):
    digest = hashlib.sha256(b"tools/old.py\ncrate\ncrate = 1").hexdigest()[:16]
    frozen = "lexicon baseline " + json.dumps({"rejected": {digest: 1}, "unknown": []})
    records = line("defect", "df-0a1b2c3d", what="Clipped", evidence="Seen", files=[])
    records += line("decision", "d-0a1b2c3d", chose=frozen, over=[], because="Old")
    old_hooks = hooks_that_run("npx @posthog/coherence hook Stop", "make tidy")
    project.write(POSTHOG | {".coherence/journal/s.jsonl": records})
    project.write({".claude/settings.json": old_hooks}).commit()

    for command in ("hooks install --host claude", "spec --check", "run", "lexicon --check"):
        done = project.cli(*command.split())
        assert done.returncode == 0, done.stdout + done.stderr

    settings = project.read(".claude/settings.json")
    assert "@posthog" not in settings and "make tidy" in settings
    said = project.cli("spec", "--check").stdout
    assert all(name in said for name in ("plugins", "rust", "folded", "reprint")), said
    project.write({".hidden/a.py": "import ledger\ngetattr(ledger, 'ROWS')\n"})
    assert ".hidden/a.py:2" in project.cli("run").stdout


@pytest.mark.full
def test_agent_coherences_lists_count_and_its_private_files_stay_out_of_git(project):
    its_own = {
        ".gitignore": "*\n",
        "tracked.yaml": '- "rfc/**/*.md"\n',
        "ignored.yaml": "- task.md\n",
        "strict_mode.yaml": "- plan.md\n",
        "state.db": b"SQLite format 3\0",
        "hook.secret": "private",
    }
    project.write(dict.fromkeys(["rfc/a/b.md", "task.md", "plan.md"], "# Text\n"))
    project.write({f".coherence/{name}": content for name, content in its_own.items()}).commit()

    path = {"PATH": os.fspath(system_tools())}
    for command in ("init --yes", "decide Move --because simpler"):
        assert project.cli(*command.split(), env=path).returncode == 0

    listed = json.loads(project.cli("artifacts", "--json").stdout)["artifacts"]
    strictness = {each["path"]: each["strict"] for each in listed}
    assert strictness == {"plan.md": True, "rfc/a/b.md": False}
    shared = project.git("status", "--short", "--untracked-files=all")
    assert ".coherence/journal/" in shared and not re.search(r"secret|state\.db", shared)


def test_the_tools_and_calls_that_stand_in_exist():
    tools = {tool.__name__ for tool in (*TOOLS, *UI_TOOLS)}
    named = {span for span in code_spans("docs/from-coherent.md") if span.startswith("edit_")}

    assert named == {tool.__name__ for tool in UI_TOOLS}
    assert tools <= set(code_spans("docs/mcp.md"))
    assert all(hasattr(library.Session, call) for call in ("read", "write", "update"))
