import os
import pty
import select
import subprocess

import pytest

ODD = """it's "$(touch ran)" `x`! a=b"""
FILES = {
    "App.spec.md": f"# App\n\nApp.\n\n## Invariants\n\n- one door: It holds.\n- {ODD}: It too.\n",
    "lexicon.json": {"concepts": [{"name": "sales order", "definition": "A sale."}]},
    "zebra.py": "",
}
# What is typed before Tab, and the last argument that the command then gets.
TYPED = {
    "stat": "status",
    "docs monor": "monorepos",
    "run --invariant on": "one door",
    "run --invariant one\\ d": "one door",
    "refute 'one d": "one door",
    "run --invariant=on": "--invariant=one door",
    "refute it": ODD,
    'refute "it': ODD,
    "refute 'it": ODD,
    "why zeb": "zebra.py",
}
SET_UP = {
    "bash": ("--norc", 'eval "$(coherence completion bash)"'),
    "zsh": ("-f", 'autoload compinit; compinit -uD; eval "$(coherence completion zsh)"'),
    "fish": ("--no-config", "coherence completion fish | source"),
}


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("hooks install --host co", ["codex"]),
        ("run --no-rec", ["--no-record"]),
        ("query rel", ["relies-on"]),
        ("config get features.g", ["features.guard"]),
        ("config set features.guard ", ["enforce", "note", "off"]),
        ("config set nothing ", []),
        ("query lexicon s", ["sales order"]),
        ("query practice 'adopt C", ["adopt Coherence"]),
        ("run --no-such zz", []),
    ],
)
def test_what_is_offered(project, run, line, offered):
    project.write(FILES)

    lines = run("completion", "fish", f"--line=coherence {line}").splitlines()

    assert [each.partition("\t")[0] for each in lines] == offered


def test_bash_gets_a_name_that_it_reads_back_whole(project, run):
    project.write(FILES)

    offered = run("completion", "bash", "--line=coherence refute it", "--word=it")

    assert subprocess.check_output(["bash", "-c", f"printf %s {offered}"], text=True) == ODD


def test_a_records_id_comes_with_its_subject(run):
    id = run("decide", "Use cents", "--because", "floats drift").split()[2].rstrip(".")

    assert run("completion", "fish", "--line=coherence retract d") == f"{id}\tUse cents\n"


@pytest.mark.full
@pytest.mark.parametrize("shell", SET_UP)
def test_tab_in_a_real_shell_gives_the_name_as_one_word(project, shell):
    project.write(FILES)
    (option, set_up), (keyboard, terminal) = SET_UP[shell], pty.openpty()
    last = "$argv[-1]" if shell == "fish" else '"${@: -1}"'
    report = f"printf '<%s>%s\\n' {last} done"
    stand_in = (
        f"function coherence; {report}; end" if shell == "fish" else f"coherence() {{ {report}; }}"
    )
    process = subprocess.Popen(
        ["setsid", "--ctty", shell, option, "-i"],
        cwd=project.root,
        env={**os.environ, "TERM": "dumb"},
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
    )

    def answer_to(keys):
        os.write(keyboard, f"{keys}\n".encode())
        shown = b""
        while b">done" not in shown:
            assert select.select([keyboard], [], [], 30)[0], shown
            shown += os.read(keyboard, 4096)
        return shown.decode().rpartition(">done")[0].rpartition("<")[2]

    try:
        assert answer_to(f"{set_up}; {stand_in}; coherence ready") == "ready"
        assert {typed: answer_to(f"coherence {typed}\t") for typed in TYPED} == TYPED
    finally:
        process.kill()
        process.wait()
        os.close(keyboard)
        os.close(terminal)
    assert not (project.root / "ran").exists()
