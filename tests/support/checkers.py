"""The pinned tach, import-linter and Pyright, and a small project for them."""

import json
import os
import subprocess
from pathlib import Path

TOOLS = Path(__file__).parents[2] / ".tools/checkers"
PATH = f"{TOOLS}/bin:{TOOLS}/node_modules/.bin"

SHOP = {
    "shop/__init__.py": "",
    "shop/billing/__init__.py": "",
    "shop/billing/store.py": "rows = {}\n",
    "shop/billing/api.py": "from shop.billing import store\n\ndef charge():\n    store.rows\n",
    "shop/web/__init__.py": "",
    "shop/web/views.py": "from shop.billing.api import charge\n",
}


def tool(project, *command):
    env = os.environ | {"COLUMNS": "1000"}
    arguments = [TOOLS / "bin" / command[0], *command[1:]]
    return subprocess.run(arguments, cwd=project.root, env=env, capture_output=True, text=True)


def run(project, cwd=".", tools=True):
    env = {"PATH": f"{PATH}:{os.environ['PATH']}"} if tools else {}
    done = project.cli("run", "--json", "--no-record", "--no-server", cwd=cwd, env=env)
    assert done.stderr == ""
    return json.loads(done.stdout)["invariants"]


def header(*lines):
    return "\n".join(["# Part", "", "A part.", *lines, ""])
