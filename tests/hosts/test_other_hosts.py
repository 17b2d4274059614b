"""Installing in Gemini CLI, OpenCode and Aider, and what `doctor`, `init` and `run` make of it."""

import json
import os

import pytest
from support.project import BIN
from support.wiring import call_hook, install_hooks, installed_command, system_tools

from coherence.doctor.aider import examine_aider
from coherence.doctor.gemini import examine_gemini
from coherence.doctor.opencode import examine_opencode
from coherence.hosts.install import install, uninstall
from coherence.hosts.registry import HOSTS
from coherence.hosts.splice import JsonText
from coherence.hosts.wiring import install_hint, read_wiring
from coherence.model.events import Read
from coherence.model.problems import InputError
from coherence.weakening.hooks import hooks_lost, read_hooks

GEMINI, OPENCODE, AIDER = OTHERS = HOSTS["gemini"], HOSTS["opencode"], HOSTS["aider"]
SCRIPT = ".coherence/hooks/aider/hook.sh"


def name_of(value):
    return getattr(value, "name", None)


def files(project):
    found = (path for path in project.root.rglob("*") if ".git" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in found}


def installed(project, host, custom=None):
    install(host, project.root, False, custom)
    return project


@pytest.mark.parametrize(
    ("host", "text"),
    [
        *((host, None) for host in OTHERS),
        (GEMINI, '{\n  // A "quote", a comma.\n  "a": "http://b" /* } */\n}\n'),
        (GEMINI, '// Above.\r\n{\r\n\t"hooks": { // None yet.\r\n\t}\r\n}'),
        (GEMINI, '{"hooks": {"AfterTool": [ /* later */ ]}}'),
        (GEMINI, '{"hooks": {"enabled": true, "disabled": ["other"]}}'),
        (AIDER, ""),
        (AIDER, "# Only a comment.\n"),
        (AIDER, "model: x"),
        (AIDER, "\ufefflint-cmd:\r\n  - ruff  \r\nload: mine\r\n"),
    ],
    ids=name_of,
)
def test_a_round_trip_loses_nothing(project, host, text):
    before = files(project.write({} if text is None else {host.settings: text.encode()}))

    wiring = read_wiring(host, installed(project, host).root)

    assert (wiring.events, wiring.drift) == (tuple(host.events), ())
    remaining = iter((project.root / host.settings).read_bytes())
    assert all(byte in remaining for byte in b"".join((text or "").encode().split()))
    assert not any(install(host, project.root, False, None).values())
    assert uninstall(host, project.root, False) == [host.settings]
    assert files(project) == before


@pytest.mark.parametrize("key", "abc")
def test_removing_a_value_keeps_the_comments_around_it(key):
    text = JsonText('{ // 1\n"a": 1, // 2, too\n"b": 2 /* 3 */, "c": 3 // 4\n}')

    text.remove((key,))

    assert set(text.value()) == set("abc") - {key}
    assert all(comment in text.text for comment in ("// 1", "// 2, too", "/* 3 */", "// 4"))


@pytest.mark.parametrize(
    ("host", "content", "cause"),
    [
        (GEMINI, b'{\n"a": 1,\n}', "settings.json:"),
        (OPENCODE, b"export const Mine = 1\n", "did not write"),
        (AIDER, b"a: 1\n\tb: 2\n", ".aider.conf.yml:2"),
        (AIDER, b"- a\n", "not settings"),
        (AIDER, b"{a: 1}\n", "No line can be added"),
        (AIDER, "a: 1\n".encode("utf-16"), "UTF-8"),
    ],
    ids=name_of,
)
def test_a_file_that_cannot_take_them_is_refused(project, host, content, cause):
    before = files(project.write({host.settings: content}))

    with pytest.raises(InputError, match=cause):
        installed(project, host)

    assert files(project) == before


@pytest.mark.parametrize("host", OTHERS, ids=name_of)
def test_a_custom_command_is_kept_and_crlf_is_no_drift(project, host):
    for path, content in files(installed(project, host, "uv run coherence-hook")).items():
        if content:
            path.write_bytes(content.replace(b"\n", b"\r\n"))

    wiring = read_wiring(host, project.root)

    assert wiring.drift == ()
    assert install_hint(host, wiring).endswith(f"--command 'uv run coherence-hook {host.name}'`")


@pytest.mark.parametrize(
    ("host", "file", "old", "new"),
    [
        (GEMINI, GEMINI.settings, '"BeforeTool"', '"Never"'),
        (GEMINI, GEMINI.settings, "{", '{"hooksConfig": {"disabled": ["coherence"]},'),
        (OPENCODE, OPENCODE.settings, '=== "deny"', '=== "never"'),
        (AIDER, AIDER.settings, "load:", "auto-lint: false\nload:"),
        (
            AIDER,
            AIDER.settings,
            "hook.sh  # coherence-kit\n",
            "hook.sh  # coherence-kit\nlint-cmd: x",
        ),
        (AIDER, SCRIPT, "export", "exit 0; export"),
    ],
    ids=name_of,
)
def test_disarming_them_is_a_weakening_and_an_install_mends_drift(project, host, file, old, new):
    before = read_hooks(installed(project, host).root, project.root)

    project.write({file: project.read(file).replace(old, new, 1).encode()})

    (lost,) = hooks_lost(before, read_hooks(project.root, project.root))
    assert host.title in lost.sentence
    assert bool(read_wiring(host, project.root).drift) == ("switches off" not in lost.sentence)
    assert read_wiring(host, installed(project, host).root).drift == ()


def test_init_finds_them_and_doctor_and_run_accept_the_result(project, monkeypatch):
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{system_tools()}")
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    project.write({"GEMINI.md": "", "opencode.json": {}, ".aiderignore": "", "a.py": "A = 1\n"})

    found = json.loads(project.commit().cli("init", "--yes", "--json").stdout)

    assert list(found["hosts"]) == [host.name for host in OTHERS]
    project.cli("decide", "use Aider", "--because", "it writes .coherence/.gitignore")
    doctor = project.commit().cli("doctor")
    assert set(AIDER.companions) <= set(project.git("ls-files").splitlines())
    assert (doctor.returncode, doctor.stdout.count("answered a session start")) == (0, 3)
    assert project.cli("hooks", "--check").returncode == project.cli("run").returncode == 0
    project.write({SCRIPT: "exit 0\n"})
    assert "Aider hooks were removed or altered" in project.cli("run").stdout


@pytest.mark.parametrize(
    ("rules", "own", "fault"),
    [
        ({"{top}": "TRUST_FOLDER"}, {}, ""),
        ({"{top}/a": "TRUST_PARENT"}, {}, ""),
        ({}, {"security": {"folderTrust": {"enabled": False}}}, ""),
        ({}, {}, "not trusted"),
        ({"/": "TRUST_FOLDER", "{top}": "DO_NOT_TRUST"}, {}, "not trusted"),
        ({"/": "TRUST_FOLDER"}, {"hooksConfig": {"enabled": False}}, "hooksConfig.enabled"),
    ],
)
def test_doctor_knows_when_gemini_skips_hooks(project, home, rules, own, fault):
    (home / ".gemini").mkdir()
    folders = {rule.format(top=project.root): level for rule, level in rules.items()}
    (home / ".gemini/trustedFolders.json").write_text(json.dumps(folders))
    (home / ".gemini/settings.json").write_text(json.dumps(own))

    said = [each.message for each in examine_gemini(installed(project, GEMINI).root)]

    assert [fault in message for message in said] == [True] * bool(fault)


@pytest.mark.parametrize(
    ("examine", "name", "value"),
    [(examine_opencode, "OPENCODE_PURE", "1"), (examine_aider, "AIDER_LINT_CMD", "ruff")],
)
def test_doctor_names_a_variable_that_stops_them(project, monkeypatch, examine, name, value):
    assert list(examine(project.root)) == []
    monkeypatch.setenv(name, value)

    (symptom,) = examine(project.root)

    assert (symptom.status, name in symptom.message) == ("dead", True)


def test_gemini_never_sees_a_failing_custom_command_as_a_refusal(project):
    command = installed_command(installed(project, GEMINI, "no-such-program 2>&-"), "gemini")

    assert call_hook(f"({command}\n); echo $?", project.root) == "1\n"


def test_without_coherence_aider_is_told_so_and_its_lint_passes(project):
    installed(project, AIDER)
    env = {"PATH": system_tools()}

    assert call_hook(f"sh {SCRIPT}", project.root, env=env) == ""
    assert "not installed" in call_hook(f"sh {SCRIPT} a.py", project.root, env=env)


def read_by_gemini(event, tool, **tool_input):
    fields = {"hook_event_name": event, "tool_name": tool, "tool_input": tool_input}
    return GEMINI.read(json.dumps(fields | {"session_id": "s", "cwd": "/project"}).encode())


def test_geminis_calls_are_paired_and_placed():
    before, after, other = (
        read_by_gemini(event, "run_shell_command", command=command, dir_path="web")
        for event, command in (("BeforeTool", "ls"), ("AfterTool", "ls"), ("AfterTool", "pwd"))
    )
    part = read_by_gemini("AfterTool", "read_file", file_path="a", start_line=3, end_line=4)

    assert before.call == after.call != other.call
    assert before.cwd == "/project/web"
    assert part.action == Read("/project/a", False, range(2, 4))


def test_a_projects_own_text_keeps_its_file_name_on_gemini(project):
    project.write({".coherence/hooks/UserPromptSubmit.append.md": "Mind the gap."})
    command = installed_command(install_hooks(project, "gemini"), "gemini")

    assert "Mind the gap." in call_hook(
        command, project.root, "BeforeAgent", {"PATH": f"{BIN}:{system_tools()}"}
    )
