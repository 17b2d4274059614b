import json
from collections import Counter

import pytest
from support.rules import check, places, spec
from support.session import APP, Session

from coherence.journal.baselines import Baseline, intersection
from coherence.journal.records import Decision, Retraction

HEAD = "from app import store\n\n"
OLD = (
    HEAD + "def view():\n    return store.rows, store.rows\n\ndef other():\n    return store.rows\n"
)
HALF = OLD.replace("other():\n    return store.rows", "other():\n    return store.door()")


@pytest.fixture
def frozen(project):
    project.write({**APP, "app/views.py": OLD}).commit()
    done = project.cli("baseline")
    assert (done.returncode, "./rule 0: 2 bypasses frozen" in done.stdout) == (0, True), done
    return project.commit()


def records(project):
    return json.loads(project.cli("baseline", "--show", "--json").stdout)["baselines"][0]["records"]


def test_a_frozen_rule_shows_its_count_and_is_never_verified(frozen):
    for command in ("run", "run --status", "status", "query status", "query invariants app"):
        done = frozen.cli(*command.split())
        assert (done.returncode, "2 frozen bypasses" in done.stdout) == (0, True), done
        assert "verified" not in done.stdout and "pass " not in done.stdout
    (entry,) = json.loads(frozen.cli("run", "--json").stdout)["invariants"]
    assert (entry["grade"], entry["bypasses"], len(entry["frozen"])) == ("frozen", [], 2)


@pytest.mark.parametrize(
    ("files", "new"),
    [
        pytest.param({"app/views.py": "# A\n# B\n" + OLD}, set(), id="shifted"),
        pytest.param(
            {"app/views.py": OLD.replace("store.rows, store.rows", "(store.rows,\n store.rows)")},
            set(),
            id="split",
        ),
        pytest.param({"app/views.py": OLD.replace("\n", "\r\n").encode()}, set(), id="crlf"),
        pytest.param(
            {"App.spec.md": APP["App.spec.md"].replace("rule 0", "renamed")}, set(), id="renamed"
        ),
        pytest.param(
            {"app/views.py": OLD.replace("other():\n", "other():\n    store.rows.clear()\n")},
            {"app/views.py:7"},
            id="second-in-a-function",
        ),
        pytest.param(
            {"app/views.py": OLD.removesuffix("\n") + ", store.rows\n"},
            {"app/views.py:7"},
            id="second-on-a-line",
        ),
        pytest.param(
            {"app/views.py": HALF, "app/b.py": HEAD + "def other():\n    return store.rows\n"},
            {"app/b.py:4"},
            id="traded",
        ),
        pytest.param(
            {"App.spec.md": spec(*[("rows in app/store.py", "door")] * 2)},
            {"app/views.py:4", "app/views.py:7"},
            id="another-rule",
        ),
    ],
)
def test_only_what_exceeds_the_baseline_is_new(frozen, files, new):
    entry = check(frozen.write(files))[-1]

    assert places(entry.bypasses) == new
    assert entry.verdict == ("fail" if new else "pass")


def test_a_baseline_never_grows(frozen):
    done = frozen.write({"app/b.py": HEAD + "store.rows\n"}).cli("baseline")

    assert done.returncode == 1
    assert "app/b.py:3: module top level is not frozen" in done.stdout
    assert frozen.git("status", "--porcelain") == "?? app/b.py\n"


@pytest.mark.parametrize("noticed_by", ["run", "baseline", "stop"])
def test_a_fixed_bypass_cannot_come_back(frozen, noticed_by):
    if noticed_by == "stop":
        agent = Session(frozen)
        assert (agent.write("app/views.py", HALF), agent.stop()) == ("", {})
    else:
        assert frozen.write({"app/views.py": HALF}).cli(noticed_by).returncode == 0

    assert places(check(frozen.write({"app/views.py": OLD}))[0].bypasses) == {"app/views.py:7"}
    frozen.cli("retract", records(frozen)[-1], "--because", "The fix was reverted.")
    assert check(frozen)[0].bypasses == ()


def test_a_rule_with_nothing_left_is_verified_and_cannot_be_frozen_again(frozen):
    assert "1 verified." in frozen.write(APP).cli("run").stdout

    assert frozen.write({"app/views.py": OLD}).cli("baseline").returncode == 1


@pytest.mark.parametrize(
    "files",
    [
        {"coherence.config.json": {"ignore": ["views.py"]}},
        {"app/views.py": OLD.replace("def other", "def renamed")},
        {"app/store.py": "def door():\n    pass\n"},
    ],
    ids=["ignored", "broken", "not-run"],
)
def test_a_site_that_was_not_fixed_stays_frozen(frozen, files):
    frozen.write(files).cli("run")

    frozen.write({**APP, "app/views.py": OLD, "coherence.config.json": {}})
    assert len(check(frozen)[0].frozen) == 2


def test_no_record_leaves_the_baseline_alone(frozen):
    frozen.write({"app/views.py": HALF}).commit().cli("run", "--no-record")

    assert frozen.git("status", "--porcelain") == ""


def test_a_partial_search_neither_passes_nor_freezes(frozen):
    (frozen.root / "app/loop.py").symlink_to("../../loop")
    (frozen.root.parent / "loop").symlink_to("loop")

    assert check(frozen)[0].verdict == "not run"
    assert frozen.cli("baseline").returncode == 1


def test_an_agent_hears_only_of_the_bypass_that_it_adds(frozen):
    frozen.write({"coherence.config.json": {"denyBypass": True}}).commit()
    agent = Session(frozen)
    orient = agent.start()
    assert "«rule 0»: 2 frozen bypasses" in orient and "Recent decisions" not in orient
    assert (agent.write("app/views.py", "# Shifted.\n" + OLD), agent.stop()) == ("", {})

    told = agent.shell("sed -i 's/^def other():/&\\n    store.rows.clear()/' app/views.py")

    assert "«store.rows.clear()»" in told and "«return store.rows" not in told
    assert agent.is_held()


def test_typescript_is_frozen_too(project):
    use = 'import { rows } from "./store";\nexport const a = () => rows, b = () => rows;\n'
    store = "export const rows = [];\nexport function door() { return rows; }\n"
    project.write({"A.spec.md": spec(("rows in store.ts", "door")), "store.ts": store, "a.ts": use})
    assert project.cli("baseline").returncode == 0

    (entry,) = check(project.write({"a.ts": use.replace(", b", ",\n  b")}))

    assert (entry.grade, places(entry.frozen)) == ("frozen", {"a.ts:1", "a.ts:2", "a.ts:3"})


def test_baselines_of_any_kind_intersect_unless_retracted():
    kind, who = Baseline("lexicon baseline", dict[str, int]), {"session": "s", "agent": "a"}
    said = [kind.chose({"a": 2, "b": 1}), kind.chose({"a": 1, "c": 1}), "lexicon baseline {oops"]
    made = [Decision(id=f"d-{n}", at="1", chose=c, because=".", **who) for n, c in enumerate(said)]
    retraction = Retraction(id="rt-1", at="2", of="d-1", because=".", **who)

    assert intersection(map(Counter, kind.read(made).values())) == {"a": 1}
    assert kind.read([*made, retraction]) == {"d-0": {"a": 2, "b": 1}}
