import os
import signal
import stat
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
from support.project import BIN, Project, daemons
from support.session import APP, BYPASS, Session

from coherence.code import lsp
from coherence.daemon import memory, wire
from coherence.enforcement.project import Project as Checker


@pytest.fixture
def agent(project):
    return Session(project.write(APP).commit())


def is_gone(process):
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.02)
    return False


def test_sixteen_hooks_start_one_daemon(agent, home):
    sessions = [Session(agent.project, f"s{number}") for number in range(16)]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(Session.start, sessions))

    assert all("«rule 0»: holds" in answer for answer in answers)
    assert len(daemons(home)) == 1


def test_the_socket_is_private_and_the_daemon_holds_no_keys(agent, home, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test")
    agent.start()

    (daemon,) = daemons(home)
    assert "ANTHROPIC_API_KEY" not in daemon.environ()
    assert stat.S_ISSOCK(os.stat(wire.address(str(agent.project.root))).st_mode)
    assert stat.S_IMODE(os.stat(wire.runtime_folder()).st_mode) == 0o700


@pytest.mark.parametrize("victim", ["daemon", "server"])
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_a_killed_or_stopped_process_changes_no_answer(agent, home, victim, how):
    agent.start()
    (daemon,) = daemons(home)
    (server,) = daemon.children()
    _, end = agent.begin("Bash", command="edit app/views.py")
    (daemon if victim == "daemon" else server).send_signal(how)
    agent.project.write({"app/views.py": BYPASS})

    assert "Your change added 1 bypass" in end()
    assert agent.is_held()
    assert is_gone(server)
    assert len(daemons(home)) == 1


def test_a_silent_server_is_replaced(project, monkeypatch):
    monkeypatch.setattr(lsp, "PATIENCE", 2)
    monkeypatch.setattr(lsp.Server, "_is_stopped", lambda _: False)  # Hung, as far as we can tell.
    checker = Checker(project.write(APP).root)
    before = set(psutil.Process().children())
    checker.check(patient=True)
    (server,) = set(psutil.Process().children()) - before
    server.suspend()
    project.write({"app/views.py": BYPASS})

    (result,) = checker.check(patient=True)
    checker.close()

    assert len(result.bypasses) == 1


def test_a_deleted_socket_is_replaced(agent, home):
    agent.start()
    (old,) = daemons(home)
    os.unlink(wire.address(str(agent.project.root)))

    assert "app/views.py:4" in agent.write("app/views.py", BYPASS)
    assert is_gone(old)
    assert len(daemons(home)) == 1


def test_an_upgrade_replaces_the_daemon(agent, home, monkeypatch):
    agent.start()
    (old,) = daemons(home)
    with monkeypatch.context() as upgraded:
        upgraded.setattr(wire, "release", lambda: b"newer")
        kind, _ = wire.exchange(wire.address(str(agent.project.root)), "run", b"{}")

    assert kind == wire.OUTDATED
    assert is_gone(old)
    assert "holds" in agent.start()


def test_an_idle_daemon_leaves_with_its_servers(agent, home):
    assert agent.project.cli("serve", "--idle", "2").stdout == "Started.\n"
    (daemon,) = daemons(home)
    processes = [daemon, *daemon.children()]

    assert len(processes) == 2
    assert all(map(is_gone, processes))


def test_serve_stop_ends_this_projects_processes_only(agent, home, tmp_path):
    agent.start()
    (daemon,) = daemons(home)
    processes = [daemon, *daemon.children()]
    Session(Project(tmp_path / "other").write(APP)).start()

    assert agent.project.cli("serve", "--stop", cwd="app").stdout == "Stopped.\n"
    assert all(map(is_gone, processes))
    assert len(daemons(home)) == 1


def test_the_memory_cap_stops_the_daemon_used_longest_ago(agent, home, tmp_path):
    agent.start()
    (older,) = daemons(home)
    other = Project(tmp_path / "other").write(APP)
    Session(other).start()

    memory.enforce_cap(wire.address(str(other.root)), cap=1)

    assert is_gone(older)
    assert len(daemons(home)) == 1


def test_a_deep_path_with_spaces(tmp_path, home):
    project = Project(tmp_path.joinpath(*["a folder with spaces, 100% é#"] * 12)).write(APP)

    assert "app/views.py:4" in Session(project).write("app/views.py", BYPASS)
    assert len(daemons(home)) == 1


@pytest.mark.parametrize("payload", [b"", b"{", b"[]", b"\xff", b'{"hook_event_name": 3}'])
def test_a_malformed_event_blocks_nothing(agent, payload):
    done = subprocess.run(
        [BIN / "coherence-hook", "claude"],
        input=payload,
        cwd=agent.project.root,
        capture_output=True,
    )

    assert done.returncode == 0
    assert done.stdout.startswith(b'{"systemMessage":"Coherence: ')


def test_the_client_imports_nothing_slow():
    code = "import sys; a = set(sys.modules); import coherence.client; print(*set(sys.modules) - a)"
    loaded = subprocess.check_output([BIN / "python", "-c", code], text=True).split()

    assert {name for name in loaded if not name.startswith("coherence")} <= {"_socket"}


def test_a_server_that_has_grown_is_restarted_without_losing_an_answer(project, monkeypatch):
    monkeypatch.setattr(lsp, "_BUDGET_BYTES", 0)
    monkeypatch.setattr(lsp, "_SMALL_BYTES", 0)
    monkeypatch.setattr(lsp, "_WEIGHED_EVERY", 5)
    starts = []
    start = lsp.Server._start
    monkeypatch.setattr(lsp.Server, "_start", lambda server: starts.append(start(server)))
    project.write(APP | {f"app/user{n}.py": BYPASS for n in range(30)})

    with closing(Checker(project.root)) as checker:
        (result,) = checker.check(patient=True)

    assert len(result.bypasses) == 30
    assert len(starts) > 3
