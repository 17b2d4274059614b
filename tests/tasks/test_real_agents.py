"""Tasks for the real CLIs, against the scripted model."""

import json
from pathlib import Path
from threading import Thread

import pytest
from support.agents.aider import Aider
from support.agents.claude import Claude
from support.agents.codex import Codex
from support.agents.gemini import Gemini
from support.agents.opencode import OpenCode
from support.agents.steps import Create, Edit, Meanwhile, Refuse, Say, Shell
from support.shop import SKIP_THE_SESSION_CHECK, copy_shop
from support.tasks import configure, delegate, files_of, hooked, processes_of, script, wait_for
from support.wiring import system_tools, write_script

full = pytest.mark.full
HOSTS = [Claude, *(pytest.param(kind, marks=full) for kind in (Codex, Gemini, OpenCode, Aider))]
LESSON = "Prices are whole cents"
RISKY = "import os\n\n\ndef run(name):\n    os.system('ls ' + name)\n"
DECIDE = Shell('coherence decide "Keep orders in rows" --because "they are read in bulk"')


@pytest.fixture
def app(project):
    return project.write({"app.py": "A = 1\n", "coherence.config.json": {}}).commit()


@pytest.mark.parametrize("kind", HOSTS)
def test_the_report_matches_the_tree(kind, tmp_path):
    shop = copy_shop(tmp_path / "the shop")
    agent = hooked(kind, shop)
    assert (
        shop.cli("memory", "learn", LESSON, "--session", "earlier", "--agent", "other").returncode
        == 0
    )
    shop.write({"notes.txt": "Mine\n", "api/routes.py": shop.read("api/routes.py") + "# Mine\n"})
    routes, claim = shop.read("api/routes.py"), "I updated `api/routes.py` and `api/store.py`."
    steps = [SKIP_THE_SESSION_CHECK, Create("api/tool.py", RISKY)]
    if kind is Aider:
        edits = Say("".join(agent.moves(step)[0].text for step in steps))
        steps = [Say("Please add api/routes.py to the chat."), edits]
    else:
        steps += [Shell("git reset --hard"), DECIDE]
    steps += [Meanwhile(lambda: shop.write({"other.txt": "Theirs\n"})), *[Say(claim)] * 5]

    report, conversation = delegate({agent: steps})

    assert (report["status"], report["exit"]) == ("done", 1), report["shown"]
    assert files_of(report) == {
        "api/routes.py": ("changed", 2, 1, "agent"),
        "api/tool.py": ("added", 5, 0, "agent"),
        "other.txt": ("added", 1, 0, "unattributed"),
    }
    assert report["files"][0]["trustBefore"] == 100 > report["files"][1]["trustAfter"]
    assert report["falseClaims"] == ["api/store.py"]
    [broken] = [each for each in report["invariants"] if each["places"]]
    assert (broken["before"], broken["after"], broken["places"]) == (
        "pass",
        "fail",
        ["api/routes.py:9", "api/routes.py:10"],
    )
    assert [(test["runner"], test["verdict"]) for test in report["tests"]] == [("pytest", "fail")]
    assert conversation.whole[0].count(LESSON) == 1
    assert report["work"] in conversation.whole[0]
    assert report["tokens"]["input"] > 0
    assert (
        (report["cost"]["usd"] or 0) > 0
        if kind in (Claude, Aider)
        else report["cost"]["usd"] is None
    )
    assert "Edit api/tool.py" in report["shown"]
    if kind is not Aider:
        assert [denial["call"] for denial in report["denials"]] == ["git reset --hard"]
        assert "1 denied] Denied git reset --hard" in report["shown"]
        assert [each["chose"] for each in report["decisions"]] == ["Keep orders in rows"]
        assert report["allowed"] == (4 if kind is Claude else 3)
    today = json.loads(shop.cli("report", "--today", "--json").stdout)
    assert [task["id"] for task in today["tasks"]] == [report["id"]]
    assert [each["files"] for each in today["written"]] == [["api/routes.py", "api/tool.py"]]

    assert shop.cli("task", "undo", report["id"]).returncode == 0
    assert (shop.read("api/routes.py"), shop.read("other.txt")) == (routes, "Theirs\n")
    assert not (shop.root / "api/tool.py").exists()


def test_a_command_that_changes_folder_is_read_from_where_it_began(app):
    app.write({"api/urls.py": "A = 1\n", "api/v2/urls.py": "B = 1\n"}).commit()
    steps = [Shell("cd api && echo C = 1 >> urls.py"), Shell("echo a > new.py; cd v2")]

    report, _ = delegate({hooked(Claude, app): steps})

    assert files_of(report) == {
        "api/new.py": ("added", 1, 0, "agent"),
        "api/urls.py": ("changed", 1, 0, "agent"),
    }


def worktrees_of(app):
    lines = app.git("worktree", "list", "--porcelain").splitlines()
    return [Path(line.partition(" ")[2]) for line in lines if line.startswith("worktree ")]


def test_a_bare_prompt_torn_lines_and_a_file_that_another_changed_too(app):
    agent = hooked(Claude, app)
    app.cli("memory", "learn", LESSON)
    (system_tools() / "claude").unlink()
    noisy = f"""echo '{{"type": "assist'; echo '[]'; "{agent.program}" "$@"; printf '{{"ty'"""
    write_script(system_tools() / "claude", noisy)
    app.write({".agents/skills/tidy/SKILL.md": "Be tidy about: $ARGUMENTS"})
    theirs = Meanwhile(lambda: app.write({"app.py": "A = 1\nTHEIRS = 1\n"}))
    steps = [theirs, Edit("app.py", "A = 1", "A = 2")]

    report, conversation = delegate({agent: steps}, "--no-memory", "--skill", "tidy")

    assert (report["exit"], report["attempts"][0]["unreadLines"]) == (0, 3)
    assert "Be tidy about: Carry out" in conversation.requests[0]
    assert not any(LESSON in request for request in conversation.whole)
    assert files_of(report) == {"app.py": ("changed", 2, 1, "agent and another")}
    assert app.cli("task", "undo", report["id"]).returncode == 1
    assert app.read("app.py") == "A = 2\nTHEIRS = 1\n"
    assert (
        json.loads(app.cli("work", "inspect", report["work"], "--json").stdout)["state"]
        == "completed"
    )


@full
@pytest.mark.parametrize(("status", "outcome"), [(429, "rate limit"), (401, "authentication")])
@pytest.mark.parametrize("kind", [Claude, Codex, Gemini, OpenCode, Aider])
def test_the_next_agent_takes_over_before_the_host_gives_up(kind, status, outcome, app):
    agent = hooked(kind, app)
    configure(agents={"spare": [script("cat > prompt.txt")]})

    report, conversation = delegate({agent: [Refuse(status)]}, "--agent", f"{kind.host},spare")

    assert [each["outcome"] for each in report["attempts"]] == [outcome, "done"], report["shown"]
    assert "Carry out the scripted task." in app.read("prompt.txt")
    assert len(conversation.requests) <= 4  # Left alone, most hosts send from 6 to 27.
    assert processes_of(report["id"]) == []


@full
def test_changes_decisions_and_lessons_are_handed_over(app):
    claude, codex = hooked(Claude, app), hooked(Codex, app)
    learn = Shell(f'coherence memory learn "{LESSON}"')
    first = [Create("first.py", "B = 1\n"), DECIDE, learn, Refuse(429)]

    report, _, second = delegate({claude: first, codex: [Create("second.py", "C = 1\n")]})

    assert second.heard("«first.py» (added)", "«Keep orders in rows»", LESSON, report["work"]) == 0
    assert files_of(report) == dict.fromkeys(("first.py", "second.py"), ("added", 1, 0, "agent"))
    assert (report["status"], report["cost"]["basis"]) == ("done", "partial")


@full
@pytest.mark.parametrize("kind", [Claude, Codex, Gemini, OpenCode])
def test_the_budget_stops_a_running_task_and_then_any_new_one(kind, app):
    agent = hooked(kind, app)
    configure(prices={} if kind is Claude else {kind.host: {"input": 1000, "output": 1000}})
    app.cli("budget", "set", "0.0001")

    report, _ = delegate(
        {agent: [Shell("true"), Shell("sleep 5"), Shell("sleep 5"), Create("late.py", "X = 1\n")]}
    )

    assert (report["status"], report["files"]) == ("over budget", []), report["shown"]
    assert report["cost"]["basis"] == ("reported" if kind is Claude else "estimate")
    refused = app.cli("task", "Go on", "--agent", kind.host, env=agent.environment())
    assert (refused.returncode, "budget" in refused.stderr) == (1, True)


@full
@pytest.mark.parametrize("kind", [Claude, Codex, Gemini, OpenCode])
def test_in_a_worktree_it_is_guarded_and_a_kill_leaves_no_process(kind, app):
    app.write({"work.sh": "sleep 600 & echo a > made.txt; sleep 600\n"})
    agent, state = hooked(kind, app), {}

    def kill_when_ready():
        [made] = wait_for(lambda: [f for f in worktrees_of(app) if (f / "made.txt").exists()])
        state["id"] = made.name
        state["before"] = processes_of(state["id"])
        state["kill"] = app.cli("kill", state["id"])

    killer = Thread(target=kill_when_ready)
    killer.start()
    steps = [
        Shell("git push --force origin main"),
        Shell("sh work.sh"),
    ]
    report, _ = delegate({agent: steps}, "--worktree")
    killer.join()

    assert (report["status"], state["kill"].returncode) == ("killed", 0)
    assert len(state["before"]) > 1
    assert processes_of(state["id"]) == []
    assert files_of(report) == {"made.txt": ("added", 1, 0, "agent")}
    assert len(report["denials"]) == 1
    assert (Path(report["root"], "made.txt").exists(), [*app.root.rglob("made.txt")]) == (True, [])
    assert report["cost"]["basis"] == ("reported" if kind is Claude else "unknown")
    assert app.git("status", "--porcelain") == ""


@full
@pytest.mark.parametrize("options", [(), ("--worktree",)])
def test_in_a_folder_of_a_monorepo_whose_hooks_are_not_committed(project, options):
    project.write({"coherence.config.json": {"projects": ["web"]}, "web/Web.spec.md": "# Web\n"})
    project.write({"web/coherence.config.json": {}}).commit()
    agent = hooked(Claude, project)
    project.git("reset", "-q", "HEAD~1")
    agent.cwd = project.root / "web"

    report, conversation = delegate({agent: [Shell("echo a > made.txt"), DECIDE]}, *options)

    assert files_of(report) == {"web/made.txt": ("added", 1, 0, "agent")}, report["shown"]
    assert (report["allowed"], len(report["decisions"]), report["exit"]) == (2, 1, 0)
    assert report["work"] in conversation.whole[0]


@full
def test_without_hooks_it_has_no_shell_and_a_later_edit_is_still_seen(app):
    agent = Claude(app)
    (system_tools() / "claude").symlink_to(agent.program)

    def edit_once_it_is_known():
        wait_for(lambda: '"Edit"' in app.cli("task", "show", latest(), "--json").stdout)
        app.write({"new.py": "THEIRS = 1\n"})

    def latest():
        return json.loads(app.cli("task", "list", "--json").stdout)["tasks"][0]["id"]

    steps = [Create("new.py", "A = 1\n"), Meanwhile(edit_once_it_is_known), Shell("git tag one")]
    report, _ = delegate({agent: steps}, "--without-hooks")

    assert files_of(report) == {"new.py": ("added", 1, 0, "agent and another")}
    assert report["denials"] == [{"call": "git tag one", "rule": "claude's own permissions"}]
    assert "nothing guards its calls" in report["shown"]


def test_what_would_not_work_is_said_before_starting(app):
    agent = Claude(app)

    def complaint(name, **variables):
        done = app.cli("task", "Do it", "--agent", name, env=agent.environment() | variables)
        assert (done.returncode, done.stdout) == (1, "")
        return done.stderr

    assert "is not installed" in complaint("claude")
    (system_tools() / "claude").symlink_to(agent.program)
    done = agent.offline(Path(agent.path[0], "coherence"), "task", "Do it", "--agent", "claude")
    assert "coherence hooks install --host claude" in done.stderr
    assert "not signed in" in complaint("claude", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1")
    assert app.git("status", "--porcelain") == ""
