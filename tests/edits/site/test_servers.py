import signal
import socket
import subprocess
import sys

import pytest
from support.sites import built, eventually, get, is_gone, site_of

from coherence.model.problems import InputError, UnavailableError
from coherence.workspace.ui_settings import Backend

SERVER = """
    const fs = require("fs");
    const stray = require("child_process").spawn("sleep", ["300"], { detached: true });
    fs.appendFileSync("page.txt", process.env.WRITE ?? "");
    const answers = { "/pids": `${process.pid} ${stray.pid}`, "/zone": process.env.TZ };
    require("http")
      .createServer(({ url }, reply) => reply.end(answers[url] ?? fs.readFileSync("page.txt")))
      .listen(process.env.PORT, "127.0.0.1");
"""


@pytest.fixture
def app(project):
    return project.write({"server.js": SERVER, "page.txt": "one"}).commit()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def test_a_baseline_is_served_while_and_after_a_later_build_is(app):
    site = site_of(app, serve="node server.js")
    before, after = built(site), built(site, {"page.txt": b"two"})

    with site.serve(after) as first, site.serve(before) as second:
        assert (get(first), get(second), get(f"{first}/zone")) == ("two", "one", "UTC")
        pids = get(f"{first}/pids").split()
    assert all(is_gone(int(pid)) for pid in pids)
    with site.serve(before) as again:
        assert (again, get(again)) == (first, "one")


def test_a_server_that_ends_is_reported_with_its_last_lines(app):
    site = site_of(app, serve="echo no database; exit 4")
    build = built(site)

    with pytest.raises(UnavailableError, match=r"status 4\.\nno database"), site.serve(build):
        pass
    site.keep_only([])
    with pytest.raises(UnavailableError, match="no longer in the cache"), site.serve(build):
        pass


def test_a_server_ends_when_we_are_killed(app):
    script = """if True:
        import pathlib, time
        from coherence.edits.site.site import Site, Ui
        site = Site(pathlib.Path(), Ui(serve="node server.js"), "other")
        with site.serve(site.build()) as url:
            print(url, flush=True)
            time.sleep(60)
    """
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, cwd=app.root, stdout=subprocess.PIPE, text=True) as caller:
        pids = get(f"{caller.stdout.readline().strip()}/pids").split()
        caller.send_signal(signal.SIGKILL)

    assert eventually(lambda: all(is_gone(int(pid)) for pid in pids))


def test_a_backend_runs_in_a_copy_with_fresh_data(app):
    url = f"http://127.0.0.1:{(port := free_port())}"
    site = site_of(app, backend=Backend(f"WRITE=! PORT={port} node server.js", url))

    for _ in range(2):
        with site.backend():
            with site.backend():  # One that is already up is left running.
                pids = get(f"{url}/pids").split()
            assert get(url) == "one!"
        assert all(is_gone(int(pid)) for pid in pids)
    assert app.read("page.txt") == "one"


@pytest.mark.parametrize(
    ("ready", "cwd", "said"),
    [("/health", ".", "ready"), ("http://127.0.0.1:x", ".", "ready"), ("", "../..", "cwd")],
)
def test_a_backend_with_bad_settings_is_refused(app, ready, cwd, said):
    backend = Backend("true", ready or f"http://127.0.0.1:{free_port()}", cwd)

    with pytest.raises(InputError, match=said), site_of(app, backend=backend).backend():
        pass
