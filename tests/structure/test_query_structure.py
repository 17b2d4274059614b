import json
import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SHOP = Path(__file__).parents[2] / "examples/shop"
APP = {
    "api/web.py": "from flask import Flask\nfrom db.rows import save\napp = Flask(__name__)\n"
    + "".join(f"@app.post('/things/t{n}')\ndef t{n}(): save()\n" for n in range(280)),
    "db/rows.py": "def save(): ...\n",
}


def test_before_init_it_prints_the_contract_and_writes_nothing(project):
    project.write(APP).commit()

    done = project.cli("query", "structure", "--json", cwd="api")

    found = json.loads(done.stdout)
    assert (done.returncode, done.stderr) == (0, "")
    assert [component["folder"] for component in found["components"]] == ["api", "db"]
    (interface,) = found["interfaces"]
    assert [interface[key] for key in ("from", "to", "sites", "resolved")] == [
        "api",
        "db",
        281,
        True,
    ]
    first = found["entrances"][0]
    fields = [first[key] for key in ("file", "trust", "route", "controls")]
    assert fields == ["api/web.py", "public", ["api", "db"], []]
    assert project.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize("question", ["structure", "spine"])
def test_280_routes_take_a_screen(project, question):
    short = project.write(APP).cli("query", question, "--no-confirm").stdout
    whole = project.cli("query", question, "--no-confirm", "--all").stdout

    assert "280 with no traced control" in short
    assert "and 277 more" in short
    assert "Provisional" in short
    assert len(short.splitlines()) < 25
    assert whole.count("POST /things/t") == 280


def test_an_interface_lists_its_sites(project):
    lines = project.write(APP).cli("query", "structure", "api", "db").stdout.splitlines()

    assert lines[:3] == [
        "api -> db: 281 sites",
        "  api/web.py:2: save in db/rows.py",
        "  api/web.py:5: save in db/rows.py",
    ]


def test_the_spine_shows_crossings_and_how_an_entrance_meets_its_control(project):
    shutil.copytree(SHOP, project.root, dirs_exist_ok=True)

    spine = project.cli("query", "spine", "--no-confirm").stdout
    one = project.cli("query", "spine", "PAY", "--no-confirm").stdout

    assert "crosses into account at X1 api/orders need a session (verified)" in spine
    assert "pay_order in api/routes.py -> pay_once in api/payments.py" in one
    assert "list orders" not in one


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["structure", "api"], "two components"),
        (["structure", "api", "dbb"], "not a component"),
        (["structure", "--open", "missing"], "not a folder"),
        (["structure", "--open", ".."], "outside the project"),
        (["spine", "nothing like it"], "No entrance is named"),
    ],
)
def test_bad_input_is_named(project, arguments, message):
    done = project.write(APP).cli("query", *arguments, "--no-confirm")

    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_project_without_source_says_so(project):
    assert project.cli("query", "structure").stdout.startswith("No Python")


def test_a_folder_name_cannot_steer_the_terminal(project):
    done = project.write({"a\x1b[2Jb/x.py": ""}).cli("query", "structure", "--no-confirm")

    assert "a [2Jb" in done.stdout


def test_the_bar_shows_only_on_a_terminal_and_for_slow_work():
    script = (
        "import time\nfrom coherence.cli.progress import ProgressBar\n"
        "with ProgressBar('Quick'): pass\n"
        "with ProgressBar() as bar: bar.show('Slow', 1, 2); time.sleep(2)\n"
    )
    ours, theirs = pty.openpty()
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as piped:
        subprocess.run([sys.executable, "-c", script], stderr=theirs, check=True)
        assert piped.communicate()[1] == b""
    shown = os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)

    assert shown.startswith(b"\rSlow [############------------] 1/2")
    assert shown.endswith(b"\r\x1b[K")
