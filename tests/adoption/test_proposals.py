"""Which rules `init` proposes, and that `run` agrees with their evidence."""

import json
import shlex
from contextlib import closing

import pytest
from support.shop import copy_shop

from coherence.adoption.init import Adoption
from coherence.adoption.proposals.costs import safeguards_in

RUNS = "import subprocess\n\ndef {}(words):\n    return subprocess.run(words)\n"
CHECKED = "def run(words):\n    if not words:\n        raise ValueError\n    return {}(words)\n"
CLIENT = "import redis\n\n_client = redis.Redis()\n\ndef read(key):\n    return _client.get(key)\n"
POOL = 'import { Pool } from "pg";\nconst pool = new Pool();\nexport default pool;'
QUERY = 'import db from "../lib/pool";\nexport const q = () => db.query("");'


def callers(module, name, count=2):
    text = f"from {module} import {name}\n\ndef use():\n    return {name}(1)\n"
    return {f"{module.replace('.', '_')}_user{number}.py": text for number in range(count)}


def proposed(project):
    with closing(Adoption(project.root, (), lambda *_: None)) as adoption:
        return adoption.proposals()


def rules(project):
    values = (
        dict(line.strip().split(": ", 1) for line in p.bullet.splitlines())
        for p in proposed(project)
    )
    return [(keys["protects"], keys["chokepoint"]) for keys in values]


def test_the_shops_own_rules_are_found_in_its_code(tmp_path):
    shop = copy_shop(tmp_path / "shop")
    assert [each.id for each in proposed(shop)] == ["api/sessions.py:_CUSTOMERS_BY_TOKEN"]
    shop.write(dict.fromkeys(("Shop.spec.md", "api/Api.spec.md", "web/Web.spec.md")))

    assert set(rules(shop)) > {
        ("order_rows in api/store.py", "orders_for in api/sessions.py"),
        ("charge in api/gateway.py", "pay_once in api/payments.py"),
        ("sendWithToken in web/src/transport.ts", "request in web/src/api.ts"),
    }


@pytest.mark.parametrize(
    ("files", "rule"),
    [
        pytest.param(
            {"sh.py": RUNS.format("_run") + CHECKED.format("_run"), **callers("sh", "run")},
            ("_run in sh.py", "run in sh.py"),
            id="raw-half",
        ),
        pytest.param(
            {
                "api.py": """
                    import httpx

                    class Api:
                        def __init__(self, url):
                            self.http = httpx.Client(base_url=url)
                """,
                **callers("api", "Api"),
            },
            ("Api.http in api.py", "Api in api.py"),
            id="field",
        ),
        pytest.param(
            {
                "mail/__init__.py": "",
                "mail/smtp.py": "import smtplib\n\nclass Smtp:\n    link = smtplib.SMTP()\n",
                "mail/front.py": "from mail.smtp import Smtp\n\ndef send(x):\n    return Smtp()\n",
                **callers("mail.front", "send", 4),
            },
            ("mail/", "mail/front.py"),
            id="package",
        ),
        pytest.param(
            {
                "lib/pool.ts": POOL,
                **{f"queries/q{n}.ts": QUERY for n in range(4)},
                "page.ts": 'import { q } from "./queries/q0";\nq();',
            },
            ("lib/pool.ts", "queries/"),
            id="layer",
        ),
    ],
)
def test_a_costly_thing_behind_one_door_is_proposed(project, files, rule):
    assert rule in rules(project.write(files))


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(
            {"sh.py": "def _run(words):\n    return 1\n" + CHECKED.format("_run")}, id="no-cost"
        ),
        pytest.param(
            {"sh.py": RUNS.format("list_files") + CHECKED.format("list_files")}, id="a-step"
        ),
        pytest.param(
            {"sh.py": "def charge(battery):\n    return 1\n" + CHECKED.format("charge")},
            id="battery",
        ),
        pytest.param(
            {
                "a.py": RUNS.format("check_disk"),
                "sh.py": "from a import check_disk\n" + CHECKED.format("check_disk"),
            },
            id="a-guard",
        ),
        pytest.param(
            {
                "a.py": RUNS.format("spawn"),
                "sh.py": "from a import spawn\ndef run(x):\n    return spawn(x)\n",
            },
            id="only-a-user",
        ),
        pytest.param(
            {
                "sh.py": RUNS.format("_run") + CHECKED.format("_run"),
                **{"other.py": "from sh import _run\n_run(1)\n"},
            },
            id="as-often-around",
        ),
        pytest.param(
            {"sh.py": RUNS.format("_run") + CHECKED.format("_run") + f"DATA = '{'x' * 3000}'\n"},
            id="bundle",
        ),
    ],
)
def test_what_no_maintainer_would_keep_is_not(project, files):
    assert rules(project.write(files | callers("sh", "run"))) == []


def test_the_ten_best_are_ranked_by_cost_and_callers(project):
    web = (
        "import httpx\n\n_client = httpx.Client()\n\ndef read(key):\n    return _client.get(key)\n"
    )
    project.write({"web.py": web, **callers("web", "read")})
    for number in range(9):
        project.write({f"db{number}.py": CLIENT, **callers(f"db{number}", "read")})
    project.write({"busy.py": CLIENT, **callers("busy", "read", 6)})

    ids = [each.id for each in proposed(project)]

    assert ids == ["busy.py:_client", *(f"db{number}.py:_client" for number in range(9))]


def test_run_shows_the_bypasses_of_a_near_miss_and_its_baseline_freezes_them(project):
    stray = "import cache\n\ndef flush():\n    return getattr(cache, '_client')\n"
    test = "from cache import _client\n"
    project.write({"cache.py": CLIENT, "admin.py": stray, "test_cache.py": test})
    project.write(callers("cache", "read", 4)).commit()

    found = json.loads(project.cli("init", "--accept", "cache.py:_client", "--json").stdout)

    (entry,) = json.loads(project.cli("run", "--json", "--no-record").stdout)["invariants"]
    for sites in (found["proposals"][0]["bypasses"], entry["bypasses"]):
        assert [(site["file"], site["line"]) for site in sites] == [("admin.py", 4)]
    (offer,) = (command for command in found["next"] if "baseline" in command)
    assert project.cli(*shlex.split(offer)[1:]).returncode == 0
    assert project.cli("run").returncode == 0


def test_a_path_that_a_spec_cannot_spell_is_passed_over(project):
    client = 'import Redis from "ioredis";\nconst link = new Redis();\n'
    client += 'export const read = () => link.get("");'
    for number, folder in enumerate(("a, b", "c\x1b[2J", "plain (v2)")):
        user = f'import {{ read }} from "./{folder}/cache";\nread();'
        project.write({f"{folder}/cache.ts": client, f"user{number}.ts": user})

    assert [each.id for each in proposed(project)] == ["plain (v2)/cache.ts:link"]


def test_a_class_whose_instances_are_handed_round_is_not_proposed(project):
    files = {
        "db.py": "import sqlite3\n\nclass Database:\n    def run(self):\n"
        "        sqlite3.connect('')\n",
        "app.py": "from db import Database\n\ndef opened(name):\n    if not name:\n"
        "        raise ValueError\n    return Database()\n",
    }
    project.write(files | callers("app", "opened", 6))
    assert rules(project) == [("Database in db.py", "opened in app.py")]

    for hint in ("Database", "'Database'"):
        project.write({"report.py": f"from db import Database\n\ndef count(db: {hint}): ...\n"})
        assert rules(project) == []


def test_making_a_lock_is_no_safeguard():
    assert safeguards_in("self._lock = asyncio.Lock()\nself.client = Client()") == ()
    assert safeguards_in("with self._lock:\n    send()") == ("lock",)
