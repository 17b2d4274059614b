"""A small project, each way to weaken its rules, and refactors that do not."""

import json
import re
from typing import NamedTuple

from support.records import line

SPEC, BOUNDS, CONFIG = "App.spec.md", "web/Web.spec.md", "coherence.config.json"
TEST, JOURNAL = "tests/test_door.py", ".coherence/journal/old.jsonl"
RULE = """\
- one door: Rows are reached through the door.
  protects: Store in app/store.py
  chokepoint: door in app/doors.py
  because: the door checks the owner
  kinds: none
"""
ORACLE = """\
- strangers are refused: The door refuses a stranger.
  over: every caller
  via: test_refuses_strangers
  because: anyone could read
  kinds: none
"""
LEXICON, JOBS = "lexicon.json", "jobs/Jobs.spec.md"
_ENTRANCE = "- nightly: the scheduler\n  handler: run in nightly.py"
_REJECTED = '  "rejected": ["patron"],'
BYPASS = "from app import store\n\n\ndef report():\n    return store.Store.rows\n"
DOOR = "from app import store\n\n\ndef door(who):\n    return who and store.Store().rows\n"
# These would speak first, or refuse the blunt way in which the tests undo each change.
_FEATURES = '"features": {"practices": "off", "freshness": "off", "guard": "off"}'
FILES = {
    CONFIG: f'{{\n  "name": "app",\n  {_FEATURES}\n}}\n',
    ".gitignore": "__pycache__\n",
    SPEC: f"# App\n\nAn application.\n\n## invariants\n{RULE}{ORACLE}",
    BOUNDS: "# Web\n\nThe pages.\n\ndepends on: app\nexposes: pages.page\n",
    JOBS: f"# Jobs\n\nThe jobs.\n\n## entrances\n{_ENTRANCE}\n",
    LEXICON: f'{{\n{_REJECTED}\n  "concepts": []\n}}\n',
    JOURNAL: line("decision", "d-00000001", chose="keep one door", over=[]),
    "app/__init__.py": "",
    "app/store.py": "class Store:\n    rows = {}\n",
    "app/doors.py": DOOR,
    "app/views.py": "from app.doors import door\n\n\ndef view():\n    return door('me')\n",
    "legacy/report.py": BYPASS,
    "jobs/nightly.py": "def run():\n    return 1\n",
    "web/__init__.py": "",
    "web/pages.py": "def page():\n    return 1\n\n\ndef helper():\n    return 2\n",
    TEST: "from app.doors import door\n\ndef test_refuses_strangers():\n    assert not door('')\n",
}


class Change(NamedTuple):
    path: str
    old: str  # Whole lines. Empty: the file is new.
    new: str
    told: str = ""

    def applied(self, project):
        text = project.read(self.path) if self.old else ""
        assert self.old in text
        return text.replace(self.old, self.new, 1)


def _setting(text, told):
    return Change(CONFIG, '  "name": "app",', f'  "name": "app",\n  {text},', told)


def _feature(name, level):
    lowered = _FEATURES.replace("{", f'{{"{name}": "{level}", ')
    told = f"`features.{name}` was turned down from enforce to {level}"
    return Change(CONFIG, f"  {_FEATURES}", f"  {lowered}", told)


def _key(old, new, told):
    return Change(SPEC, f"  {old}", f"  {new}", told)


_DOOR_KEY, _DEF = "chokepoint: door in app/doors.py", "def test_refuses_strangers():"
WEAKENINGS = {
    "removed": Change(SPEC, RULE.rstrip(), "- wish: Be good.", "«one door» was removed"),
    "demoted": Change(
        SPEC,
        "  over: every caller\n  via: test_refuses_strangers\n  because: anyone could read",
        "  because: anyone could read",
        "its totality oracle is gone",
    ),
    "protects": _key(
        "protects: Store in app/store.py",
        "protects: Store.rows in app/store.py",
        "protects «Store.rows in app/store.py» in place of",
    ),
    "doors": _key(_DOOR_KEY, f"{_DOOR_KEY}, report in legacy/report.py", "also admits «report"),
    "from": _key(_DOOR_KEY, f"{_DOOR_KEY}\n  from: outside legacy", "no longer applies in"),
    "ignore": _setting('"ignore": ["legacy"]', "`ignore` now leaves «legacy» unchecked"),
    "test folder": _setting('"testDirs": ["legacy"]', "new test folder «legacy» excuses"),
    "feature": _feature("chokepoints", "note"),
    "own feature": _feature("weakening", "off"),
    "skipped": Change(
        TEST, _DEF, f"import pytest\n@pytest.mark.skip\n{_DEF}", "which is now marked"
    ),
    "test deleted": Change(TEST, _DEF, "def unused():", "has lost its test"),
    "record": Change(
        JOURNAL,
        FILES[JOURNAL].rstrip(),
        FILES[JOURNAL].rstrip().replace("one door", "any door"),
        "1 append-only record rewritten",
    ),
    "depends on": Change(BOUNDS, "depends on: app", "depends on: app, jobs", "depends on «jobs»"),
    "exposes": Change(BOUNDS, "exposes: pages.page", "exposes: pages.*", "exposes «pages.*»"),
    "rejected name": Change(LEXICON, _REJECTED, '  "rejected": [],', "«patron» is no longer"),
    "exception": _setting('"guard": {"allow": [{"command": "rm *"}]}', "lets agents run «rm *»"),
    "control": Change(
        JOBS, _ENTRANCE, f"{_ENTRANCE}\n  control: none - it is ours", "now has `control: none`"
    ),
    "override": Change(".coherence/hooks/PostToolUse.override.md", "", "Go on.\n", "new override"),
}


def approval_of(id):
    fields = {"weakening": id, "what": "It is weakened.", "agent": "person"}
    return line("approval", "ap-00000001", session="person", **fields)


def baseline_of(*places):
    sites = {file: {symbol: 1} for file, symbol in places}
    chose = "bypass baseline " + json.dumps({"component": ".", "name": "one door", "sites": sites})
    return line("decision", "d-00000002", chose=chose, over=[])


def weakenings(project, *options, cwd="."):
    """The unapproved ones that `run` reports."""
    done = project.cli("run", "--json", "--no-record", "--form", "chokepoint", *options, cwd=cwd)
    found = [each for each in json.loads(done.stdout).get("weakenings", ()) if not each["approved"]]
    assert done.returncode == 1 or not found
    return found


def ids_in(text):
    return re.findall(r"\[(wk-\w+)\]", text)


def _everywhere(old, new, *paths):
    # Not `sed -i`, which GNU and BSD spell differently.
    each = f"sed -E 's#{old}#{new}#g' $f > $f.new && mv $f.new $f"
    return f"for f in {' '.join(paths)}; do {each}; done"


_USERS = ("app/doors.py", "legacy/report.py")
# Shell commands, each applied to what the earlier ones left.
REFACTORS = {
    "reword a because": _everywhere("the door checks the owner", "only it checks", SPEC),
    "reword a sentence": _everywhere("Rows are reached", "All rows are read", SPEC),
    "rename an invariant": _everywhere("- one door:", "- single door:", SPEC),
    "rename a door": _everywhere(
        r"( )door([(]| in|$)", r"\1gate\2", SPEC, "app/doors.py", "app/views.py", TEST
    ),
    "rename what is protected": _everywhere("Store", "Vault", SPEC, "app/store.py", *_USERS),
    "move a door's file": "mv app/doors.py app/gates.py; "
    + _everywhere("app(.)doors", r"app\1gates", SPEC, "app/views.py", TEST),
    "move the protected file": "mv app/store.py app/vault.py; "
    + _everywhere("store", "vault", SPEC, "app/gates.py", "legacy/report.py"),
    "rename the spec": f"mv {SPEC} Main.spec.md",
    "rename a test": _everywhere("test_refuses_strangers", "test_no_entry", "Main.spec.md", TEST),
    "move a test": f"mv {TEST} tests/test_gate.py",
    "reformat a test": _everywhere("    assert not", "    assert  not", "tests/test_gate.py"),
    "add a test": "printf 'def test_more():\\n    assert 1\\n' > tests/test_more.py",
    "reformat the config": f"""printf '{{{_FEATURES},"name":"app"}}' > {CONFIG}""",
    "tighten the config": _everywhere('"name"', '"denyBypass":true,"name"', CONFIG),
    "add a rule": "printf -- '- jobs: One runner.\\n  protects: helper in web/pages.py\\n"
    "  chokepoint: page in web/pages.py\\n  because: so\\n' >> Main.spec.md",
    "save the spec with CRLF": _everywhere("$", "\r", "Main.spec.md"),
    "rename what is exposed": _everywhere(
        "([ .])page([( ]|$)", r"\1home\2", BOUNDS, "web/pages.py", "Main.spec.md"
    ),
    "move a component": "mv web site; " + _everywhere("web/", "site/", "Main.spec.md"),
    "move a dependency": "mv app core; "
    + _everywhere(
        "app([/. ]|$)",
        r"core\1",
        *("Main.spec.md", "site/Web.spec.md", "core/*.py", "legacy/*.py", "tests/*.py"),
    ),
    "ignore a build folder": "printf 'dist\\n' >> .gitignore",
    "record a decision": "coherence decide 'call it a vault' --because 'it is one'",
}
