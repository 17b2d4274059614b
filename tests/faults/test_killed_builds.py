import random
import subprocess
import time
from contextlib import suppress

import pytest
from support.editing import Editor
from support.project import BIN
from support.ui import ui_app

CARD = "src/components/ui/card.tsx"


@pytest.mark.full
def test_a_killed_verification_leaves_the_edit_open_and_hides_no_fault(tmp_path):
    app, chance = Editor(ui_app(tmp_path, "vite")).without_renders(), random.Random(1)
    sound, started = app.read(CARD), time.monotonic()
    app.begin("component", CARD)
    usual, killed = time.monotonic() - started, 0

    for turn in range(6):
        app.write({CARD: f'import "./lost-{turn}.css";\n{sound}export const n: number = "1";\n'})
        command = [BIN / "coherence", "edit", "verify"]
        with subprocess.Popen(command, cwd=app.root, stdout=subprocess.DEVNULL) as process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(usual * chance.uniform(0.05, 0.6))
            process.kill()
        killed += process.returncode < 0
        problems = app.failed()
        assert set(problems) == {"types", "build"}
        assert f"lost-{turn}.css" in problems["build"]["message"]

    assert killed
    app.write({CARD: sound.replace("p-6", "p-10")})
    assert app.edit("verify")["verdict"] == "verified_without_visual"
    app.edit("rollback")
    assert app.git("status", "--short") == ""
