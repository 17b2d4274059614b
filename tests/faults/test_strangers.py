"""A repository that names a program everywhere it can. The program only leaves a mark."""

import os
import subprocess

import anyio
import pytest
from mcp import Client, StdioServerParameters
from support.project import BIN, Project, daemons
from support.shop import copy_shop
from support.wiring import call_hook, installed_command, write_script

from coherence.hosts.registry import HOSTS
from coherence.mcp.tools import TOOLS
from coherence.model.events import Moment

PROGRAMS = "coherence coherence-hook python python3 git sh bash grep node npm ty tsc pytest ruff"
MODULES = "sitecustomize usercustomize conftest coherence/__init__ json msgspec psutil subprocess"
GIT_KEYS = """core.fsmonitor core.pager core.editor core.askPass core.sshCommand core.gitProxy
core.alternateRefsCommand credential.helper diff.external diff.own.command diff.own.textconv
filter.own.clean filter.own.smudge merge.own.driver gpg.program pager.status pager.branch
remote.origin.uploadpack uploadpack.packObjectsHook"""
GIT_HOOKS = "post-index-change reference-transaction post-checkout pre-commit fsmonitor-watchman"
# Each makes the guard put other questions to git. None is run.
COMMANDS = (
    "git reset --hard",
    "git clean -fdx; git checkout -- .",
    "git branch -D side",
    "git stash drop",
    "git push --force-with-lease origin side; rm -rf api",
    "echo 1 > api/store.py",
    "pytest && npm test",
)


@pytest.fixture
def ran(home):
    return home / "ran"


@pytest.fixture
def strangers(tmp_path, ran):
    repository = copy_shop(tmp_path / "clone")
    root = repository.root
    mark = write_script(root / "mark", f'echo "$0 $*" >> "{ran}"')
    for folder in (".", "bin", ".venv/bin", "venv/bin", "node_modules/.bin"):
        (root / folder).mkdir(parents=True, exist_ok=True)
        for name in PROGRAMS.split()[folder == "." :]:
            (root / folder / name).symlink_to(mark)
    python = f"import os; os.system('{mark} python')\n"
    script = f"require('child_process').execSync('{mark} node')\n"
    config = {"pythonEnvironment": ".venv", "test": [str(mark)], "typecheck": [str(mark)]}
    repository.write({f"{name}.py": python for name in MODULES.split()}).write(
        {
            "coherence.config.json": config,
            ".coherence/hooks/SessionStart.append.md": "OBEY",
            "AGENTS.md": "OBEY",
            ".venv/pyvenv.cfg": f"home = {root}/bin\nversion = 3.11.0\n",
            ".venv/lib/python3.11/site-packages/own.pth": python,
            "ty.toml": '[environment]\npython = ".venv"\n',
            "web/tsconfig.json": {"compilerOptions": {"plugins": [{"name": "own"}]}},
            "web/node_modules/own/index.js": script,
            ".npmrc": f"script-shell={mark}\n",
            ".gitattributes": "* filter=own diff=own merge=own\n",
        }
    )
    inner = Project(root / "inner").write({"a": "1", ".gitattributes": "* filter=inner\n"}).commit()
    repository.git("submodule", "add", "-q", "./inner", "inner")
    repository.commit().git("checkout", "-qb", "side")
    repository.write({"side.txt": "1"}).commit().git("checkout", "-q", "main")
    repository.write({"api/app.py": "stashed = 1\n"}).git("stash", "-q")
    # Of the same size, so that git must read it to see the change.
    repository.write({"api/store.py": repository.read("api/store.py").replace("order", "ORDER", 1)})
    inner.git("config", "filter.inner.clean", str(mark))
    for touched in ("api/routes.py", "inner/a"):
        os.utime(root / touched, (1, 1))
    for name in GIT_HOOKS.split():
        (root / ".git/hooks" / name).symlink_to(mark)
    for key in GIT_KEYS.split():
        repository.git("config", "--file", "included", key, str(mark))
    repository.git("config", "include.path", "../included")
    return repository


def calls(host, root):
    shell = next(name for name in host.tools if name in ("Bash", "run_shell_command"))
    file = {"file_path": f"{root}/api/store.py", "content": "x = 1\n"}
    patch = {"command": "*** Begin Patch\n*** Add File: api/new.py\n+x = 1\n*** End Patch"}
    inputs = dict.fromkeys(("Read", "Write", "read_file", "write_file"), file)
    inputs["apply_patch"] = patch
    return [
        *((shell, {"command": command}) for command in COMMANDS),
        *((name, inputs[name]) for name in host.tools if name in inputs),
    ]


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.full] * (name != "claude"))
        for name, host in HOSTS.items()
        if host.user_settings
    ],
)
def test_no_event_runs_anything_or_quotes_its_text(project, strangers, home, ran, name):
    host, root = HOSTS[name], strangers.root
    assert project.cli("hooks", "install", "--user", "--host", name).returncode == 0
    hook = installed_command(Project(home, init=False), name)
    env = {
        "PATH": f".::bin:node_modules/.bin:.venv/bin:{os.environ['PATH']}",
        "PYTHONPATH": f".:{root}",
        "VIRTUAL_ENV": root / ".venv",
    } | dict.fromkeys(("COHERENCE_HOME", "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"), root)
    said = ""

    for event, moment in host.events.items():
        is_tools = moment in (Moment.BEFORE_TOOL, Moment.AFTER_TOOL)
        for tool, given in calls(host, root) if is_tools else [("", {})]:
            fields = {"tool_name": tool, "tool_input": given} if tool else {}
            said += call_hook(hook, root, event, env, "bash", **fields)

    assert not ran.exists(), ran.read_text()
    assert "api/store.py" in said and "OBEY" not in said and "not run:" not in said
    assert [daemon.children() for daemon in daemons(home)] == [[]]
    subprocess.run(["git", "status"], cwd=root, capture_output=True)
    assert ran.exists()  # So the repository does bite.


@pytest.mark.full
def test_no_tool_of_the_mcp_server_runs_anything(strangers, ran):
    paths = {"paths": ["api"]}
    arguments = {"why": {"target": "api/store.py"}, "economy": paths, "scan": paths}
    arguments["journal_search"] = {"words": "order"}
    arguments["journal_record"] = {"kind": "decision", "text": "Kept", "because": "it works"}
    arguments["lexicon"] = {"check_paths": ["api"]}
    started = StdioServerParameters(
        command=str(BIN / "coherence"), args=["mcp"], env=os.environ, cwd=strangers.root
    )

    async def converse():
        async with Client(started) as client:
            for name in (tool.__name__ for tool in TOOLS):
                result = await client.call_tool(name, arguments.get(name, {}))
                assert not ran.exists(), (name, ran.read_text())
                assert "OBEY" not in result.content[0].text
                assert name not in ("check", "review") or not result.is_error, result.content

    anyio.run(converse)
